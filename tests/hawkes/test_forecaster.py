"""One set of checks for every forecaster, and a second for those that keep no history."""

import copy
import io
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.baselines import Counts, KernelDensity
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.offline import OfflineHawkes
from crowdhawkes.hawkes.online import OnlineHawkes
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.hawkes.rules import make_hawkes
from crowdhawkes.periods import Gap
from crowdhawkes.space.grid import Grid
from tests.hawkes.towns import FIRST, NOTHING, TOWN, at, joined, scattered, square

DOMAIN = Domain(TOWN, 3, FIRST)
END = FIRST + 200
EVENTS = scattered(2_000, 200)

every = pytest.mark.parametrize(
    "kind", [OnlineHawkes, PaperHawkes, OfflineHawkes, Counts, KernelDensity]
)
online = pytest.mark.parametrize("kind", [OnlineHawkes, PaperHawkes])
resolutions = pytest.mark.parametrize("resolution", ["minute", "day", "month"])


def taught(kind, events=EVENTS, until=END, gaps=(), domain=DOMAIN):
    model = kind(domain)
    model.learn(events, until, gaps)
    return model


def tomorrow(model):
    return model.predict(model.day, model.day + 1)


def assert_same_state(model, other):
    for name, array in model.state().items():
        assert_array_equal(array, other.state()[name], err_msg=name)


@every
@resolutions
@pytest.mark.parametrize(
    ("events", "days"),
    [
        (NOTHING, 0),
        (NOTHING, 40),
        (scattered(20, 60), 60),
        (at(np.full(5_000, 3.0), 6.5, 6.5), 31),
        (scattered(50, 30), 14_610),
    ],
    ids=["new", "calm", "twenty", "tied", "forty_years"],
)
def test_every_cell_and_topic_stays_possible_and_finite(kind, resolution, events, days):
    model = taught(kind, events, FIRST + days, domain=replace(DOMAIN, resolution=resolution))
    expected = tomorrow(model)
    assert model.day == FIRST + days
    assert expected.shape == (3, TOWN.n_cells)
    assert expected.min() > 0
    assert expected.sum() < 5_000


@every
def test_the_busiest_cell_ranks_first(kind):
    assert tomorrow(taught(kind))[:2].argmax(axis=1).tolist() == [TOWN.numbers[6, 6]] * 2


@every
def test_reports_outside_the_area_or_still_to_come_change_nothing(kind):
    others = joined(at([5, 6], [0.5, -3], 0.5), at([200, 203], 9.5, 9.5))
    assert_array_equal(tomorrow(taught(kind, joined(EVENTS, others))), tomorrow(taught(kind)))


@every
def test_windows_add_up(kind):
    model, cuts = taught(kind), END + np.array([0, 0.3, 1, 4.51, 30])
    pieces = sum(map(model.predict, cuts[:-1], cuts[1:]))
    assert_allclose(pieces, model.predict(END, END + 30), rtol=1e-6)
    assert not model.predict(END + 1, END + 1).any()


@every
def test_an_outage_is_not_read_as_calm(kind):
    domain = Domain(Grid.time_only(), 1, FIRST)
    times = np.random.default_rng(0).uniform(0, 203, 2_030)
    events = Events.in_cells(FIRST + times, times * 0, times * 0, domain.grid)
    kept = events[(times < 110) | (times >= 200)]
    whole = tomorrow(taught(kind, events, END + 3, domain=domain))
    told = tomorrow(taught(kind, kept, END + 3, [Gap.from_days(FIRST + 110, END)], domain))
    untold = tomorrow(taught(kind, kept, END + 3, domain=domain))
    assert_allclose(told, whole, rtol=0.25)
    assert untold < told


@online
@resolutions
@given(cuts=st.lists(st.floats(0, 70), max_size=4), seed=st.integers(0, 9))
def test_chunks_and_order_make_no_difference(kind, resolution, cuts, seed):
    domain, random = replace(DOMAIN, resolution=resolution), np.random.default_rng(seed)
    events = joined(scattered(300, 70, seed), at(np.full(9, 20.5), np.linspace(6, 7, 9), 6.5))
    gaps = [Gap.from_days(FIRST + 30.5, FIRST + 34)]
    whole, chunked = kind(domain), kind(domain)
    curve, curves = whole.learn(events, FIRST + 70, gaps, watch=70), []
    edges = FIRST + np.array([0, *sorted(cuts), 70])
    for start, end in pairwise(edges):
        chunk = events.between(start, end)
        curves.append(chunked.learn(chunk[random.permutation(len(chunk))], int(end), gaps, 70))
    assert_same_state(whole, chunked)
    assert_allclose(np.vstack(curves), curve, rtol=1e-12)


@online
def test_the_state_does_not_grow_with_the_reports(kind):
    assert kind(DOMAIN).nbytes == taught(kind, scattered(50_000, 200)).nbytes


@online
@resolutions
@pytest.mark.parametrize("watch", [None, 70])
def test_the_curve_is_each_days_forecast(kind, resolution, watch):
    domain = replace(DOMAIN, resolution=resolution)
    curve = kind(domain).learn(EVENTS, END, watch=watch)
    assert curve.shape == (200, 3)
    for day in (0, 1, 45, 199):
        expected = tomorrow(taught(kind, until=FIRST + day, domain=domain))
        assert_allclose(curve[day], expected.sum(1) if watch is None else expected[:, watch], 1e-5)


@online
@resolutions
def test_shifts_add_up_to_the_day_and_causes_to_the_cell(kind, resolution):
    model = taught(kind, domain=replace(DOMAIN, resolution=resolution))
    window = END + 0.4, END + 9
    shifts = [model.predict(*window, shift) for shift in range(3)]
    assert_allclose(sum(shifts), model.predict(*window))
    assert_allclose(sum(model.predict(END, END + 1, shift) for shift in range(3)), tomorrow(model))
    for shift in (None, 2):
        causes = model.explain(*window, 70, shift)
        assert causes.min() >= 0
        assert_allclose(causes.sum(axis=1), model.predict(*window, shift)[:, 70], rtol=1e-5)


@online
def test_a_copy_and_a_stored_state_carry_on_alone_and_alike(kind):
    model, file = taught(kind, EVENTS.between(end=FIRST + 100.5), FIRST + 100), io.BytesIO()
    np.savez(file, **model.state())
    file.seek(0)
    for twin in (copy.deepcopy(model), kind.from_state(DOMAIN, np.load(file))):
        twin.learn(EVENTS.between(FIRST + 100.5), END)
        assert twin.domain is DOMAIN
        assert_same_state(twin, taught(kind))
    assert_same_state(model, taught(kind, EVENTS.between(end=FIRST + 100.5), FIRST + 100))


@online
def test_a_model_of_days_stores_nothing_finer_than_day_cell_and_topic(kind):
    inside, domain = EVENTS[EVENTS.cell >= 0], replace(DOMAIN, resolution="day")
    exact, blunt = (
        taught(kind, Events.in_cells(time, inside.topic, inside.cell, TOWN), END - 5, (), domain)
        for time in (inside.time, np.floor(inside.time))
    )
    assert_same_state(exact, blunt)


@online
def test_late_reports_count_for_less_the_older_they_are(kind):
    def after(days):
        model = taught(kind)
        assert model.learn(at(days, 9.5, 2.5), END).shape == (0, 3)
        return tomorrow(model)[0, TOWN.numbers[2, 9]]

    assert after([199.5]) > after([190]) > after([])


@online
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model: model.predict(END - 1, END), "must start on 2024-07-19"),
        (lambda model: model.predict(END + 2, END + 1), "end before"),
        (lambda model: model.predict(END, np.inf), "100 years"),
        (lambda model: model.predict(END, END + 1, 3), "Shifts"),
        (lambda model: model.explain(END, END + 1, -1), "no cell"),
        (lambda model: model.learn(NOTHING, END + 1, watch=999), "no cell"),
        (lambda model: model.learn(NOTHING, 10**9), "1,000 years"),
        (lambda model: model.learn(at(200, 5, 5, topic=3), END + 1), "Topics"),
        (lambda model: model.learn(at(np.nan, 5, 5), END + 1), "needs a time"),
        (lambda model: model.learn(at(200, 25, 25, grid=square(30)), END + 1), "no cell"),
        (lambda model: model.from_state(replace(DOMAIN, n_topics=2), model.state()), "another"),
    ],
)
def test_mistakes_are_refused_and_leave_the_model_as_it_was(kind, mistake, message):
    model = taught(kind)
    with pytest.raises(InputError, match=message):
        mistake(model)
    assert_same_state(model, taught(kind))


def test_rules_are_made_by_name():
    made = [type(make_hawkes(rule, DOMAIN)) for rule in ("online", "paper")]
    assert made == [OnlineHawkes, PaperHawkes]
