"""Reports in, topics and hotspots out, as a user does it."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from crowdhawkes import Replay, Settings, example_city, example_settings
from crowdhawkes.figures.heat import mercator
from crowdhawkes.figures.maps import Backdrop
from tests.browser import Dashboard


def learned(dashboard):
    return int(re.search(r"([\d,]+) reports? learned", dashboard.text)[1].replace(",", ""))


def saved(path, table):
    table.drop(columns="row").to_csv(path, index=False)
    return path


def click_on_map(dashboard, cell):
    grid = Replay(example_city(), example_settings()).grid
    view = Backdrop(grid).deck().initial_view_state
    pixels = 512 * 2**view.zoom / (2 * np.pi)
    east = np.radians((cell.west + cell.east) / 2 - view.longitude)
    north = mercator((cell.south + cell.north) / 2) - mercator(view.latitude)
    frame = dashboard.page.locator("canvas#deckgl-overlay").bounding_box()
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    dashboard.page.mouse.move(x + east * pixels, y - north * pixels)
    expect(dashboard.page.locator(".deck-tooltip")).to_contain_text(cell.place)
    # Software rendering can stretch a press into a long one, which is not a click.
    title = dashboard.page.get_by_role("heading", name=f"No. {cell['rank']}: {cell.place}")
    for _ in range(5):
        if not title.count():
            dashboard.page.mouse.click(x + east * pixels, y - north * pixels)
            dashboard.page.wait_for_timeout(500)
            dashboard.settle()
    assert title.count() == 1


@pytest.mark.parametrize(
    ("city", "topic"), [("uchicago_narratives", "Theft"), ("st_louis", "arceny")]
)
def test_a_real_city_goes_from_upload_to_hotspots(dashboard, real_data, city, topic):
    dashboard.open().upload(real_data / "cities" / f"{city}.parquet")
    expect(dashboard.page.locator(".st-key-answer")).to_contain_text(city)
    everything = learned(dashboard.settle())
    first_week = learned(dashboard.click("Step"))
    dashboard.page.get_by_role("button", name="Play").click()
    expect(dashboard.page.get_by_text(f"{first_week:,} reports learned")).to_have_count(0)
    assert 0 < first_week < learned(dashboard.click("Pause")) < everything
    paused_on = re.search(r"morning of (.+)\.", dashboard.text)[1]

    assert topic.lower() in dashboard.go("Topics").text.lower()
    assert paused_on in dashboard.go("Hotspots").answer
    assert topic.lower() in dashboard.choose("Topic", topic).answer.lower()
    top = pd.read_csv(dashboard.download("CSV"))
    assert len(top) == 20
    assert top["expected"].is_monotonic_decreasing


def test_clicking_a_cell_on_the_map_explains_it(dashboard):
    dashboard.open("hotspots")
    top = pd.read_csv(dashboard.download("CSV"))
    assert f"No. 1: {top['place'][0]}" in dashboard.text
    click_on_map(dashboard, top.iloc[6])
    assert all(cause in dashboard.settle().text for cause in ("Chronic", "Recent", "Nearby"))


def test_street_tiles_are_fetched_only_once_asked_for(dashboard):
    dashboard.open("hotspots")
    assert dashboard.outside == []
    with dashboard.page.expect_request(lambda request: Settings().tile_style in request.url):
        dashboard.page.get_by_text("Street map", exact=True).click()
    dashboard.page.close()
    dashboard.outside.clear()


def test_dates_only_hide_the_shifts_and_markup_stays_text(dashboard, tmp_path):
    markup = "**a** ![x](http://tracker.example/x.png) <b>:red[b]</b>"
    table = example_city().table.head(600).drop(columns="text")
    table = table.assign(time=table["time"].dt.date, category=markup, address=markup)
    dashboard.open().upload(saved(tmp_path / "dates.csv", table)).go("Hotspots")
    dashboard.choose("Topic", "**a**")
    assert "No shifts: these reports have dates but no times" in dashboard.text
    assert markup.lower() in dashboard.answer.replace("\u2060", "").lower()


def test_a_refused_file_loses_nothing_and_can_be_put_right(dashboard, tmp_path):
    table = example_city().table.head(300).assign(lon=None, lat=None)
    dashboard.open().upload(saved(tmp_path / "placeless.csv", table))
    assert "empty coordinates" in dashboard.text
    assert "simulated" in dashboard.answer
    dashboard.page.get_by_text("Ignore places").click()
    assert "placeless.csv" in dashboard.click("Read again").answer
    assert "no places" in dashboard.go("Hotspots").text


def test_one_visitors_upload_is_not_shown_to_another(dashboard, browser, tmp_path):
    dashboard.open().upload(saved(tmp_path / "mine.csv", example_city().table.head(20)))
    other = Dashboard(browser, dashboard.url).open()
    assert "mine.csv" in dashboard.answer
    assert "mine.csv" not in other.page.content()
    other.context.close()
