from datetime import date

import pandas as pd
import xarray as xr
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from crowdhawkes import Replay, example_city
from crowdhawkes.missing.gaps import gap_in_words
from crowdhawkes.web.session import Visit


def test_gaps_are_confirmed_edited_added_and_removed():
    def page():
        from crowdhawkes.web import gap_editor, session

        gap_editor.gap_editor(session.replay())

    def press(label):
        next(button for button in app.button if button.label == label).click().run()
        assert not app.exception
        return [gap_in_words(gap) for gap in app.session_state["visit"].replay.settings.gaps]

    app = AppTest.from_function(page, default_timeout=120)
    app.session_state["visit"] = Visit(Replay(example_city().between(20_080, 20_200)))
    app.run()
    assert press("Confirm") == ["10 February 2025 to 2 March 2025"]
    app.date_input[0].set_value((date(2025, 2, 9), date(2025, 3, 2))).run()
    assert press("Save") == ["9 February 2025 to 2 March 2025"]
    app.date_input[1].set_value((date(2025, 4, 1), date(2025, 4, 1))).run()
    assert press("Add") == ["9 February 2025 to 2 March 2025", "1 April 2025"]
    assert press("Remove") == ["1 April 2025"]
    assert "Confirm" in [button.label for button in app.button]


def test_a_found_gap_is_confirmed_filled_and_checked_against_a_hidden_month(dashboard, tmp_path):
    table = example_city().table[["time", "lon", "lat", "category"]]
    table[table["time"].between("2024-11-01", "2025-06-01")][::8].to_csv(
        tmp_path / "a.csv", index=False
    )
    dashboard.open().upload(tmp_path / "a.csv").go("Missing events")
    assert "seem to be missing from" in dashboard.answer

    dashboard.click("Confirm")
    assert dashboard.answer.startswith("Records are missing from")

    dashboard.page.get_by_text("Hide a period I do have").click()
    dashboard.settle().click("Estimate")
    assert "from 1 January 2025 to 31 January 2025, with a 90% chance" in dashboard.answer
    assert "In truth it had" in dashboard.answer

    dashboard.click("Map", "tab")
    assert "Simulated" in dashboard.text
    samples = pd.read_csv(dashboard.download("CSV"))
    dashboard.page.get_by_test_id("stNumberInputStepUp").click()
    second = f"{(samples['sample'] == 1).sum()} reports, none real"
    expect(dashboard.page.get_by_test_id("stMain")).to_contain_text(second)

    for tab, words in (
        ("Types", "Burglary"),
        ("Links", "Missing (simulated)"),
        ("Parameters", "Ignoring the gaps"),
    ):
        dashboard.click(tab, "tab")
        expect(dashboard.page.get_by_test_id("stMain")).to_contain_text(words)
    dashboard.click("Convergence", "tab")
    assert "R-hat up to" in dashboard.text
    with xr.open_datatree(dashboard.download("Draws for ArviZ"), engine="h5netcdf") as tree:
        assert tree["posterior"].sizes["chain"] == 4
