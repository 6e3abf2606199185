from itertools import permutations
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.evaluation.measures import pai, score_day, totals
from crowdhawkes.space.grid import OUTSIDE


def score(expected, cells, coverage):
    cells = np.array(cells, int)
    return score_day(np.array([expected], float), np.zeros_like(cells), cells, coverage)


def test_a_hand_worked_day():
    # Cells 0 and 1 of ten are flagged. Of seven reports, two are in cell 0 and one is outside.
    day = score([4, 3, 2, *[1] * 7], [0, 0, 2, 2, 2, 9, OUTSIDE], coverage=0.2)
    rows = pd.DataFrame({**vars(day), "curve": 0, "topic": "Theft", "flagged": 2})
    measures = totals(rows, day.area).loc["Theft"]
    assert measures["hit_rate"] == pytest.approx(2 / 7)
    assert measures["pai"] == pytest.approx(2 / 7 / 0.2)
    assert measures["pei"] == pytest.approx(2 / 5)
    assert measures["precision"] == pytest.approx(1 / 2)
    assert measures["log_likelihood"] == pytest.approx(log(4**2 / 2) + log(2**3 / 6) - 16)


def test_the_area_is_that_of_whole_cells():
    assert score([3, 2, 1], [0], coverage=0.01).area == pytest.approx(1 / 3)


def test_topics_are_scored_on_their_own_maps_and_reports():
    expected = np.array([[2.0, 1.0], [1.0, 2.0], [1.0, 2.0]])
    day = score_day(expected, np.array([0, 1, 1, 1]), np.array([0, 0, 1, 1]), 0.5)
    assert day.hits.tolist() == [1, 2, 0]
    np.testing.assert_allclose(pai(day.hits, day.reports, day.area), [2, 4 / 3, np.nan])


@given(
    st.lists(st.integers(0, 2), min_size=5, max_size=5),
    st.lists(st.integers(0, 4), max_size=8),
    st.integers(1, 4),
)
def test_ties_score_the_mean_over_every_way_of_breaking_them(expected, cells, flags):
    tops = [sorted(order, key=lambda c: -expected[c])[:flags] for order in permutations(range(5))]
    day = score(expected, cells, flags / 5)
    assert day.hits[0] == pytest.approx(np.mean([np.isin(cells, top).sum() for top in tops]))
    assert day.struck[0] == pytest.approx(np.mean([np.isin(top, cells).sum() for top in tops]))
    assert np.isfinite(day.log_likelihood[0])


def test_random_scores_give_a_pai_near_one_and_equal_scores_exactly_one():
    rng = np.random.default_rng(0)
    days = [score(rng.random(200), rng.geometric(0.1, 50) % 200, 0.05) for _ in range(1000)]
    assert pai(sum(day.hits for day in days), 50_000, 0.05) == pytest.approx(1, abs=0.08)
    assert pai(score(np.ones(200), [0, 0, 1], 0.05).hits, 3, 0.05) == pytest.approx(1)
