import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree

from crowdhawkes.example import city
from crowdhawkes.example.build import build
from crowdhawkes.space.earth import Projection


@pytest.fixture(scope="module")
def table():
    table = city.example_city().table
    projection = Projection.around(table["lat"])
    return table.assign(x=projection.x(table["lon"]), y=projection.y(table["lat"]))


def top_cells(reports):
    return set((reports[["x", "y"]] // 150).value_counts().head(15).index)


def test_it_is_called_simulated_and_every_row_is_used():
    reports = city.example_city()
    assert "simulated" in reports.name
    assert 28_000 < len(reports) == reports.rows_read < 32_000
    assert reports.has_hours
    assert reports.unobserved == ()


def test_it_is_a_town_sized_place_in_the_open_atlantic(table):
    assert table["lon"].between(-41, -39).all()
    assert table["lat"].between(37, 39).all()
    assert (np.ptp(table["x"]), np.ptp(table["y"])) == pytest.approx((8000, 6000), rel=0.1)


def test_reports_lie_in_the_neighbourhoods_on_the_street_of_their_address(table):
    settings = city.example_settings()
    assert len({area.name for area in settings.areas if area.population}) == 10
    assert settings.gaps == ()
    points = shapely.points(table[["lon", "lat"]])
    assert shapely.contains_xy(shapely.from_wkt(settings.boundary), table[["lon", "lat"]]).all()
    streets = gpd.read_file(city.STREETS).set_index("name")
    named = streets.geometry[table["address"].str.extract(r"^\d+00 block of (.+)")[0]]
    assert shapely.distance(points, named.to_numpy()).max() < 3e-5
    assert set(streets["kind"]) == {"arterial", "street", "path"}


def test_all_ten_categories_occur_in_the_first_thousand_reports(table):
    assert table["category"].nunique() == table["category"].head(1000).nunique() == 10


def test_narratives_are_varied(table):
    words = table["text"].str.lower().str.split()
    assert words.str.len().between(10, 35).all()
    assert words.explode().str.strip(".,").nunique() > 1000
    assert table["text"].nunique() > 0.8 * len(table)
    assert 0.2 < table["text"].str.contains(r"\b(?:I|[Mm]y|[Oo]ur)\b").mean() < 0.5
    assert not table["text"].str.contains(r"[][<>|]").any()


def test_two_years_are_recorded_but_for_one_outage(table):
    silent = pd.date_range("2024-01-01", "2025-12-31").difference(table["time"].dt.normalize())
    assert list(silent) == list(pd.date_range("2025-02-10", periods=21))


def test_a_new_theft_emerges_midway_and_keeps_growing(table):
    new = table[table["text"].str.contains("catalytic", case=False)]
    quarters = new["time"].dt.to_period("Q").value_counts().sort_index()
    assert set(new["category"]) == {"Theft from Vehicle"}
    assert str(quarters.index[0]) == "2025Q1"
    assert quarters.is_monotonic_increasing
    assert quarters.iloc[-1] > 300


def test_night_and_day_hotspots_differ(table):
    hour = table["time"].dt.hour
    day, night = top_cells(table[hour.between(7, 14)]), top_cells(table[~hour.between(7, 22)])
    assert len(day & night) <= 5


def test_some_hotspots_stay_and_others_move(table):
    def shared(category):
        reports = table[table["category"] == category]
        return len(top_cells(reports.head(500)) & top_cells(reports.tail(500)))

    assert shared("Shoplifting") >= 11
    assert shared("Drugs") <= 8


def test_noise_peaks_in_summer_and_at_weekends(table):
    time = table.loc[table["category"] == "Noise", "time"].dt
    assert (time.month == 7).sum() > 1.5 * (time.month == 1).sum()
    assert (time.day_of_week == 5).sum() > 1.5 * (time.day_of_week == 1).sum()


def test_burglaries_are_followed_by_near_repeats(table):
    burglaries = table[table["category"] == "Burglary"]
    first, second = KDTree(burglaries[["x", "y"]]).query_pairs(150, output_type="ndarray").T
    time = burglaries["time"].to_numpy()
    weeks = np.bincount((time[second] - time[first]) // np.timedelta64(7, "D"))
    assert weeks[0] > 2 * weeks[3]


def test_the_generator_gives_the_shipped_reports(tmp_path):
    build(tmp_path)
    rebuilt = pd.read_parquet(tmp_path / city.REPORTS.name)
    pd.testing.assert_frame_equal(rebuilt, pd.read_parquet(city.REPORTS))
