import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.offline import OfflineHawkes, fit_cells
from crowdhawkes.space.grid import Grid


def daily_counts(rates, branching, retention, n_days, seed=0):
    rng, faded, days = np.random.default_rng(seed), np.zeros(len(rates)), []
    for _ in range(n_days):
        days.append(rng.poisson(rates + branching * (1 - retention) * faded))
        faded = retention * faded + days[-1]
    return np.array(days)


def fit(counts):
    step, cell = np.repeat(np.nonzero(counts), counts[counts > 0], axis=1)
    return fit_cells(cell, step, counts.shape[1], len(counts))


def log_likelihood(counts, rates, branching, retention):
    lags = np.subtract.outer(*[np.arange(len(counts))] * 2)
    kernel = np.where(lags > 0, (1 - retention) * retention ** np.maximum(lags - 1, 0), 0)
    expected = rates + branching * kernel @ counts
    return counts[counts > 0] @ np.log(expected[counts > 0]) - expected.sum()


def test_the_fit_recovers_a_simulated_process():
    rates = np.linspace(0.05, 0.5, 20)
    found = fit(daily_counts(rates, 0.5, 0.7, 4000))
    assert (found.branching, found.retention) == pytest.approx((0.5, 0.7), abs=0.03)
    np.testing.assert_allclose(found.background_rate, rates, atol=0.05)


def test_a_general_optimiser_finds_no_better_fit():
    counts = daily_counts(np.array([0.1, 0.5, 1]), 0.5, 0.6, 150)
    best = minimize(
        lambda p: -log_likelihood(counts, p[:3], *p[3:]), [0.5] * 5, bounds=[(1e-6, 0.99)] * 5
    )
    assert fit(counts).log_likelihood > -best.fun - 0.01


@given(st.integers(0, 1000), st.integers(1, 40), st.floats(0, 0.9))
def test_the_likelihood_matches_the_equation(seed, n_days, branching):
    counts = daily_counts(np.array([0, 0.1, 2]), branching, 0.5, n_days, seed)
    found = fit(counts)
    slow = log_likelihood(counts, found.background_rate, found.branching, found.retention)
    assert found.log_likelihood == pytest.approx(slow)


def taught(counts):
    grid = Grid.time_only()
    days = np.arange(len(counts)).repeat(counts)
    model = OfflineHawkes(Domain(grid, 1, 0))
    model.learn(Events.in_cells(days, 0 * days, 0 * days, grid), len(counts))
    return model


def test_forecasts_follow_a_burst_and_then_return_to_the_long_run_rate():
    model = taught(np.append(daily_counts(np.array([1]), 0.5, 0.7, 3000), 20))
    tomorrow, later = model.predict(3001, 3002).item(), model.predict(3200, 3201).item()
    assert tomorrow > 4
    assert later == pytest.approx(2, rel=0.1)


def test_parameters_are_refitted_every_thirty_days():
    model = taught(daily_counts(np.array([3]), 0.5, 0.7, 100).ravel())
    nothing, rates = Events.in_cells([], [], [], model.domain.grid), []
    for day in range(100, 161):
        model.learn(nothing, day)
        model.predict(day, day + 1)
        rates.append(model.background_rate.item())
    assert list(np.flatnonzero(np.diff(rates)) + 1) == [30, 60]
