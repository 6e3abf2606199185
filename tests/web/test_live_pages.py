"""The live model on the local dashboard."""

import httpx
from playwright.sync_api import expect

from crowdhawkes.live.client import Reporter
from tests.browser import Dashboard, running


def test_from_a_preview_to_a_live_model_that_hotspots_follows(browser):
    with running("--no-browser") as url:
        assert httpx.get(f"{url}/api/checkout", trust_env=False).status_code == 503
        analyst = Dashboard(browser, url).open("community")
        assert "This is a preview" in analyst.text and "catalytic" in analyst.text
        assert analyst.download("CSV").read_text().splitlines()[0] == "week,area,topic,released"

        analyst.go("Live model").click("Preview what becomes public")
        assert "outside ε" in analyst.text
        assert httpx.get(f"{url}/api/checkout", trust_env=False).status_code == 503
        assert "0 resident reports" in analyst.click("Create the live model").answer

        analyst.go("Hotspots").choose("Show", "Live: residents' reports")
        assert "no such reports yet" in analyst.text
        reporter = Reporter.connect(url)
        reporter.send(reporter.compose("loud music at a party", area="Westfold"))
        expect(analyst.page.locator(".st-key-answer")).to_contain_text("expected")
        assert "Westfold" in analyst.settle().text
        assert analyst.go("Topics").page.get_by_test_id("stPlotlyChart").count()
        assert analyst.outside == []
        analyst.context.close()
