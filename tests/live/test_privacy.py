import numpy as np
import pytest

from crowdhawkes.live import privacy


def test_opendp_puts_one_report_at_epsilon_two_for_counts_and_words_together():
    assert privacy.epsilon() == 2
    assert privacy.epsilon(reports=5) == 10


def test_epsilon_follows_the_noise_that_is_really_added(monkeypatch):
    monkeypatch.setattr(privacy, "WORD_SCALE", 1.0)
    assert privacy.epsilon() == 4
    assert privacy.noisy_words(np.zeros(5_000, int)).var() < 3


@pytest.mark.parametrize(("draw", "variance"), [("noisy_counts", 1.84), ("noisy_words", 17.8)])
def test_noise_is_unbiased_and_unclamped(draw, variance):
    noisy = getattr(privacy, draw)(np.ones((100, 200), int))
    assert noisy.shape == (100, 200)
    assert noisy.min() < 0
    assert noisy.mean() == pytest.approx(1, abs=0.2)
    assert noisy.var() == pytest.approx(variance, rel=0.12)


def test_a_word_needs_about_thirty_reports_to_surface():
    assert 25 <= privacy.word_threshold(4_000) <= 35
