import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

from crowdhawkes.errors import InputError
from crowdhawkes.hawkes.boxes import SIDE, SPOTS, FineLattice, place_boxes
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.online import OnlineHawkes
from tests.hawkes.towns import FIRST, TOWN, at, joined, scattered

DOMAIN = Domain(TOWN, 3, FIRST, unshared=(2,))
SPOT_X = (TOWN.columns[:, None] + (np.arange(SPOTS) % SIDE + 0.5) / SIDE).ravel()
SPOT_Y = (TOWN.rows[:, None] + (np.arange(SPOTS) // SIDE + 0.5) / SIDE).ravel()


def refined(events, topics=None, days=100):
    model, fine = OnlineHawkes(DOMAIN), FineLattice(DOMAIN)
    model.learn(events, FIRST + days)
    fine.learn(events, FIRST + days)
    expected = model.predict(model.day, model.day + 1)
    return expected, fine.refine(expected, topics)


@pytest.mark.parametrize("days", [100, 200_000])
def test_refining_keeps_each_cells_total(days):
    expected, fine = refined(scattered(500, days), days=days)
    assert_allclose(fine.sum(axis=1), expected.sum(axis=0))
    assert_allclose(refined(scattered(500, days), [1], days)[1].sum(axis=1), expected[1])


def test_one_box_covers_a_hotspot_that_grid_lines_cut_in_four():
    x, y = np.random.default_rng(0).uniform(5.7, 6.3, (2, 400))
    expected, fine = refined(joined(at(np.arange(400) / 4, x, y), scattered(50, 100)), [0])
    boxes = place_boxes(TOWN, fine, 1)
    assert (boxes.locate(x, y) == 0).all()
    assert boxes.expected[0] > 2.5 * expected[0].max()


def test_unshared_topics_and_reports_still_to_come_do_not_move_the_boxes():
    events = scattered(500, 200)
    more = joined(events, at(np.arange(100), 6.1, 6.1, topic=2))
    assert_allclose(refined(more, [0])[1], refined(events.between(end=FIRST + 100), [0])[1], 1e-5)


@given(seed=st.integers(0, 999), n=st.integers(0, 150), beat=st.booleans(), strike=st.booleans())
def test_boxes_keep_to_the_rules_and_hold_no_less_than_cells(seed, n, beat, strike):
    random = np.random.default_rng(seed)
    fine = random.gamma(0.2, size=(TOWN.n_cells, SPOTS))
    cells = np.flatnonzero(TOWN.columns < 7) if beat else None
    struck = place_boxes(TOWN, fine, 3 * strike)
    boxes = place_boxes(TOWN, fine, n, cells, (struck.x, struck.y) if strike else None)

    holder = boxes.locate(SPOT_X, SPOT_Y)
    held, is_open = holder >= 0, (struck.locate(SPOT_X, SPOT_Y) < 0) & (not beat or SPOT_X < 7)
    assert len(boxes) <= n
    assert np.bincount(holder[held]).tolist() == [SPOTS] * len(boxes)  # Apart, and in the area.
    assert is_open[held].all()
    assert_allclose(np.bincount(holder[held], fine.ravel()[held]), boxes.expected)
    assert (np.diff(boxes.expected) <= 1e-9).all()
    open_cells = fine[is_open.reshape(-1, SPOTS).all(axis=1)].sum(axis=1)
    assert boxes.expected.sum() >= np.sort(open_cells)[::-1][:n].sum() - 1e-9


@given(seed=st.integers(0, 999))
def test_each_box_is_the_best_that_is_left(seed):
    fine = np.random.default_rng(seed).gamma(0.05, size=(TOWN.n_cells, SPOTS))
    left = np.full((12 * SIDE, 12 * SIDE), -np.inf)
    left[(SPOT_Y * SIDE).astype(int), (SPOT_X * SIDE).astype(int)] = fine.ravel()
    boxes = place_boxes(TOWN, fine, 6)
    corners = np.rint([boxes.x * SIDE, boxes.y * SIDE]).astype(int)
    for x, y, expected in zip(*corners, boxes.expected, strict=True):
        best = sliding_window_view(left, (SIDE, SIDE)).sum(axis=(2, 3)).max()
        assert expected == pytest.approx(best)
        left[y : y + SIDE, x : x + SIDE] = -np.inf


def test_a_position_off_the_grid_is_in_no_box():
    boxes = place_boxes(TOWN, np.ones((TOWN.n_cells, SPOTS)), 5)
    assert len(boxes) == 5
    assert boxes.locate(np.array([np.nan, -1]), np.array([1.0, 1])).tolist() == [-1, -1]


def test_a_forecast_for_another_grid_is_refused():
    with pytest.raises(InputError, match="another grid"):
        FineLattice(DOMAIN).refine(np.ones((3, 5)))
    with pytest.raises(InputError, match="this grid"):
        place_boxes(TOWN, np.ones((5, SPOTS)), 1)
