import numpy as np
import pytest
import shapely

from crowdhawkes import Settings, example_city, read_reports
from crowdhawkes.errors import InputError
from crowdhawkes.example.city import example_settings
from crowdhawkes.missing.gaps import gap_between
from crowdhawkes.missing.impute import impute
from crowdhawkes.missing.recording import Clock

OUTAGE = gap_between("2025-02-10", "2025-03-03")
MAY = gap_between("2025-05-01", "2025-06-01")
BRIEF = {"effort": 0.004}


@pytest.fixture(scope="module")
def table():
    """Eight months around the outage, thinned."""
    rows = example_city().table.drop(columns=["row", "text", "address"])
    return rows[rows["time"].between("2024-12-01", "2025-08-01", "left")][::5]


@pytest.fixture(scope="module")
def result(table):
    return impute(read_reports(table), example_settings(), hide=[MAY], effort=0.01)


def test_found_gaps_are_filled_and_a_hidden_period_is_checked(table, result):
    outage, may = result.gaps.itertuples()
    assert (outage.start, outage.end, outage.hidden) == (OUTAGE.start, OUTAGE.end, 0)
    assert may.hidden == (table["time"].dt.month == 5).sum()
    assert may.q05 < may.hidden < may.q95
    assert result.sentence.endswith(f"it had {may.hidden} reports, inside that range.")
    curve = result.cumulative(1).iloc[-1]
    assert curve["truth"] - curve["known"] == may.hidden


def test_simulated_reports_have_a_time_in_a_gap_a_place_in_town_and_a_topic(table, result):
    samples = result.samples
    in_gap = [samples["time"].between(gap.start, gap.end, "left") for gap in (OUTAGE, MAY)]
    assert np.any(in_gap, axis=0).all()
    town = shapely.from_wkt(example_settings().boundary).buffer(1e-6)
    assert shapely.contains_xy(town, samples["lon"], samples["lat"]).all()
    assert set(samples["topic"]) == set(table["category"])
    assert result.density().sum() == pytest.approx(result.gaps["mean"].sum(), rel=0.05)


def test_simulated_reports_keep_the_citys_daily_cycle(table, result):
    real, simulated = (
        np.bincount(t["time"].dt.hour // 6) / len(t) for t in (table, result.samples)
    )
    assert np.ptp(real) > 0.1
    np.testing.assert_allclose(simulated, real, atol=0.03)


def test_a_clock_reads_back_what_it_was_given():
    days = 19_000 + np.random.default_rng(0).beta(5, 2, 500)
    clock = Clock.fitted_to(days)
    np.testing.assert_allclose(clock.wall_days(clock.read(days)), days, atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("change", "model"),
    [
        (lambda t: t.assign(time=t["time"].dt.floor("D")), "space-time"),
        (
            lambda t: t.assign(time=t["time"].to_numpy().astype("M8[M]").astype("M8[s]")),
            "space-time",
        ),
        (lambda t: t.assign(lon=t["lon"].round(2), lat=t["lat"].round(2)), "space-time"),
        (lambda t: t.assign(lon=-40.0, lat=38.0), "marked"),
        (lambda t: t[["time"]], "temporal"),
    ],
    ids=["dates", "months", "towns", "one place", "times alone"],
)
def test_coarse_records_give_much_the_same_count(table, result, change, model):
    gaps = [gap_between("2025-02-01", "2025-04-01")]
    rows = change(table[~table["time"].between(gaps[0].start, gaps[0].end)])
    coarse = impute(read_reports(rows), gaps=gaps, hide=[MAY], **BRIEF)
    assert coarse.summary()["model"] == model
    assert coarse.gaps["mean"][1] == pytest.approx(result.gaps["mean"][1], rel=0.12)


@pytest.mark.parametrize("rows", [1, 20])
def test_a_few_rows_and_no_gap_still_get_an_answer(table, rows):
    result = impute(read_reports(table[:rows]), **BRIEF)
    assert result.sentence.startswith("No gap was found")
    assert result.summary()["gaps"] == []
    assert result.reports["background_probability"].between(0, 1).all()


def test_confirmed_gaps_come_first_and_one_that_is_left_out_is_mentioned(table):
    after, elsewhere = gap_between("2025-08-01", "2025-08-11"), gap_between("2001", "2002")
    settings = Settings(gaps=(after, elsewhere), rule="paper", time_only=True)
    result = impute(read_reports(table), settings, topic="Burglary", **BRIEF)
    assert list(result.gaps["start"]) == [after.start]
    assert result.posterior.background == "constant"
    assert len(result.reports) == (table["category"] == "Burglary").sum()
    assert any("also has implausibly few" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"gaps": [gap_between("2030-01-01", "2030-02-01")]}, "outside the reports"),
        ({"gaps": [gap_between("2024-01-01", "2026-01-01")]}, "Nothing was recorded"),
        ({"gaps": [gap_between("2025-04-01T06:00", "2025-04-09")]}, "whole days"),
        ({"hide": [gap_between("2025-02-01", "2025-02-15")]}, "touches no gap"),
        ({"topic": "Piracy"}, "No topic is named Piracy"),
        ({"effort": 0}, "effort"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_plainly(table, options, complaint):
    by_day = read_reports(table.assign(time=table["time"].dt.floor("D")))
    with pytest.raises(InputError, match=complaint):
        impute(by_day, **options)
