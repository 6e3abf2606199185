from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.periods import to_day, to_times
from crowdhawkes.reports.coverage import mistyped, unobserved
from crowdhawkes.reports.read import read_reports

START = to_day("2024-01-01")


def simulated(rates, seed=0):
    rng = np.random.default_rng(seed)
    days = np.repeat(np.arange(len(rates)), rng.poisson(rates))
    return np.sort(START + days + rng.random(len(days)))


def read(days, *extra):
    return read_reports(pd.DataFrame({"time": [*to_times(days).astype(str), *extra]}))


@given(st.sampled_from([0.05, 0.3, 1, 3, 10, 100]), st.integers(1, 400), st.integers(0, 999))
def test_steady_reports_are_all_kept_and_observed(rate, length, seed):
    days = simulated(np.full(length, rate), seed)
    days = days if len(days) else np.array([START])
    assert not mistyped(days).any()
    assert unobserved(days, months_only=False) == ()


def test_quiet_weekends_growth_and_an_outage_near_the_end_are_not_flaws():
    weekdays = np.tile([50, 50, 50, 50, 50, 2, 2], 12)
    for rates in (weekdays, np.linspace(0.5, 60, 700), [50] * 700 + [0] * 45 + [50] * 2):
        reports = read(simulated(rates))
        assert (reports.skipped, reports.unobserved) == ({}, ())


def test_stray_early_dates_are_kept_but_unobserved():
    reports = read(simulated([0.02] * 366 + [30] * 90), "2015-06-01")
    (gap,) = reports.unobserved
    assert (gap.start.date(), gap.end.date()) == (date(2015, 6, 1), date(2025, 1, 1))
    assert reports.skipped == {}


def test_one_early_date_in_a_sparse_file_is_unobserved():
    days = simulated([0.3] * 400)
    (gap,) = read(days, "2014-01-01").unobserved
    assert to_day(gap.end) == np.floor(days[0])


def test_last_days_thinned_by_late_reporting_set_the_date_that_the_data_runs_through():
    reports = read(simulated([80] * 91 + [30, 15, 4]))
    assert reports.through == date(2024, 3, 31)
    assert to_day(reports.unobserved[0].end) == reports.end_day


@pytest.mark.parametrize(
    "typo", ["0224-01-05", "1924-01-05", "2025-01-05", "2204-01-05", "9999-12-31"]
)
@pytest.mark.parametrize("rate", [0.5, 40])
def test_a_mistyped_year_moves_neither_end(typo, rate):
    days = simulated([rate] * 90)
    clean, reports = read(days), read(days, typo)
    assert (reports.first_day, reports.end_day) == (clean.first_day, clean.end_day)
    assert sum(reports.skipped.values()) == 1


def test_no_real_city_loses_a_row_or_a_day(real_data):
    cities = [read_reports(path) for path in (real_data / "cities").glob("*.parquet")]
    assert cities
    assert [city.name for city in cities if city.skipped or city.unobserved] == []
