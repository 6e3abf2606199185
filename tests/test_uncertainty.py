import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdhawkes.uncertainty import likely_range, past_dispersion


@given(st.floats(0.01, 5_000), st.floats(1.1, 200))
def test_the_range_is_the_negative_binomials(mean, dispersion):
    found = likely_range(mean, dispersion)
    exact = stats.nbinom(mean / (dispersion - 1), 1 / dispersion).ppf([0.05, 0.95])
    assert [found.low, found.high] == exact.tolist()


def test_without_dispersion_the_range_is_poissons():
    assert str(likely_range(10)) == "5–15"
    assert str(likely_range(0)) == "0"


@pytest.mark.parametrize("days", [1, 7])
def test_past_errors_reveal_the_dispersion_and_gaps_do_not_count(days):
    counts = np.random.default_rng(0).negative_binomial(10, 1 / 3, (400, 200))
    cities = pd.DataFrame(counts, dtype=float)
    cities.iloc[300:330] = np.nan
    found = [past_dispersion(pd.Series([20.0] * 400), cities[city], days) for city in cities]
    assert np.mean(found) == pytest.approx(3, rel=0.05)


def test_the_range_from_three_days_of_reports_allows_for_their_rate_being_unknown():
    random, held = np.random.default_rng(0), []
    for counts in random.poisson(7, (400, 10)):
        past = pd.Series(counts[:3], dtype=float)
        found = likely_range(7 * past.mean(), past_dispersion(past, past, days=7))
        held.append(found.low <= counts[3:].sum() <= found.high)
    assert 0.86 < np.mean(held) < 0.95
