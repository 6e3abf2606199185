import io
from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes.briefing import wording
from crowdhawkes.briefing.patrols import middles
from crowdhawkes.briefing.week import brief
from crowdhawkes.errors import InputError
from crowdhawkes.figures.briefing import briefing_html
from crowdhawkes.periods import Gap, to_day
from crowdhawkes.settings import Settings
from tests.briefing.town import END, FORMULA, holds, reports, stream, strips

BEATS = Settings(areas=strips("West", "East", people=(1_000, 3_000)))
MARKET, BAR, SPREE, CLOSED, CORNER = (0.2, 0.3), (0.3, 0.8), (0.8, 0.7), (0.7, 0.2), (0.9, 0.45)


def days_ago(first, last):
    return Gap.from_days(to_day(END) - first, to_day(END) - last)


def row(week, area="All areas", topic="All topics"):
    return week.changes.set_index(["area", "topic"]).loc[area, topic]


@pytest.fixture(scope="module")
def week():
    bar = stream(2, at=BAR, category="Assault", seed=2)
    town = reports(
        stream(12),
        stream(2, at=MARKET, seed=1),
        bar.assign(time=bar["time"].dt.normalize() + pd.Timedelta(hours=2)),
        stream(2, days=(28, 0), at=SPREE, category="Burglary", seed=3),
        stream(1, days=(500, 28), at=CLOSED, seed=4),
        stream(6, at=CORNER, category="Drugs", seed=5),
    )
    return brief(town, BEATS)


def test_counts_are_those_of_a_spatial_join(week):
    table = week.replay.reports.table
    table = table.assign(area=np.where(table["lon"] <= 10.01, "West", "East"))
    found = week.changes_by("area and topic").set_index(["area", "topic"])
    for column, last in [("reports", END), ("previous", "2025-06-03"), ("last_year", "2024-07-01")]:
        age = pd.Timestamp(last) - table["time"]
        inside = table[(age > pd.Timedelta(0)) & (age <= pd.Timedelta(days=28))]
        counted = inside.groupby(["area", "category"]).size()
        assert found[column][found[column] > 0].to_dict() == pytest.approx(counted.to_dict())
        assert row(week)[column] == pytest.approx(len(inside))


def test_a_planted_spree_is_the_only_clear_rise_of_any_topic(week):
    topics = week.changes[week.changes["topic"] != "All topics"]
    risen = topics[topics["previous_verdict"] == "up"]
    assert set(zip(risen["area"], risen["topic"], strict=True)) == {
        ("All areas", "Burglary"),
        ("East", "Burglary"),
    }
    assert "Burglary in East (0 to " in wording.findings(week)[0]


def test_hotspots_are_classed_as_they_were_planted(week):
    spots = week.hotspots
    planted = {MARKET: "persistent", BAR: "persistent", SPREE: "new", CLOSED: "fading"}
    assert {at: spots["status"][holds(spots, at)].item() for at in planted} == planted
    assert len(spots) == len(planted)


def test_many_rows_of_one_incident_are_no_new_hotspot():
    series = stream(0.5, days=(28, 0), at=SPREE)
    incident = series.assign(time=END - pd.Timedelta(days=4))
    assert holds(brief(reports(stream(3), series)).hotspots, SPREE).any()
    assert not holds(brief(reports(stream(3), incident)).hotspots, SPREE).any()


def test_every_beat_and_shift_gets_boxes_in_that_beat_that_overlap_no_others(week):
    boxes = week.boxes
    assert boxes.groupby(["area", "shift"])["rank"].agg(list).to_list() == [[1, 2, 3]] * 6
    assert (
        ((boxes.west + boxes.east) / 2 - 10.01) * (boxes.area == "East").map({True: 1, False: -1})
        > -7e-4
    ).all()
    for _, shift in boxes.groupby("shift"):
        shapes = shapely.box(shift.west, shift.south, shift.east, shift.north)
        assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())


def test_a_hotspot_on_the_border_goes_to_one_beat_only():
    town = reports(stream(2), stream(3, at=(0.5, 0.5), seed=1))
    assert holds(brief(town, BEATS).boxes, (0.5, 0.5)).sum() == len(BEATS.shifts)


def test_night_and_day_get_different_boxes(week):
    best = week.boxes.query("area == 'West' and rank == 1").set_index("shift")
    assert holds(best, MARKET)["Day"]
    assert holds(best, BAR)["Night"]


def test_a_struck_box_is_replaced_in_every_shift_and_week(week):
    struck = middles(week.boxes[holds(week.boxes, MARKET)].head(1))
    for start in (None, "2025-05-01"):
        boxes = brief(week.replay, BEATS.change(struck=[*struck, (50, 50)]), start).boxes
        assert not holds(boxes, MARKET).any()
        assert len(boxes) == len(week.boxes)


def test_what_police_find_themselves_is_left_out_unless_asked_for(week):
    assert not holds(week.boxes, CORNER).any()
    assert "leave out Drugs" in wording.topics_note(week)
    asked = brief(week.replay, BEATS.change(patrol_topics=["Drugs"], boxes=1))
    assert holds(asked.boxes.query("area == 'East'"), CORNER).to_list() == [True] * 3
    assert "count only Drugs" in wording.topics_note(asked)


def test_flags_are_shared_out_beside_reports_and_residents():
    west = stream(20).assign(lon=lambda table: (table["lon"] + 10) / 2)
    shares = brief(reports(west, stream(5, seed=1)), BEATS).shares.set_index("area")
    assert shares.loc["West", "flags_share"] == 1
    assert shares.loc["West", "reports_share"] == pytest.approx(0.9, abs=0.03)
    assert shares["population_share"].to_list() == [0.25, 0.75]


def test_reports_in_no_area_are_still_counted(week):
    half = brief(week.replay, Settings(areas=BEATS.areas[:1]))
    assert row(half, "In no area")["reports"] == row(week, "East")["reports"]
    assert half.shares[["flags_share", "reports_share"]].sum().to_list() == pytest.approx([1, 1])


def test_an_earlier_week_knows_nothing_of_later_reports(week):
    earlier = brief(week.replay, start="2025-06-03")
    assert str(earlier.through) == "2025-06-02"
    assert row(earlier, topic="Burglary")["reports"] == 0
    assert not holds(earlier.boxes, SPREE).any()


@pytest.mark.parametrize("confirmed", [(), (days_ago(45, 35),)], ids=["found", "confirmed"])
def test_an_outage_is_not_briefed_as_a_rise(confirmed):
    town = reports(stream(40, days=(500, 45)), stream(40, days=(35, 0), seed=1))
    week = brief(town, Settings(gaps=confirmed))
    assert row(week)["previous_change"] == pytest.approx(0, abs=0.1)
    assert row(week)["previous_verdict"] == "noise"
    assert "18 days of the 28 days before" in " ".join(wording.comparison_notes(week))


def test_a_lost_weekend_is_made_up_with_weekends():
    noise = stream(200, category="Noise")
    town = reports(stream(30, seed=1), noise[noise["time"].dt.day_of_week >= 5])
    weekends = [Gap(start=f"2025-05-{day}", end=f"2025-05-{day + 2}") for day in (10, 17)]
    found = row(brief(town, Settings(gaps=weekends)), topic="Noise")
    assert found["previous_change"] == pytest.approx(0, abs=0.1)


def test_days_thinned_by_late_reporting_are_not_briefed_as_a_fall():
    town = reports(stream(40, (500, 6)), stream(4, (6, 0)), unobserved=(days_ago(6, 0),))
    week = brief(town)
    assert (str(week.start), str(week.through)) == ("2025-07-01", "2025-06-24")
    assert row(week)["previous_change"] == pytest.approx(0, abs=0.1)


def test_under_a_year_has_no_last_year_and_says_so():
    week = brief(reports(stream(10, days=(200, 0))))
    assert week.changes["last_year"].isna().all()
    assert set(week.changes["last_year_verdict"]) == {"untested"}
    assert "do not go back that far" in wording.comparison_notes(week)[0]
    assert set(week.boxes["area"]) == {"Whole city"}


def test_months_are_compared_where_only_months_are_known():
    table = pd.concat([stream(30, days=(912, 0)), stream(1, days=(30, 0), at=SPREE)])
    table["time"] = table["time"].to_numpy().astype("datetime64[M]").astype("datetime64[s]")
    week = brief(reports(table, resolution="month"))
    counts = table["time"].value_counts()
    assert row(week)["reports"] == counts["2025-06-01"]
    assert row(week)["previous"] == pytest.approx(counts["2025-05-01"] * 30 / 31)
    assert row(week)["last_year"] == pytest.approx(counts["2024-06-01"])
    assert "May 2025 (could be noise)" in wording.headline(week)
    assert set(week.boxes["shift"]) == {"All hours"}
    assert week.hotspots["status"][holds(week.hotspots, SPREE)].item() == "new"


def test_reports_without_places_get_comparisons_only(week):
    plain = brief(week.replay, BEATS.change(time_only=True))
    assert row(plain, topic="Burglary")["previous_verdict"] == "up"
    assert plain.boxes.empty
    with pytest.raises(InputError, match="no places"):
        plain.export("boxes", ".csv")


def test_mistakes_are_named(week):
    with pytest.raises(InputError, match="to 2025-07-01"):
        brief(week.replay, start="2026-01-01")
    elsewhere = [{"name": "A", "outline": shapely.box(1, 1, 2, 2).wkt}]
    with pytest.raises(InputError, match="miss the reports"):
        brief(week.replay, BEATS.change(areas=elsewhere))


@pytest.mark.parametrize("extension", [".geojson", ".gpkg"])
def test_map_exports_open_in_geopandas_in_the_right_place(week, extension, tmp_path):
    def opened(table):
        path = tmp_path / f"{table}{extension}"
        path.write_bytes(week.export(table, extension))
        return gpd.read_file(path)

    market = shapely.Point(10.004, 0.506)
    for table in ("boxes", "hotspots"):
        assert opened(table).contains(market).any()
        np.testing.assert_allclose(opened(table).to_crs(6933).area, 150**2, rtol=0.01)
    for table in ("changes", "shares"):
        found = opened(table)
        assert set(found["area"][found.contains(market)]) == {"West"}


def test_a_formula_in_a_name_stays_text_in_every_csv(week):
    named = brief(week.replay, Settings(areas=strips(FORMULA), names={"Theft": FORMULA}))
    for table in ("boxes", "changes", "hotspots", "shares"):
        cells = set(pd.read_csv(io.BytesIO(named.export(table, ".csv"))).to_numpy().ravel())
        assert "'" + FORMULA in cells
        assert FORMULA not in cells


@settings(max_examples=25)
@given(
    st.integers(1, 40),
    st.sampled_from([1, 10, 45, 400, 5_000]),
    st.sampled_from([None, MARKET]),
    st.sampled_from([Settings(), BEATS, Settings(time_only=True), Settings(rule="paper")]),
    st.sampled_from([("minute", "s"), ("day", "D"), ("month", "M")]),
)
def test_a_handful_of_rows_is_briefed_without_false_alarms(rows, days, at, chosen, resolution):
    table = stream(200 / days, (days, 0), at).head(rows)
    table["time"] = table["time"].to_numpy().astype(f"datetime64[{resolution[1]}]").astype("M8[s]")
    week = brief(replace(reports(table), resolution=resolution[0]), chosen)
    assert 0 < row(week)["reports"] <= rows
    assert not week.changes["previous_verdict"].isin(["up", "down"]).any()
    assert "nan" not in (briefing_html(week).split("<svg")[0] + wording.headline(week)).split()
    assert week.export("changes", ".csv").count(b"\n") == len(week.changes) + 1
    if week.replay.grid.has_places:
        assert b"FeatureCollection" in week.export("hotspots", ".geojson")
