import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.topics.keywords import WordCounts, rising, top_words
from crowdhawkes.topics.tokens import Bags
from crowdhawkes.topics.words import builtin_table


@pytest.fixture(scope="module")
def long_run():
    """Enough one-word reports to need running totals."""
    generator, count = np.random.default_rng(0), 1_200_000
    words, labels = (generator.integers(top, size=count, dtype=np.int32) for top in (7, 3))
    bags = Bags(words, np.arange(count + 1))
    return WordCounts(bags, labels, 3, builtin_table()), labels * 7 + words


@given(ends=st.lists(st.integers(0, 1_200_000), min_size=2, max_size=2))
def test_counts_between_any_two_reports_are_plain_counts(long_run, ends):
    (counts, cells), (first, end) = long_run, sorted(ends)
    assert (counts.between(first, end).ravel() == np.bincount(cells[first:end], minlength=21)).all()


def test_distinctiveness_passes_over_a_word_that_every_topic_uses():
    counts = np.array([[50, 30, 0], [50, 0, 30], [0, 0, 0]])
    assert [w.tolist() for w in top_words(counts, 1, "frequency")] == [[0], [0], []]
    assert [w.tolist() for w in top_words(counts, 1, "distinctiveness")] == [[1], [2], []]


def test_noise_is_seldom_called_rising_and_a_new_word_is():
    generator, rates = np.random.default_rng(0), 300 / np.arange(1, 2001)
    words = np.array([f"w{at}" for at in range(2000)], dtype=object)
    runs = [generator.poisson([[rates], [8 * rates]]) for _ in range(100)]
    assert sum(len(rising(recent, earlier, words)) > 0 for recent, earlier in runs) <= 5
    recent, earlier = runs[0]
    recent[0, -1], earlier[0, -1] = 8, 0
    assert rising(recent, earlier, words)["word"].tolist() == ["w1999"]


def test_more_reports_of_the_same_kind_raise_no_word():
    earlier = np.array([[100, 50, 20]])
    assert rising(10 * earlier, earlier, np.array([*"abc"], dtype=object)).empty
