import numpy as np
import pandas as pd

from crowdhawkes.live.releases import Releases
from crowdhawkes.live.wording import about, what_changed
from crowdhawkes.web.markdown import escape
from tests.live import town


def releases_of(counts, words=(), word_days=()):
    weeks = town.MONDAY + 7 * np.arange(len(counts))
    surfaced = pd.DataFrame(words, columns=["day", "topic", "word", "count"])
    return Releases(town.draft().plan, weeks, counts, surfaced, list(word_days), weeks[-1] + 14)


def steady(weeks=32, rate=10):
    return np.full((weeks, 2, 4), rate)


def test_a_rise_is_put_in_a_sentence_for_its_own_neighbourhood():
    counts = steady()
    counts[-6:, 1, town.NOISE] = 25
    releases = releases_of(counts)
    assert what_changed(releases, 1, escape) == (
        r"Reports of **Noise** are **rising** in \<b\>East\<\/b\> \=1: "
        "about 25 a week in the latest 6 weeks, against 10 before."
    )
    assert (
        what_changed(releases, 0) == "Nothing is rising or falling in West End by more than chance."
    )


def test_a_stalled_feed_and_its_catching_up_are_not_trends():
    counts = steady()
    counts[-4:-1], counts[-1] = 0, 40
    releases = releases_of(counts)
    assert releases.complete.tolist() == [True] * 28 + [False] * 4
    assert releases.changes(None) == []
    assert releases.table(0)["rate"].dropna().eq(10).all()
    assert releases.lately(None)["rate"].tolist() == [40, 40]


def test_it_says_when_it_cannot_tell():
    assert "too early" in what_changed(releases_of(steady(5)), None)
    counts = steady(40)
    counts[-9:] = 0
    assert "Recent weeks are missing" in what_changed(releases_of(counts), None)


def test_keywords_are_recent_ranked_and_marked_when_new():
    words = [(1, 0, "old", 99), (2, 0, "lock", 40), (3, 0, "lock", 30), (3, 0, "battery", 90)]
    keywords = releases_of(steady(), words, [1, 2, 3]).keywords(0)
    assert (keywords.words, keywords.new) == (["battery", "lock"], ["battery"])


def test_small_rates_are_not_given_false_precision():
    assert about(0.3, -1, 1.4) == "under 1 a week (likely 0 to 1)"
    assert about(3.4, 1.9, 5.2) == "about 3 a week (likely 2 to 5)"
