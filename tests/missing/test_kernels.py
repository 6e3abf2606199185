"""Each fast kernel against a slow, obvious version of it."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate

from crowdhawkes.missing import families
from crowdhawkes.missing.bounded import NewtonStep
from crowdhawkes.missing.excitation import InSpace, InTime
from crowdhawkes.missing.gaussian import factorise, solve_lower, solve_upper, times_upper
from crowdhawkes.missing.process import BACKGROUND, EVENT, MISSING, Process, piece_at
from crowdhawkes.missing.region import contains, region_of_mask, region_of_polygon
from crowdhawkes.missing.validation import REGION

seeds = st.integers(0, 999).map(np.random.default_rng)


def random_events(rng, count):
    events = np.zeros(count, EVENT)
    events["time"] = np.sort(rng.uniform(0, 20, count))
    events["x"], events["y"] = rng.uniform(0, 3, (2, count))
    return events


def every_pair(events, decay, precision=None):
    delay = events["time"][:, None] - events["time"]
    kernel = decay * np.exp(-decay * np.abs(delay)) * (delay > 0)
    if precision is None:
        return kernel
    squares = sum((events[axis][:, None] - events[axis]) ** 2 for axis in "xy")
    return kernel * precision / (2 * np.pi) * np.exp(-precision * squares / 2)


@given(seeds, st.integers(1, 150), st.floats(0.05, 20), st.floats(0.5, 500))
def test_excitation_and_its_derivatives_match_a_sum_over_all_pairs(rng, count, decay, precision):
    events, nudge = random_events(rng, count), np.exp(1e-6)
    for fast, kernel in (
        (InTime(events, decay), [decay]),
        (
            InSpace(events, decay, precision, 0),
            [decay, precision],
        ),
    ):
        slow = every_pair(events, *kernel).sum(axis=1)
        nudged = [np.where(row, nudge, 1) * kernel for row in np.eye(len(kernel))]
        slopes = [(every_pair(events, *k).sum(axis=1) - slow) * 1e6 for k in nudged]
        np.testing.assert_allclose(fast.sums, [slow, *slopes], 1e-3, 5e-3 * np.prod(kernel))


@pytest.mark.parametrize("kernel", [[0.3], [0.3, 1.0]])
def test_parents_are_drawn_in_proportion_to_their_kernel(kernel):
    rng = np.random.default_rng(0)
    events = random_events(rng, 25)
    excitation = InTime(events, *kernel) if len(kernel) == 1 else InSpace(events, *kernel, 0)
    weights = np.c_[every_pair(events, *kernel), np.full(25, 0.05)]  # The last is the background.
    chances, tally = weights / weights.sum(axis=1, keepdims=True), np.zeros((25, 26))
    for _ in range(4000):
        excitation.draw_parents(1 - chances[:, BACKGROUND], rng)
        tally[np.arange(25), events["parent"]] += 1 / 4000
    np.testing.assert_allclose(tally, chances, atol=0.03)


@given(seeds, st.integers(1, 12))
def test_the_envelope_solvers_match_dense_algebra(rng, size):
    first = rng.integers(0, np.arange(size) + 1)
    lower = np.tril(rng.normal(0, 0.3, (size, size)), -1) * (np.arange(size) >= first[:, None])
    lower += np.eye(size) * 1.5
    factor, vector = lower @ lower.T, rng.normal(size=size)
    assert factorise(factor, first) == pytest.approx(size * np.log(1.5))
    np.testing.assert_allclose(lower @ solve_lower(factor, first, vector), vector)
    np.testing.assert_allclose(lower.T @ solve_upper(factor, first, vector), vector)
    np.testing.assert_allclose(times_upper(factor, first, vector), lower.T @ vector)


@pytest.mark.parametrize("gradient", [0.5, -80, 80, 150])
def test_a_bounded_step_has_the_density_that_it_reports(gradient):
    step = NewtonStep(
        np.array([gradient], float), np.array([[4.0]]), *np.array([[-0.2], [1.0]]), 0.7
    )
    rng, grid = np.random.default_rng(0), np.linspace(-0.2, 1, 2001)
    density = np.exp([step.log_density(np.array([value])) for value in grid])
    assert integrate.simpson(density, x=grid) == pytest.approx(1, abs=1e-3)
    draws = np.array([step.draw(rng)[0] for _ in range(1500)])
    mean = integrate.simpson(grid * density, x=grid)
    assert abs(draws.mean() - mean) < 4 * draws.std() / 1500**0.5


@given(seeds, st.floats(0.05, 3))
def test_a_region_holds_just_what_its_polygon_does(rng, side):
    region, points = region_of_polygon(REGION, side), rng.uniform(-0.3, 2.3, (100, 2))
    assert region.area.sum() == pytest.approx(REGION.area)
    assert [contains(region, *p) for p in points] == list(shapely.contains_xy(REGION, points))


@given(st.lists(st.integers(0, 99), min_size=2, unique=True), st.floats(-5, 105))
def test_a_time_is_found_in_its_piece(cuts, time):
    cuts = np.sort(cuts).astype(float)
    assert piece_at(cuts, time) == np.clip(
        np.searchsorted(cuts, time, "right") - 1, 0, len(cuts) - 2
    )


@pytest.mark.parametrize("recorded", [0, 0.3])
def test_families_with_no_known_member_are_as_common_as_the_equation_says(recorded):
    cuts, rates = np.array([0.0, 3, 6, 9]), np.full(3, 3000.0)
    process = Process(cuts, rates, np.array([recorded, 0, 1.0]), np.ones(1), 0.8, 0.7, 0.0)
    anywhere, rng = region_of_mask(np.ones((1, 1), bool), 1), np.random.default_rng(0)
    events = families.add_families(np.zeros(0, EVENT), process, anywhere, rng)
    founders = events["time"][(events["parent"] == BACKGROUND) & (events["source"] == MISSING)]
    expected = rates * (np.diff(cuts) - families.anchored_time(process, 0.8))
    assert np.all(np.abs(np.histogram(founders, cuts)[0] - expected) < 4 * np.sqrt(expected + 1))
