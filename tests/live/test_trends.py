import numpy as np
import pytest

from crowdhawkes.live.privacy import COUNT_VARIANCE
from crowdhawkes.live.trends import find_changes, smooth
from tests.live.simulated import announced, released

TOPICS = 11


def test_a_rise_from_two_to_six_is_announced_within_six_weeks():
    assert announced(runs=400, topics=1, later=6).first_topic >= 0.8


def test_it_is_still_announced_among_a_page_of_topics():
    assert announced(runs=1_500, topics=TOPICS, later=6).first_topic >= 0.8


@pytest.mark.parametrize("dispersion", [1, 3])
def test_a_flat_rate_is_rarely_announced_even_if_bursty(dispersion):
    flat = announced(runs=500, topics=TOPICS, later=2, dispersion=dispersion)
    assert flat.first_topic < 0.02
    assert flat.any_topic < 0.1
    assert announced(runs=500, topics=1, later=2, dispersion=dispersion).first_topic < 0.05


def test_noise_alone_is_rarely_announced():
    assert announced(runs=400, topics=TOPICS, rate=0, later=0).any_topic < 0.05


def test_a_fall_is_told_from_a_rise_and_the_clearest_comes_first():
    counts = np.full((32, 3), 20.0)
    counts[-6:] = [20, 35, 1]
    fall, rise = find_changes(counts, COUNT_VARIANCE)
    assert (fall.series, fall.rising, fall.before, fall.recent) == (2, False, 20, 1)
    assert (rise.series, rise.rising) == (1, True)


def test_nothing_is_announced_without_a_baseline():
    assert find_changes(np.repeat([[0.0], [90.0]], 6, axis=0), COUNT_VARIANCE) == []


def test_the_band_holds_a_drifting_rate_about_nine_times_in_ten():
    weeks = np.arange(104)
    rate = np.tile(5 + 2 * np.sin(weeks / 8)[:, None], 60)
    curves = smooth(weeks, released(rate, np.random.default_rng(0)), COUNT_VARIANCE)
    assert 0.82 < np.mean((curves.low <= rate) & (rate <= curves.high)) < 0.96


def test_one_week_gives_a_band_that_starts_at_zero():
    curves = smooth(np.array([7]), np.array([[-3.0, 4.0]]), COUNT_VARIANCE)
    assert curves.rate.tolist() == [[0, 4]]
    assert curves.low[0, 0] == 0 < curves.high[0, 0]
