import pandas as pd
import xarray as xr
from playwright.sync_api import expect

from crowdhawkes import example_city


def test_a_found_gap_is_confirmed_filled_and_checked_against_a_hidden_month(dashboard, tmp_path):
    table = example_city().table[["time", "lon", "lat", "category"]]
    table[table["time"].between("2024-11-01", "2025-06-01")][::8].to_csv(
        tmp_path / "a.csv", index=False
    )
    dashboard.open().upload(tmp_path / "a.csv").go("Missing events")
    assert "seem to be missing from" in dashboard.answer

    dashboard.page.get_by_text("Gaps (1)").click()
    dashboard.click("Confirm").click("Apply")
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
