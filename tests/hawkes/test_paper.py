import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.hawkes.simulate import simulate_hawkes
from crowdhawkes.space.grid import Grid
from tests.hawkes.towns import FIRST, TOWN, scattered

SERIES = Domain(Grid.time_only(), 1, 0)


def series(times):
    zeros = np.zeros(len(times))
    return Events.in_cells(times, zeros, zeros, SERIES.grid)


def algorithm_1(start, events, until):
    """Steps 5 to 8 as printed, decaying every cell at every event. Gives μ, θ and F at the end."""
    mu, theta, omega, dt = start.background_rate, start.weights, start.decays, start.learning_rate
    F, t_prev, t_last = np.zeros((*mu.shape, len(omega))), np.full(mu.shape, 1.0 * FIRST), FIRST
    for t, m, g in zip(events.time, events.topic, events.cell, strict=True):
        F *= np.exp(-omega * (t - t_last))
        intensity = mu[m, g] + F[m, g].sum()  # Eq. 6
        mu[m, g] += dt * (mu[m, g] / intensity - mu[m, g] * (t - t_prev[m, g]))  # Eq. 7
        theta[m] += dt * (F[m, g] / intensity - theta[m])  # Eq. 8
        F[m, g] += theta[m] * omega
        t_prev[m, g] = t_last = t
    return mu, theta, F * np.exp(-omega * (until - t_last))


@given(seed=st.integers(0, 999), n=st.integers(0, 300), rate=st.floats(0.001, 0.015))
def test_it_matches_the_equations_line_by_line(seed, n, rate):
    events, end = scattered(n, 60, seed), FIRST + 60
    model = PaperHawkes(Domain(TOWN, 2, FIRST), learning_rate=rate)
    mu, theta, F = algorithm_1(model, events[events.cell >= 0], end)
    model.learn(events, end)
    assert_allclose(model.background_rate, mu, rtol=1e-9)
    assert_allclose(model.weights, theta, rtol=1e-9)
    assert_allclose(24 * model.predict(end, end + 1 / 24), mu + F.sum(axis=2), rtol=0.015)


def test_a_forecast_solves_the_equation_for_the_mean_with_all_offspring():
    events, end = scattered(900, 60, topics=1), FIRST + 60
    model = PaperHawkes(Domain(TOWN, 1, FIRST))
    mu, theta, F = algorithm_1(model, events[events.cell >= 0], end)
    model.learn(events, end)
    # The mean of (count, μ, F₁, F₂, F₃) changes at this matrix times itself.
    change = np.outer([1, 0, *theta[0] * model.decays], [0, 1, 1, 1, 1])
    change -= np.diag([0, 0, *model.decays])
    counts = (expm(40 * change) - expm(3.5 * change))[0, 1:] @ np.vstack([mu, F[0].T])
    assert_allclose(model.predict(end + 3.5, end + 40)[0], counts, rtol=0.001)


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_the_simulation_of_section_3a(seed):
    events = series(simulate_hawkes(0.1, 0.5, 0.3, 100_000, seed=seed))
    model, track = PaperHawkes(SERIES), []
    for day in range(50_000, 100_001, 100):
        model.learn(events.between(model.day, day), day)
        track.append((model.background_rate[0, 0], model.weights.sum()))
    background, branching = np.mean(track, axis=0)
    assert background == pytest.approx(0.1, abs=0.015)
    assert branching == pytest.approx(0.5, abs=0.07)


def test_a_long_quiet_spell_leaves_one_event_in_that_spell_and_not_a_negative_rate():
    model = PaperHawkes(SERIES)
    model.learn(series([1.0, 501.0]), 502)
    assert model.background_rate[0, 0] == pytest.approx(1 / 500)


def test_tied_events_do_not_excite_each_other():
    model = PaperHawkes(SERIES)
    model.learn(series(np.ones(50)), 2)
    assert_allclose(model.weights, PaperHawkes(SERIES).weights * 0.99**50)


def test_other_decays_and_learning_rates_survive_storage():
    stored = PaperHawkes(SERIES, decays=[2, 0.2], learning_rate=0.05).state()
    model = PaperHawkes.from_state(SERIES, stored)
    assert (model.decays.tolist(), model.learning_rate) == ([2, 0.2], 0.05)


@pytest.mark.parametrize("options", [{"decays": []}, {"decays": [1, 0]}, {"learning_rate": 1}])
def test_impossible_parameters_are_refused(options):
    with pytest.raises(InputError, match="above 0"):
        PaperHawkes(SERIES, **options)
