"""An analyst's week, from upload to briefing."""

import subprocess
import sys

import geopandas as gpd
import pandas as pd
import shapely
from playwright.sync_api import expect

from tests.briefing.town import FORMULA, MARKUP, stream, strips

TABS = ("Patrol boxes", "What changed", "New and fading", "Where flags fall", "Printed page")


def add_beats(dashboard, path):
    dashboard.go("Briefing").click("Add beats").upload(path, label="Beats or neighbourhoods")
    expect(dashboard.page.get_by_role("button", name="Change beats")).to_be_visible()
    dashboard.page.keyboard.press("Escape")
    return dashboard.settle()


def tick_first_box(dashboard):
    dashboard.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    expect(dashboard.page.get_by_role("button", name="Strike out").first).to_be_enabled()
    return dashboard.settle()


def opened(dashboard, button):
    saved = dashboard.download(button)
    return gpd.read_file(saved.rename(f"{saved}.{'gpkg' if button == 'GeoPackage' else 'geojson'}"))


def test_the_weeks_work_on_portland(dashboard, real_data, tmp_path):
    calls = real_data / "cities" / "portland.parquet"
    districts_file = real_data / "boundaries" / "portland_police_districts.zip"
    districts = gpd.read_file(districts_file).astype({"DISTRICT": str}).dissolve("DISTRICT")
    dashboard.open().upload(calls)
    expect(dashboard.page.locator(".st-key-answer")).to_contain_text("portland")
    add_beats(dashboard, districts_file)
    assert "no times of day" in dashboard.text

    first = opened(dashboard, "GeoJSON").to_crs(districts.crs)
    assert first["area"].value_counts().to_dict() == dict.fromkeys(districts.index, 3)
    assert shapely.intersects(first.geometry.array, districts.geometry[first["area"]].array).all()

    best = first.geometry[first["expected"].idxmax()]
    assert "1 place struck out" in tick_first_box(dashboard).click("Strike out").text
    boxes = opened(dashboard, "GeoPackage").to_crs(districts.crs)
    assert len(boxes) == len(first)
    assert boxes.intersection(best).area.max() < 0.001 * best.area
    boxes_csv = dashboard.download("CSV").read_bytes()

    table = pd.read_parquet(calls).query("time >= '2017-05-04'")
    points = gpd.GeoDataFrame(geometry=gpd.points_from_xy(table.lon, table.lat), crs=4326)
    joined = points.to_crs(districts.crs).sjoin(districts)["DISTRICT"].value_counts()
    changes = pd.read_csv(dashboard.click("What changed", "tab").download("CSV"))
    by_area = changes.query("scope == 'area'").set_index("area")["reports"]
    # Addresses on a border street can fall either way when an outline is rounded.
    assert (by_area[joined.index] - joined).abs().sum() < 0.02 * len(table)
    assert "no comparison with the same days last year" in dashboard.text

    spots = opened(dashboard.click("New and fading", "tab"), "GeoJSON")
    assert set(spots["status"]) == {"new", "persistent", "fading"}
    shares = opened(dashboard.click("Where flags fall", "tab"), "GeoPackage").set_index("area")
    inside = shares.loc[districts.index].to_crs(districts.crs).representative_point()
    assert inside.within(districts.geometry).all()

    page = dashboard.download("Save the briefing").read_bytes()
    assert b"Data through 31 May 2017" in page
    assert all(f">{district}</td>".encode() in page for district in districts.index)

    saved = dashboard.go("Reports").click("Settings", "tab").download("Save settings")
    command = [sys.executable, "-m", "crowdhawkes", "briefing", calls, "--settings", saved]
    subprocess.run([*command, "--out", "a.html", "--out", "a.csv"], cwd=tmp_path, check=True)
    assert (tmp_path / "a.html").read_bytes() == page
    assert (tmp_path / "a.csv").read_bytes() == boxes_csv


def test_markup_and_formulas_in_names_stay_text(dashboard, tmp_path):
    spree = stream(4, (28, 0), (0.2, 0.3), MARKUP)
    table = pd.concat([stream(5, (200, 0), category=FORMULA), spree])
    table.assign(time=table["time"].dt.floor("min")).to_csv(tmp_path / "town.csv", index=False)
    names = ["![a](http://127.0.0.1:9/a) :red[b]", FORMULA]
    outlines = shapely.from_wkt([area.outline for area in strips(*names)])
    gpd.GeoDataFrame({"name": names}, geometry=outlines, crs=4326).to_file(tmp_path / "b.geojson")
    fetched = []
    dashboard.page.on("request", lambda request: fetched.append(request.url))
    add_beats(dashboard.open().upload(tmp_path / "town.csv"), tmp_path / "b.geojson")

    text = dashboard.text.replace("\u2060", "")
    assert f"{MARKUP[:30]}" in text
    assert f"in {names[0]}" in text
    for tab in TABS[:-1]:
        saved = dashboard.click(tab, "tab").download("CSV").read_text("utf-8")
        assert f'"{FORMULA}' not in saved
    assert f"\"'{FORMULA}" in saved
    printed = dashboard.click(TABS[-1], "tab").page.frame_locator("iframe").locator("main")
    expect(printed).to_contain_text(MARKUP)
    assert [url for url in fetched if "127.0.0.1:9/" in url] == []


def test_boxes_are_chosen_by_beat_and_shift_and_a_strike_out_can_be_undone(dashboard):
    before = dashboard.open("briefing").download("CSV").read_bytes()
    dashboard.choose("Beat", "Old Harbour").choose("Shift", "Night")
    after = pd.read_csv(tick_first_box(dashboard).click("Strike out").download("CSV"))
    boxes = pd.read_csv(dashboard.click("Undo").download("CSV"))
    assert dashboard.download("CSV").read_bytes() == before
    struck = boxes.query("area == 'Old Harbour' and shift == 'Night' and rank == 1")
    assert struck.merge(after, on=["west", "south"]).empty
    assert "leave out Drugs" in dashboard.text


def test_twenty_rows_without_places_get_a_plain_answer(dashboard, tmp_path):
    table = stream(2, (30, 0)).head(20)
    table.assign(time=table["time"].dt.date)[["time", "category"]].to_csv(tmp_path / "few.csv")
    dashboard.open().upload(tmp_path / "few.csv").go("Briefing")
    assert "reports in the last 28 days" in dashboard.answer
    assert "no places" in dashboard.text
    assert b"do not go back that far" in dashboard.download("Save the briefing").read_bytes()
