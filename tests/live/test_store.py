import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.live import checkout, privacy
from crowdhawkes.live.database import transaction
from crowdhawkes.live.publisher import WORD_COUNTERS
from crowdhawkes.live.source import LiveSource
from crowdhawkes.live.store import StaleCheckout, Store
from crowdhawkes.topics.words import load_table
from tests.live import town
from tests.live.town import BIKES, MONDAY, NEXT_QUARTER, NOISE, message


def residents(store):
    return store.status().reports["resident"]


def stored(store, kind, *key):
    with transaction(store.file) as database:
        return database.get(kind, *key)


def test_a_retry_counts_once_even_days_later(store):
    sent = message(store)
    assert store.receive([sent, sent]) == [None, None]
    store.today.day += 6
    assert store.receive([sent]) == [None]
    assert residents(store) == 1


@given(st.lists(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), max_size=9), max_size=4))
def test_the_cap_holds_for_each_cell_and_topic_however_reports_are_batched(
    tmp_path_factory, batches
):
    store = town.create(tmp_path_factory.mktemp("home"))
    for batch in batches:
        assert not any(store.receive([message(store, *report) for report in batch]))
    sent = [report for batch in batches for report in batch]
    assert residents(store) == sum(min(3, sent.count(report)) for report in set(sent))


def test_one_more_report_moves_the_counters_no_further_than_epsilon_assumes(tmp_path, noiseless):
    def counters(home, words_sent):
        store = town.create(home)
        store.receive([message(store, words=words) for words in words_sent])
        words = stored(store, WORD_COUNTERS, "resident")["counts"]
        store.today.day += 7
        return store.releases().counts, words

    at_the_cap = [town.draft().checkout.topics[BIKES].words[at : at + 3] for at in (0, 3, 6)]
    counts, words = counters(tmp_path / "a", at_the_cap)
    more_counts, more_words = counters(tmp_path / "b", [("bike", "lock", "rack"), *at_the_cap])
    assert np.abs(more_counts - counts).sum() <= 1
    assert np.abs(more_words - words).sum() == privacy.MAX_WORDS


@pytest.mark.parametrize(
    "fault",
    [{"cell": 10**12}, {"topic": 4}, {"words": ["maria"]}, {"words": ["bike", "bike"]},
     {"topic": town.OTHER, "words": ["bike"]}, {"checkout": "0" * 12}],
)  # fmt: skip
def test_a_message_that_does_not_fit_its_checkout_changes_no_byte(store, fault):
    bad, before = message(store, **fault), store.file.read_bytes()
    assert store.receive([bad])[0] is not None
    assert store.file.read_bytes() == before


def test_a_checkout_stays_valid_for_one_more_release(store):
    old = [message(store, words=["bike"]) for _ in range(2)]
    store.today.day = NEXT_QUARTER
    assert store.checkout().id != old[0].checkout
    assert store.receive(old[:1]) == [None]
    store.today.day += 91
    assert isinstance(store.receive(old[1:])[0], StaleCheckout)


def test_counters_do_not_show_the_order_of_arrival(tmp_path):
    def arrays(home, order):
        store = town.create(home)
        for report in [(5, BIKES, ["bike"]), (2, NOISE, ["loud"]), (9, BIKES, ["lock"])][::order]:
            store.receive([message(store, *report)])
        with transaction(store.file) as database:
            return sorted(database.execute("SELECT * FROM arrays"))

    assert arrays(tmp_path / "a", 1) == arrays(tmp_path / "b", -1)


def test_counters_and_ids_leave_no_trace_in_the_folder_once_they_are_done_with(store):
    sent = [message(store, cell, NOISE) for cell in (17, 33, 58, 71)]
    store.receive(sent)
    keys = np.array([each.cell * 4 + NOISE for each in sent], np.int32).tobytes()
    with transaction(store.file) as database:
        digests = [digest for (digest,) in database.execute("SELECT digest FROM ids")]
    assert all(trace in store.file.read_bytes() for trace in (keys, *digests))
    assert sent[0].id.encode() not in store.file.read_bytes()

    store.today.day += 1
    store.settle()
    assert keys not in store.file.read_bytes()
    store.today.day += 13
    store.settle()
    assert not any(digest in store.file.read_bytes() for digest in digests)
    assert list(store.file.parent.iterdir()) == [store.file]


def test_every_week_is_released_on_monday_with_its_zeros(store, noiseless):
    store.receive([message(store, store.plan.map.grid.locate(*town.EAST).item(), NOISE)])
    store.today.day += 6
    assert len(store.releases().weeks) == 0
    store.today.day += 15
    releases = store.releases()
    assert releases.weeks.tolist() == [MONDAY, MONDAY + 7, MONDAY + 14]
    assert releases.counts.shape == (3, 2, 4)
    assert np.argwhere(releases.counts).tolist() == [[0, 1, NOISE]]


def test_a_release_is_never_drawn_twice_even_if_the_clock_goes_back(store):
    store.today.day += 28
    first = store.releases().counts
    store.today.day = MONDAY
    store.receive([message(store)])
    store.today.day += 28
    assert np.array_equal(Store.open(store.file.parent, store.today).releases().counts, first)
    assert first.any()


def test_a_draw_that_a_crash_interrupts_was_never_visible(store, tmp_path, monkeypatch, noiseless):
    store.receive([message(store)])
    store.today.day += 14
    crashed = tmp_path.with_name(f"{tmp_path.name}-crashed")

    def crash_at_the_second_week(counts):
        if not counts.any():
            shutil.copytree(tmp_path, crashed)  # The files as a power cut would leave them.
        return counts + 100

    with monkeypatch.context() as patch:
        patch.setattr(privacy, "noisy_counts", crash_at_the_second_week)
        store.settle()
    assert Store.open(crashed, town.Clock()).releases().counts.size == 0
    assert Store.open(crashed, store.today).releases().counts.sum() == 1


def test_words_surface_each_quarter_if_enough_reports_share_them(store, noiseless):
    store.receive([message(store, cell, words=["lock"]) for cell in range(40)])
    store.receive([message(store, words=["rack"]) for _ in range(5)])
    store.today.day = NEXT_QUARTER - 1
    assert store.releases().keywords(BIKES).are_seeds
    store.today.day += 1
    keywords = store.releases().keywords(BIKES)
    assert (keywords.words, keywords.are_seeds) == (["lock"], False)


def test_each_day_is_scored_before_it_is_learned(store):
    for cell in (7, 7, 7, 90):
        store.receive([message(store, cell)])
        store.today.day += 1
    (row,) = store.running_pai().itertuples()
    assert (row.origin, row.topic, row.days, row.reports, row.hits) == (
        "resident",
        "Bikes",
        3,
        3,
        2,
    )
    assert row.pai > 30


def test_a_reset_forgets_a_spam_campaign_before_it_is_released(store, noiseless):
    for _ in range(2):
        store.today.day += 1
        store.receive([message(store, cell, words=["bike"]) for cell in range(30)])
    store.reset("resident")
    store.today.day = NEXT_QUARTER
    assert residents(store) == store.releases().counts.sum() == len(store.releases().words) == 0
    assert LiveSource(store).forecast(NEXT_QUARTER).expected.sum() == 0


def test_reporting_carries_on_when_the_word_vectors_are_gone(store, monkeypatch):
    monkeypatch.setattr(checkout, "load_table", lambda _: load_table("gone.bin"))
    store.today.day = NEXT_QUARTER
    assert store.receive([message(store, words=["bike"])]) == [None]
    assert store.releases().word_days == [NEXT_QUARTER]
