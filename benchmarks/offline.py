"""Simulating and fitting one series, beside the peers in benchmarks/requirements.txt."""

import time

import intensify
import numpy as np
from hawkes import univariate
from scipy.optimize import minimize
from tick.hawkes import ModelHawkesSumExpKernLogLik

from benchmarks.measure import show, timed
from crowdhawkes import fit_hawkes, simulate_hawkes

RATE, BRANCHING, DECAY = 0.5, 0.5, 2.0
BASIS = np.array([5.0, 1.0, 0.1])


def free_decay(times, duration):
    fit = fit_hawkes(times, duration)
    return np.array([fit.background_rate, *fit.branching, *fit.decay])


def fixed_basis(times, duration):
    fit = fit_hawkes(times, duration, BASIS)
    return np.array([fit.background_rate, *fit.branching])


def with_intensify(times, duration):
    model = intensify.Hawkes(mu=0.6, kernel=intensify.ExponentialKernel(alpha=0.4, beta=1.5))
    fitted = model.fit(times, T=duration).flat_params()
    return np.array([fitted["mu"], fitted["alpha"], fitted["beta"]])


def with_hawkes_rs(times, duration):
    fitted = univariate.fit(times, duration).parameters
    return np.array([fitted.baseline, fitted.excitation, fitted.decay])


def with_tick(times, duration):
    model = ModelHawkesSumExpKernLogLik(BASIS).fit([times], end_times=duration)
    start, bounds = [0.5, 0.15, 0.15, 0.15], [(1e-9, None)] * 4
    return minimize(model.loss, start, jac=model.grad, bounds=bounds, method="L-BFGS-B").x


def race(label, ours, peer, theirs):
    seconds = [timed(job, clock=time.process_time) for job in (ours, theirs)]
    show(f"{label}: crowdhawkes", 1000 * seconds[0], "ms")
    show(f"{label}: {peer}", 1000 * seconds[1], f"ms ({seconds[1] / seconds[0]:.1f} times ours)")


def compare(duration):
    times = simulate_hawkes(RATE, BRANCHING, DECAY, duration)
    size = f"{len(times):,} events"
    race(
        f"Simulate {size}",
        lambda: simulate_hawkes(RATE, BRANCHING, DECAY, duration),
        "hawkes-rs",
        lambda: univariate.simulate(univariate.Parameters(RATE, BRANCHING, DECAY), duration, 0),
    )
    for label, ours, peer, theirs in [
        ("Free decay", free_decay, "intensify", with_intensify),
        ("Free decay", free_decay, "hawkes-rs", with_hawkes_rs),
        ("Three fixed decays", fixed_basis, "tick with scipy", with_tick),
    ]:
        jobs = [lambda fit=fit: fit(times, duration) for fit in (ours, theirs)]
        race(f"{label}, {size}", jobs[0], peer, jobs[1])
        show("  largest difference in a parameter", np.abs(jobs[0]() - jobs[1]()).max())


if __name__ == "__main__":
    for days in (1e3, 1e6):
        compare(days)
