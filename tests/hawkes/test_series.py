import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.series import fit_hawkes, fit_reports
from crowdhawkes.hawkes.simulate import simulate_hawkes
from crowdhawkes.periods import Gap, to_times
from crowdhawkes.reports.table import Reports


def integral(times, at, rate, branching, decay):
    lags = np.maximum(np.atleast_1d(at)[:, None] - times, 0)[..., None]
    return rate * at + (branching * -np.expm1(-decay * lags)).sum(axis=(1, 2))


def log_likelihood(times, duration, rate, branching, decay):
    """M&B Eq. 2, pair by pair."""
    lags = (times[:, None] - times)[..., None]
    kernel = np.where(lags > 0, branching * decay * np.exp(-decay * np.abs(lags)), 0)
    spent = integral(times, duration, rate, branching, decay).item()
    return np.log(rate + kernel.sum(axis=(1, 2))).sum() - spent


def estimates(fit):
    return [fit.background_rate, fit.branching.sum(), *fit.decay]


@given(
    st.lists(st.integers(0, 400), min_size=10, max_size=40).filter(lambda t: len(set(t)) > 1),
    st.sampled_from([None, 1.0, (5, 1, 0.1), (1, 1)]),
)
def test_the_likelihood_and_rescaled_times_match_the_equations_even_with_ties(ticks, decay):
    times = np.sort(ticks) / 10 + 0.05
    fit = fit_hawkes(times[::-1], times[-1], decay)
    fitted = (fit.background_rate, fit.branching, fit.decay)
    assert fit.log_likelihood == pytest.approx(log_likelihood(times, times[-1], *fitted), abs=1e-4)
    np.testing.assert_allclose(fit.rescaled_intervals.cumsum(), integral(times, times, *fitted))


@pytest.mark.parametrize("basis", [None, np.array([8, 1, 0.05])])
def test_a_general_optimiser_finds_the_same_maximum(basis):
    times = simulate_hawkes(0.5, 0.5, 2, 200, seed=3)

    def loss(p):
        kernel = (p[1:2], p[2:]) if basis is None else (p[1:], basis)
        return -log_likelihood(times, 200, p[0], *kernel)

    start = [0.5, 0.5, 2] if basis is None else [0.5, 0.2, 0.2, 0.2]
    best = minimize(loss, start, bounds=[(1e-9, None)] * len(start), tol=1e-12)
    fit = fit_hawkes(times, 200, basis)
    np.testing.assert_allclose(fit.parameters()["estimate"], best.x, atol=1e-3)


def test_standard_errors_match_the_spread_over_many_series():
    fits = [fit_hawkes(simulate_hawkes(0.5, 0.5, 2, 2000, seed), 2000) for seed in range(80)]
    found = np.array([estimates(fit) for fit in fits])
    np.testing.assert_allclose(found.mean(axis=0), [0.5, 0.5, 2], rtol=0.03)
    np.testing.assert_allclose(fits[0].parameters()["standard_error"], found.std(axis=0), rtol=0.25)


def test_the_fit_is_the_same_in_any_unit():
    days = simulate_hawkes(0.5, 0.5, 2, 1000)
    in_seconds = estimates(fit_hawkes(days * 86_400)) * np.array([86_400, 1, 86_400])
    np.testing.assert_allclose(in_seconds, estimates(fit_hawkes(days)), rtol=1e-3)


@pytest.mark.parametrize(
    "blunt",
    [
        np.floor,
        lambda days: to_times(np.floor(days) + 19_000),
        lambda days: pd.Series(to_times(days)),
        lambda days: np.append(days, days[::25]),
    ],
    ids=["whole days", "dates", "times", "duplicates"],
)
def test_ties_do_not_drive_the_decay_to_infinity(blunt):
    fit = fit_hawkes(blunt(simulate_hawkes(1, 0.5, 0.3, 10_000)))
    np.testing.assert_allclose(estimates(fit), [1, 0.5, 0.3], rtol=0.17)


def test_time_rescaling_accepts_the_right_kernel_and_rejects_a_wrong_one():
    times = simulate_hawkes(0.3, [0.4, 0.3], [20, 0.2], 5000)
    assert fit_hawkes(times, 5000, [20, 0.2]).p_value > 0.05
    assert fit_hawkes(times, 5000, 0.2).p_value < 1e-6


def test_a_gap_is_not_read_as_a_lull():
    days = simulate_hawkes(5, 0, 1, 600)
    reports = Reports(pd.DataFrame({"time": to_times(days[(days < 200) | (days >= 300)])}))
    everything = np.full(len(reports), True)
    assert fit_reports(reports, everything, [Gap.from_days(200, 300)], 0.1).branching < 0.2
    assert fit_reports(reports, everything, [], 0.1).branching > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1.0, 2.0],), "at least 10"),
        (([3.5] * 20,), "at one time"),
        (([np.nan, *range(20)],), "needs a time"),
        ((np.array(["NaT", *["2024-01-01"] * 20], "datetime64[s]"),), "needs a time"),
        ((["soon"] * 20,), "numbers or dates"),
        ((range(20), 10), "between 0 and the duration"),
        ((range(20), 20, [1, 0]), "above zero"),
    ],
)
def test_unusable_series_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_hawkes(*arguments)
