import numpy as np
import pandas as pd
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.reports.cells import as_numbers
from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from tests.reports.samples import as_csv, assert_same, tidy

TIDY = tidy()
PLACELESS = TIDY.drop(columns=["lon", "lat"])
X, Y = pyproj.Transformer.from_crs(4326, 3435, always_xy=True).transform(TIDY["lon"], TIDY["lat"])


def sexagesimal(degrees, letters):
    minutes, seconds = divmod(abs(degrees) * 3600, 60)
    return f"{minutes // 60:.0f}°{minutes % 60:.0f}'{seconds:.3f}\"{letters[degrees < 0]}"


@pytest.mark.parametrize(
    "spell",
    [
        "({1}, {0})".format,
        "{1},{0}".format,
        "{0} {1}".format,
        "POINT ({0} {1})".format,
        "SRID=4326;POINT Z({0} {1} 0)".format,
        "12 Elm St\nChicago, IL\n({1}, {0})".format,
        lambda lon, lat: f"{lat}; {lon}".replace(".", ","),
        lambda lon, lat: {"type": "Point", "coordinates": [lon, lat]},
        lambda lon, lat: {"latitude": str(lat), "longitude": str(lon)},
        lambda lon, lat: f"{sexagesimal(lat, 'NS')} {sexagesimal(lon, 'EW')}",
    ],
)
def test_each_way_of_writing_a_point_in_one_cell_is_read(spell):
    frame = PLACELESS.assign(where=list(map(spell, TIDY["lon"], TIDY["lat"])))
    assert_same(read_reports(frame), TIDY)


@given(st.floats(-180, 180), st.sampled_from(["point", "comma", "minus sign", "sexagesimal"]))
def test_degrees_are_read_however_they_are_written(degrees, way):
    plain = f"{degrees:.6f}"
    written = {
        "point": plain,
        "comma": plain.replace(".", ","),
        "minus sign": plain.replace("-", "−"),
        "sexagesimal": sexagesimal(degrees, "EW"),
    }[way]
    assert as_numbers(pd.Series([written, "unknown"]))[0] == pytest.approx(degrees, abs=1e-6)


def test_a_comma_is_a_decimal_point_in_degrees_and_groups_thousands_in_feet():
    assert as_numbers(pd.Series(["41,875", "-87,650"])).tolist() == [41.875, -87.65]
    assert as_numbers(pd.Series(["985,426", "141,875"])).tolist() == [985_426, 141_875]
    assert as_numbers(pd.Series(["1.006.621,5"])).tolist() == [1_006_621.5]


@pytest.mark.parametrize("city", [(-87.65, 41.87), (-122.3, 47.6), (-0.1, 51.5), (151.2, -33.9)])
def test_swapped_axes_are_put_right_and_said_so(city):
    moved = TIDY.assign(lon=TIDY["lon"] + 87.65 + city[0], lat=TIDY["lat"] - 41.87 + city[1])
    swapped = moved.rename(columns={"lon": "lat", "lat": "lon"})
    reports = read_reports(swapped)
    assert_same(reports, moved)
    assert "swapped" in reports.notes[0]
    assert_same(read_reports(swapped, Settings(columns=reports.columns)), moved)


def test_reports_at_sea_stay_there_when_their_columns_are_named():
    at_sea = TIDY.assign(lon=TIDY["lon"] + 139.15, lat=TIDY["lat"] - 41.97)
    assert_same(read_reports(at_sea, Settings().change(lon="lon", lat="lat")), at_sea)


def test_single_rows_with_swapped_axes_are_put_right():
    mixed = TIDY.copy()
    mixed.loc[::3, ["lon", "lat"]] = TIDY.loc[::3, ["lat", "lon"]].to_numpy()
    assert_same(read_reports(mixed), TIDY)


@pytest.mark.parametrize("placeholder", [(0, 0), (-1, -1), (999, 999), (0, 41.9), (-120.5, 90)])
def test_placeholders_are_skipped_even_where_they_are_the_majority(placeholder):
    holes = TIDY.copy()
    holes.loc[10:, ["lon", "lat"]] = placeholder
    reports = read_reports(holes)
    assert_same(reports, TIDY[:10])
    assert reports.skipped == {"placeholder coordinates, such as 0/0": 30}


def test_a_stray_is_skipped_but_a_second_town_and_the_whole_world_are_not():
    moved = TIDY.copy()
    moved.loc[0, "lon"] *= -1
    assert read_reports(moved).skipped == {"coordinates far from the rest": 1}
    assert read_reports(moved, outliers=False).skipped == {}
    towns = TIDY.assign(lon=TIDY["lon"] + 3 * (TIDY.index < 7))
    world = TIDY.assign(lon=np.linspace(-170, 170, 40).round(), lat=np.arange(40) - 20)
    assert read_reports(towns).skipped == read_reports(world).skipped == {}


@pytest.mark.parametrize(
    "columns",
    [
        {"x": X, "y": Y},
        {"X Coord": [f"{x:,.1f}" for x in X], "Y Coord": [f"{y:,.1f}" for y in Y]},
        {"shape": [f"({x:.3f}, {y:.3f})" for x, y in zip(X, Y, strict=True)]},
    ],
)
def test_projected_coordinates_need_their_system(columns):
    file = as_csv(PLACELESS.assign(**columns))
    with pytest.raises(SettingNeeded, match="--crs") as refusal:
        read_reports(file)
    assert refusal.value.setting == "crs"
    assert len(read_reports(file, Settings(time_only=True))) == len(TIDY)
    assert_same(read_reports(file, Settings(crs="3435")), TIDY)


@pytest.mark.parametrize(("crs", "cause"), [("EPSG:0", "not a known"), ("EPSG:2056", "outside")])
def test_a_wrong_system_is_refused(crs, cause):
    with pytest.raises(SettingNeeded, match=cause):
        read_reports(PLACELESS.assign(x=X, y=Y), Settings(crs=crs))


def test_degrees_are_never_taken_for_feet():
    assert_same(read_reports(TIDY.assign(x=X, y=Y), Settings(crs="EPSG:3435")), TIDY)
