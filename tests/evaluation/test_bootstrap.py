import numpy as np
import pytest

from crowdhawkes.evaluation.bootstrap import BETTER, UNCLEAR, WORSE, Bootstrap


@pytest.mark.parametrize(("n_days", "spell", "rate"), [(180, 3, 3), (180, 1, 0.05), (12, 1, 3)])
def test_equal_models_are_seldom_told_apart_even_if_luck_comes_in_spells(n_days, spell, rate):
    rng = np.random.default_rng(0)
    ours, theirs = rng.poisson(rate, (2, n_days // spell, 1000)).repeat(spell, axis=1)
    verdicts = Bootstrap(n_days).difference(ours, theirs, np.ones_like(ours))["verdict"]
    assert (verdicts != UNCLEAR).mean() < 0.08


def test_pairing_finds_a_small_steady_lead_under_large_shared_swings():
    rng = np.random.default_rng(0)
    theirs = rng.poisson(rng.gamma(1, 50, (180, 2)))
    ours = theirs + rng.poisson(1, (180, 2)) * [1, -1]
    found = Bootstrap(180).difference(ours, theirs, np.ones((180, 2)))
    assert found["verdict"].tolist() == [BETTER, WORSE]
    np.testing.assert_allclose(found["value"], [1, -1], atol=0.2)


def test_intervals_cover_the_true_ratio_about_as_often_as_they_say():
    rng = np.random.default_rng(1)
    reports = rng.poisson(10, (180, 1000))
    found = Bootstrap(180).ratio(rng.binomial(reports, 0.2), reports)
    assert ((found["low"] < 0.2) & (found["high"] > 0.2)).mean() == pytest.approx(0.95, abs=0.025)


def test_too_few_days_give_no_verdict():
    ours = np.full((3, 1), 100.0)
    assert Bootstrap(3).difference(ours, 0 * ours, ours)["verdict"].item() == UNCLEAR
