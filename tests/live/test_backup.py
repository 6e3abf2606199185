import numpy as np
import pytest

from crowdhawkes.live.agency import add_file
from crowdhawkes.live.backup import back_up, restore
from crowdhawkes.live.database import StoreError
from tests.live.town import MONDAY, NEXT_QUARTER, message, records


@pytest.fixture
def backup(store, tmp_path):
    store.receive([message(store, cell, words=["lock"]) for cell in range(60)])
    back_up(store, tmp_path / "backup.sqlite")
    return tmp_path / "backup.sqlite"


def test_a_backup_comes_back_and_the_replaced_file_is_kept(store, backup):
    store.receive([message(store)])
    replaced = store.file.read_bytes()
    assert restore(backup, store.file.parent, store.today).read_bytes() == replaced
    assert store.status().reports["resident"] == 60


def test_a_backup_overwrites_nothing(store, backup):
    with pytest.raises(StoreError, match="already exists"):
        back_up(store, backup)


def test_a_damaged_backup_replaces_nothing(store, backup):
    backup.write_bytes(backup.read_bytes()[:50_000])
    before = store.file.read_bytes()
    with pytest.raises(StoreError, match="damaged"):
        restore(backup, store.file.parent, store.today)
    assert store.file.read_bytes() == before


def test_releases_made_since_the_backup_are_kept_and_not_drawn_again(store, backup):
    store.today.day = NEXT_QUARTER
    published = store.releases()
    restore(backup, store.file.parent, store.today)
    assert np.array_equal(store.releases().counts, published.counts)
    assert store.releases().words.equals(published.words)
    assert "lock" in published.words["word"].to_list()


def test_they_stay_blank_if_the_replaced_file_is_lost(store, backup, noiseless):
    store.today.day = NEXT_QUARTER
    store.settle()
    store.file.write_bytes(b"lost")
    restore(backup, store.file.parent, store.today)
    add_file(store, records([MONDAY + 20] * 50))
    assert len(store.releases().weeks) == 0
    store.today.day += 100
    assert store.releases().counts.sum() == len(store.releases().words) == 0
    assert store.status().reports == {"agency": 50, "resident": 60}
