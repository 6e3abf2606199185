import pandas as pd
import pytest
from playwright.sync_api import expect

from crowdhawkes import InputError, Replay, Settings, example_city
from crowdhawkes.live.client import Reporter
from crowdhawkes.web import access, session
from tests.browser import Dashboard, running
from tests.live import town


def test_hotspots_and_topics_show_the_live_model_as_reports_arrive(browser, tmp_path):
    town.draft(on_the_real_clock=True).create(tmp_path)
    with running("--no-browser", "--home", str(tmp_path)) as url:
        staff = Dashboard(browser, url).open("hotspots").choose("Show", "Live: residents")
        assert "no such reports yet" in staff.text
        reporter = Reporter.connect(url)
        message = reporter.compose("loud music at a party", *town.WEST)
        reporter.send(message)
        expect(staff.page.get_by_role("heading", name="No. 1:")).to_be_visible()
        assert pd.read_csv(staff.settle().download("CSV"))["cell"][0] == message.cell
        assert "The busiest topic is Noise" in staff.go("Topics").answer
        staff.context.close()


def test_a_public_server_opens_no_file_that_settings_name(monkeypatch):
    monkeypatch.setattr(access, "is_served", lambda: True)
    with pytest.raises(InputError, match="will not open"):
        session._checked(Replay(example_city(), Settings(vectors="vectors.txt")))
