import re

import pandas as pd
from playwright.sync_api import expect

from crowdhawkes import Settings, example_city
from crowdhawkes.live import agency
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.store import Store
from tests.browser import Dashboard, running


def test_a_backtest_can_be_stopped_continued_and_explored(dashboard):
    dashboard.page.goto(f"{dashboard.url}/accuracy")
    expect(dashboard.page.get_by_role("progressbar")).to_have_attribute(
        "aria-valuenow", re.compile("^[1-9]")
    )
    dashboard.page.locator("[class*=st-key-stop-] button").click()
    dashboard.settle()
    assert int(re.match(r"Over (\d+) day", dashboard.answer)[1]) < 180
    assert dashboard.click("Continue").answer.startswith("Over 180 days")
    assert "past counts" in dashboard.choose("Compared with", "Past counts").answer

    table = pd.read_csv(dashboard.download("CSV"))
    flagged, cells = re.search(r"flagged (\d+) of ([\d,]+) cells", dashboard.text).groups()
    hit_rate = table["online"][0] * int(flagged) / int(cells.replace(",", ""))
    assert f"caught {hit_rate:.1%}" in dashboard.answer
    for tab, words in {
        "Area and time": "Share of reports caught",
        "One day": f"{flagged} blue squares caught",
        "Patrol boxes": "Placing them freely changed",
        "The paper's comparison": "Offline Hawkes, on categories",
        "Fit one series": "Time rescaling",
    }.items():
        dashboard.click(tab, "tab")
        expect(dashboard.page.get_by_text(words)).to_be_visible()


def test_a_file_without_places_is_compared_by_log_likelihood(dashboard, tmp_path):
    example_city().table[["time", "category"]].head(2_000).to_csv(tmp_path / "t.csv", index=False)
    dashboard.open().upload(tmp_path / "t.csv").go("Accuracy")
    assert "each day's number of reports" in dashboard.answer
    assert dashboard.page.get_by_role("tab").all_inner_texts() == ["By topic", "Fit one series"]


def test_the_live_model_shows_its_running_pai(browser, tmp_path):
    reports = example_city().take(slice(1_500))
    start, settings = reports.end_day - 5, Settings(by="category", timezone="UTC")
    Draft.of(settings, reports.between(end=start), clock=lambda: start).create(tmp_path)
    agency.add_file(Store.open(tmp_path, lambda: reports.end_day), reports.between(start))
    scored = Store.open(tmp_path).running_pai()["reports"].sum()
    with running("--no-browser", env={"CROWDHAWKES_HOME": str(tmp_path)}) as url:
        visitor = Dashboard(browser, url).open("hotspots")
        visitor.choose("Show", "Live: all reports").go("Accuracy")
        assert f"of {scored:,} agency reports" in visitor.answer
        visitor.context.close()
