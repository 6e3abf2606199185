from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from crowdhawkes.evaluation.baselines import Counts, KernelDensity
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.offline import OfflineHawkes
from crowdhawkes.periods import Gap
from crowdhawkes.space.grid import Grid

SIDE = 30
GRID = Grid(np.arange(SIDE + 1.0), np.arange(SIDE + 1.0), np.ones((SIDE, SIDE), bool), 150)
DOMAIN = Domain(GRID, 2, 0)

every_baseline = pytest.mark.parametrize("baseline", [OfflineHawkes, Counts, KernelDensity])


def events_at(time, x, y):
    x, y = np.broadcast_to(x, len(time)) * 1.0, np.broadcast_to(y, len(time)) * 1.0
    return Events(np.asarray(time, float), np.zeros(len(x), np.int32), GRID.cell_at(x, y), x, y)


def scattered(count, days, spread=3, seed=0):
    rng = np.random.default_rng(seed)
    return events_at(np.sort(rng.uniform(0, days, count)), *rng.normal(15, spread, (2, count)))


def taught(baseline, events, until, gaps=(), domain=DOMAIN):
    model = baseline(domain)
    model.learn(events, until, gaps)
    return model


def tomorrow(model):
    return model.predict(model.day, model.day + 1)


@every_baseline
@given(cut=st.integers(0, 60), seed=st.integers(0, 100))
def test_chunks_order_and_times_of_day_make_no_difference(baseline, cut, seed):
    events = scattered(100, 60, spread=8)
    shuffled = replace(events, time=np.floor(events.time))[
        np.random.default_rng(seed).permutation(100)
    ]
    model = taught(baseline, shuffled[:50], cut)  # Some of these are early, and of the rest late.
    model.learn(shuffled[50:], 60)
    np.testing.assert_allclose(tomorrow(model), tomorrow(taught(baseline, events, 60)), 1e-6)


@every_baseline
@pytest.mark.parametrize(("count", "until"), [(0, 0), (0, 9), (1, 1), (300, 100)])
def test_no_cell_or_topic_is_ever_impossible(baseline, count, until):
    expected = tomorrow(taught(baseline, scattered(count, until), until))
    assert expected.shape == (2, SIDE**2)
    assert ((expected > 1e-9) & (expected < 10)).all()


@every_baseline
def test_a_gap_is_not_read_as_calm(baseline):
    events = scattered(4000, 400).between(end=250)
    model = taught(baseline, events, 400, [Gap.from_days(250, 400)])
    assert tomorrow(model)[0].sum() == pytest.approx(10, rel=0.1)
    assert tomorrow(taught(baseline, events, 400))[0].sum() < 7


@every_baseline
def test_reports_between_refits_move_the_map_and_windows_add_up(baseline):
    model = taught(baseline, scattered(500, 200), 200)
    before = tomorrow(model)[0, 0]
    model.learn(events_at([200.5] * 5, 0.5, 0.5), 201)
    assert tomorrow(model)[0, 0] > before
    parts = model.predict(201, 203.5) + model.predict(203.5, 208)
    np.testing.assert_allclose(parts, model.predict(201, 208))


@every_baseline
def test_monthly_reports_are_forecast_by_the_month(baseline):
    firsts = np.arange(25).astype("datetime64[M]").astype("datetime64[D]").astype(int)
    events = events_at(firsts[:-1].repeat(60), 5.5, 5.5)
    model = taught(baseline, events, firsts[-1], domain=replace(DOMAIN, resolution="month"))
    assert model.predict(firsts[-1], firsts[-1] + 31)[0].sum() == pytest.approx(60, rel=0.05)


def test_counts_forget_quickly_where_hotspots_move_and_slowly_where_they_stay():
    rng, days = np.random.default_rng(0), np.arange(0, 730, 0.5)
    moving = events_at(days, days // 60 * 2 + rng.random(1460), rng.uniform(0, 8, 1460))
    memories = []
    for events in (moving, scattered(1460, 730)):
        tomorrow(model := taught(Counts, events, 730))
        memories.append(np.log(0.5) / np.log(model.retention[0]))
    assert memories[0] < 60 < memories[1]


def test_the_bandwidth_is_wide_for_a_smooth_cloud_and_narrow_for_addresses():
    rng = np.random.default_rng(0)
    addresses = rng.integers(10, 20, (2, 30))[:, rng.zipf(1.3, 300) % 30] + 0.5
    widths = []
    for events in (scattered(300, 300), events_at(np.arange(300), *addresses)):
        tomorrow(model := taught(KernelDensity, events, 300))
        widths.append(model.bandwidth[0])
    assert widths[0] >= 1
    assert widths[1] <= 0.25


def test_kernel_density_is_each_cells_share_of_a_gaussian():
    class OneWidth(KernelDensity):
        bandwidths = (1,)

    model = taught(OneWidth, events_at(np.arange(50), 10.2, 20.9), 50)
    edges = np.arange(SIDE + 1)
    mass = np.outer(np.diff(norm.cdf(edges, 20.9)), np.diff(norm.cdf(edges, 10.2)))
    np.testing.assert_allclose(tomorrow(model)[0], mass.ravel(), rtol=0.05, atol=1e-3)
