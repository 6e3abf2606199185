import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdhawkes.briefing.noise import Noise, adjusted, tail_chance
from crowdhawkes.hawkes.simulate import simulate_hawkes


def false_alarms(weekly, steps):
    """The share of series that differ at 5%: by this test, and by one that trusts Poisson."""
    noise = Noise.learned(weekly[-steps - 4 : -4], np.full(steps, 7), 4)
    now, before = weekly[-4:].sum(axis=0), weekly[-8:-4].sum(axis=0)
    return (noise.p_values(now, before, 1) < 0.05).mean(), (
        tail_chance(now, before, 1) < 0.025
    ).mean()


@given(st.integers(0, 300), st.integers(1, 300), st.floats(0.1, 10))
def test_the_tail_is_the_exact_binomial_one(now, before, ratio):
    law = stats.binom(now + before, ratio / (1 + ratio))
    expected = min(law.cdf(now), law.sf(now - 1), 0.5)
    assert tail_chance(now, before, ratio) == pytest.approx(expected, rel=1e-6, abs=1e-11)


@given(st.lists(st.floats(0, 1), min_size=1))
def test_the_adjustment_is_scipys_and_skips_what_was_not_tested(p_values):
    found = adjusted(np.array([np.nan, *p_values]))
    assert np.isnan(found[0])
    np.testing.assert_allclose(found[1:], stats.false_discovery_control(p_values), atol=1e-300)


@pytest.mark.parametrize("steps", [8, 30, 104])
@pytest.mark.parametrize("shape", [(1, 600), (30, 20)], ids=["city", "areas"])
def test_self_exciting_reports_fool_a_poisson_test_and_not_this_one(steps, shape):
    series = [simulate_hawkes(1, 0.6, 1, 7 * 110, seed) for seed in range(600)]
    weekly = np.column_stack([np.bincount((s // 7).astype(int), minlength=110) for s in series])
    ours, poisson = false_alarms(weekly.reshape(110, *shape), steps)
    assert 0.01 < ours < 0.075
    assert poisson > 0.3


def test_poisson_reports_keep_most_of_their_power():
    weekly = np.random.default_rng(0).poisson(10, (108, 30, 20))
    noise = Noise.learned(weekly[:104], np.full(104, 7), 4)
    assert noise.dispersion.mean() < 1.15
    assert (noise.p_values(np.array(75), np.array(40), 1) < 0.01).mean() > 0.9


def test_one_past_spree_does_not_hide_the_next():
    weekly = np.random.default_rng(0).poisson(5, (104, 1, 1))
    weekly[50] = 400
    assert Noise.learned(weekly, np.full(104, 7), 4).p_values(np.array(120), np.array(20), 1) < 0.01


def test_weeks_that_were_not_recorded_are_not_learned_from():
    weekly, days = np.random.default_rng(0).poisson(500, (104, 1, 1)), np.full(104, 7)
    weekly[::5], days[::5] = 0, 0
    assert Noise.learned(weekly, days, 4).dispersion < 1.5
