from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.live import agency
from crowdhawkes.live.agency import Added, add_file, add_records, cursor_of, first_open_day
from crowdhawkes.live.database import transaction
from crowdhawkes.live.source import LiveSource
from tests.live import town
from tests.live.town import MONDAY, records


def total(store):
    return store.status().reports["agency"]


def test_the_same_file_twice_changes_no_byte(store):
    file = records(MONDAY - np.array([9.5, 9.5, 3.2, 0.1, -0.4]))
    assert add_file(store, file) == Added(5)
    before = store.file.read_bytes()
    assert add_file(store, file) == Added(repeated=5)
    assert store.file.read_bytes() == before


@given(st.lists(st.integers(1, 30), min_size=1, max_size=4))
def test_growing_exports_add_each_row_once(tmp_path_factory, lengths):
    store = town.create(tmp_path_factory.mktemp("home"))
    days = MONDAY - 8 + np.arange(30) // 4
    for length in lengths:
        add_file(store, records(days[:length]))
    assert total(store) == max(lengths)


def test_an_older_file_and_another_feed_are_added(store):
    add_file(store, records([MONDAY - 2] * 3))
    assert add_file(store, records([MONDAY - 40] * 2)) == Added(2)
    assert add_file(store, records([MONDAY - 2] * 3), feed="parks") == Added(3)


@pytest.mark.parametrize("per_day", [3, 100])
def test_other_records_for_the_same_days_are_not_taken_for_repeats(store, per_day):
    first, second = (
        records(np.sort(np.random.default_rng(seed).uniform(MONDAY - 60, MONDAY, 60 * per_day)))
        for seed in (0, 1)
    )
    add_file(store, first)
    with pytest.raises(InputError, match="their own feed name"):
        add_file(store, second)
    assert add_file(store, second, feed="transit") == Added(60 * per_day)
    withdrawn = first.take(np.arange(len(first)) % 100 > 0)
    assert add_file(store, withdrawn) == Added(repeated=len(withdrawn))


def test_a_late_row_without_an_id_is_reported_and_not_guessed(store):
    add_file(store, records(MONDAY - np.array([5, 5, 1])))
    added = add_file(store, records(MONDAY - np.array([5, 5, 5, 1])))
    assert added == Added(repeated=3, too_late=1)
    assert "3 already added; 1 too late" in added.sentence()


def test_rows_off_the_map_or_in_the_future_are_counted(store):
    file = records([MONDAY - 1, MONDAY, MONDAY + 1], [(0, 0), town.WEST, town.WEST])
    assert add_file(store, file) == Added(1, outside=1, future=1)


def test_reports_without_days_or_places_are_refused(store):
    file = records([MONDAY - 2])
    with pytest.raises(InputError, match="only a month"):
        add_file(store, replace(file, resolution="month"))
    with pytest.raises(InputError, match="need coordinates"):
        add_file(store, replace(file, table=file.table.drop(columns=["lon", "lat"])))


def test_a_late_report_counts_once_in_the_next_release_and_an_ancient_one_in_none(store, noiseless):
    store.today.day += 8
    add_file(store, records([MONDAY - 200, MONDAY + 1]))
    store.today.day += 14
    assert store.releases().counts.sum(axis=(1, 2)).tolist() == [0, 1, 0]
    assert total(store) == 2


def test_records_are_told_apart_by_id_within_the_window(store):
    assert add_records(store, records([MONDAY - 3] * 3), "city", ["a", "b", "a"], "1") == Added(
        2, 1
    )
    later = records(MONDAY - np.array([40, 20, 3]))
    assert add_records(store, later, "city", ["c", "d", "b"]) == Added(1, 1, too_late=1)
    assert (cursor_of(store, "city"), first_open_day(store, "city")) == ("1", MONDAY - 33)


def test_reports_ids_and_cursor_are_stored_together_or_not_at_all(store, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(agency, "teach", lambda *_: 1 / 0)
        add_records(store, records([MONDAY - 1]), "city", ["a"], "1")
    assert cursor_of(store, "city") is None
    assert add_records(store, records([MONDAY - 1]), "city", ["a"], "1") == Added(1)


def test_an_idle_feed_loses_its_ids_and_still_repeats_nothing(store):
    add_records(store, records([MONDAY - 1]), "city", ["a"], window=3)
    store.today.day += 5
    store.settle()
    with transaction(store.file) as database:
        assert not database.execute("SELECT * FROM ids").fetchall()
    assert add_records(store, records([MONDAY - 1, MONDAY]), "city", ["a", "b"]).added == 1


def test_a_new_feed_starts_where_the_files_ended(store):
    add_file(store, records([MONDAY - 5]))
    assert add_records(store, records([MONDAY - 5, MONDAY - 4]), "city", ["a", "b"]).added == 1


def test_a_month_between_two_files_is_not_read_as_calm(store):
    add_file(store, records(np.repeat(MONDAY - np.arange(90, 30, -1), 10)))
    add_file(store, records([MONDAY - 1] * 10))
    assert LiveSource(store).forecast(MONDAY, 7).expected.sum() == pytest.approx(70, rel=0.25)


def test_records_added_again_after_a_reset_are_not_published_again(store, noiseless):
    file = records([MONDAY] * 4)
    add_file(store, file)
    store.today.day += 7
    store.reset("agency")
    assert add_file(store, file) == Added(4)
    store.today.day += 7
    assert store.releases().counts.sum() == 4
