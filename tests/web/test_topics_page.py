import pandas as pd
from playwright.sync_api import expect

from crowdhawkes import example_city


def type_in_table(dashboard, table, row, text):
    """Fill in the last column of an editable table, which is drawn on a canvas."""
    grid = dashboard.page.get_by_test_id("stDataFrame").nth(table)
    grid.dblclick(position={"x": grid.bounding_box()["width"] - 40, "y": 52 + 35 * row}, delay=80)
    dashboard.page.locator(".gdg-input").fill(text)
    dashboard.page.keyboard.press("Enter")
    dashboard.settle().page.get_by_role("button", name="Apply").nth(table).click()
    return dashboard.settle()


def topics_shown(dashboard):
    return pd.read_csv(dashboard.click("Over time", "tab").download("CSV"))["topic"].tolist()


def test_the_example_city_shows_its_new_theft_in_every_view(dashboard):
    assert "catalytic" in dashboard.open("topics").answer
    chart = dashboard.page.get_by_test_id("stPlotlyChart")
    for view in ("Over time", "Keyword change", "Rising words", "Word map"):
        dashboard.click(view, "tab")
        expect(chart).to_contain_text("catalytic")
    chart.locator(".slider-rail-touch-rect").click(position={"x": 5, "y": 10})
    expect(chart).to_contain_text("Centres on 2024-01-01")


def test_topics_can_be_reseeded_renamed_and_compared_with_lda(dashboard, tmp_path):
    table = example_city().table.head(150)[["time", "text"]]
    table.to_csv(tmp_path / "posts.csv", index=False)
    dashboard.open().upload(tmp_path / "posts.csv").go("Topics").click("Edit topics", "tab")
    dashboard.page.get_by_text("Advanced").click()
    words = dashboard.page.get_by_role("textbox", name="My own words")
    words.fill("Cars: Toyota")
    assert '"Cars" has no seed word' in dashboard.click("Learn again").text
    words.fill("Cars: car vehicle driver\nNoise: loud music")
    dashboard.click("Learn again")
    assert "**Motors**" in type_in_table(dashboard, 0, 0, "**Motors**").answer
    assert topics_shown(dashboard) == ["**Motors**", "Noise", "Other"]
    dashboard.click("Quality", "tab").click("Compare with LDA")
    assert {"SOWMD", "LDA"} < set(pd.read_csv(dashboard.download("CSV"))["model"])


def test_categories_can_be_regrouped(dashboard, tmp_path):
    table = example_city().table.head(60)[["time"]].assign(category=[*"aaabbc"] * 10)
    table.to_csv(tmp_path / "calls.csv", index=False)
    dashboard.open().upload(tmp_path / "calls.csv").go("Topics")
    assert "these reports have none" in dashboard.text
    names = topics_shown(dashboard)
    type_in_table(dashboard.click("Edit topics", "tab"), 1, 2, names[1])
    assert topics_shown(dashboard) == [names[0], names[1], "Other"]
