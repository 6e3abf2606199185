import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.simulate import simulate_hawkes


@pytest.mark.parametrize(("branching", "decay"), [(0.5, 0.3), ([0.2, 0.5], [4.0, 0.1])])
def test_times_rescaled_by_the_intensity_are_a_unit_poisson_process(branching, decay):
    times = simulate_hawkes(0.4, branching, decay, 1500, seed=1)
    lags = np.maximum(times[:, None] - times, 0)
    kernels = zip(np.atleast_1d(branching), np.atleast_1d(decay), strict=True)
    integral = 0.4 * times + sum(b * -np.expm1(-d * lags).sum(axis=1) for b, d in kernels)
    assert stats.kstest(np.diff(integral), "expon").pvalue > 0.05
    assert stats.kstest(np.diff(times) * len(times) / 1500, "expon").pvalue < 0.001


def test_the_long_run_rate_counts_every_generation():
    assert len(simulate_hawkes(1, 0.9, 2, 50_000)) == pytest.approx(500_000, rel=0.04)


@given(st.floats(0, 5), st.floats(0, 0.95), st.floats(0.01, 100), st.floats(0, 50))
def test_a_seed_gives_the_same_sorted_times_within_the_window(rate, branching, decay, duration):
    times = simulate_hawkes(rate, branching, decay, duration, seed=7)
    assert np.array_equal(times, simulate_hawkes(rate, branching, decay, duration, seed=7))
    assert (np.diff(times) >= 0).all()
    assert ((times >= 0) & (times < duration)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, [0.6, 0.4], [1, 2], 10), "explodes"),
        ((1, [0.1, 0.1], 1, 10), "one decay for each"),
        ((np.nan, 0.5, 1, 10), "zero or more"),
        ((1, 0.5, 0, 10), "above zero"),
        ((1, 0.5, 1, 1e12), "more than 100,000,000"),
    ],
)
def test_impossible_processes_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        simulate_hawkes(*arguments)
