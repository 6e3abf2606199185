import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes import example_city, read_reports
from crowdhawkes.errors import InputError
from crowdhawkes.missing.gaps import find_gaps, forecast_caution, gap_between, gap_in_words
from crowdhawkes.periods import Gap, to_day, to_times
from crowdhawkes.reports.table import Reports

MONDAY = 19_723


def reports_of(rates, seed=0, **fields):
    days = np.repeat(np.arange(len(rates)), np.random.default_rng(seed).poisson(rates))
    return Reports(pd.DataFrame({"time": to_times(MONDAY + days)}), "day", **fields)


def gap(start, end):
    return Gap.from_days(MONDAY + start, MONDAY + end)


@given(st.integers(30, 150), st.integers(2, 200), st.sampled_from([0, 0.05]), st.integers(0, 99))
def test_an_outage_is_found_to_the_day(start, length, left, seed):
    rates = np.full(400, 60.0)
    rates[start : start + length] *= left
    assert find_gaps(reports_of(rates, seed)) == (gap(start, start + length),)


@given(st.floats(0.05, 300), st.integers(0, 99))
def test_seasons_growth_and_noise_propose_nothing(level, seed):
    days = np.arange(700)
    noise = np.random.default_rng(seed).gamma(20, 1 / 20, 700)
    rates = level * noise * (1 + 0.5 * np.sin(days / 58)) * np.exp(days / 400)
    assert find_gaps(reports_of(rates, seed)) == ()


def test_a_snowstorm_and_closed_weekends_are_not_gaps():
    rates = np.tile([200.0] * 5 + [0, 0], 30)
    rates[100:102] *= 0.35
    assert find_gaps(reports_of(rates)) == ()


def test_a_short_gap_beside_a_long_one_is_found_too():
    rates = np.full(300, 15.0)
    rates[100:160] = rates[165:169] = 0
    assert find_gaps(reports_of(rates)) == (gap(100, 160), gap(165, 169))


def test_a_ragged_end_is_not_proposed_again():
    rates = np.r_[np.full(5, 50), np.zeros(40), np.full(200, 50)]
    assert find_gaps(reports_of(rates)) == (gap(5, 45),)
    assert find_gaps(reports_of(rates, unobserved=(gap(0, 45),))) == ()


def test_months_go_missing_whole():
    months = np.delete(np.arange("2022-01", "2024-01", dtype="datetime64[M]"), [9, 10])
    table = pd.DataFrame({"time": months.repeat(100).astype("datetime64[s]")})
    assert find_gaps(Reports(table, "month")) == (gap_between("2022-10-01", "2022-12-01"),)


@pytest.mark.parametrize("rates", [[], [20], [9, 9], [9, 0, 9]])
def test_a_handful_of_reports_has_no_gaps(rates):
    assert find_gaps(reports_of(np.array(rates))) == ()


def test_the_example_citys_outage_is_found():
    [found] = find_gaps(example_city())
    assert gap_in_words(found) == "10 February 2025 to 2 March 2025"


def test_real_records_have_only_their_one_known_gap(real_data):
    def found(name):
        return find_gaps(read_reports(real_data / "cities" / f"{name}.parquet"))

    [week] = found("uchicago_narratives")
    assert week.start == pd.Timestamp("2024-08-08")
    assert pd.Timestamp("2024-08-16") <= week.end <= pd.Timestamp("2024-08-18")
    assert found("st_louis") == found("portland") == ()


@pytest.mark.parametrize("end", ["2024-01-01", "2023-01-01", "soon", "", "99999-01-01"])
def test_a_gap_that_cannot_be_is_refused(end):
    with pytest.raises(InputError):
        gap_between("2024-01-01", end)


def test_only_a_recent_unconfirmed_gap_before_the_forecast_is_a_caution():
    gap = gap_between("2025-02-10", "2025-03-03")
    days = ("2025-02-10", "2025-02-11", "2025-04-01", "2025-06-01")
    warned = [bool(forecast_caution([gap], [], to_day(day))) for day in days]
    assert warned == [False, True, True, False]
    assert not forecast_caution([gap], [gap], to_day("2025-03-04"))
