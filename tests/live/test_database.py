import sqlite3
import sys
from contextlib import closing

import pytest

from crowdhawkes.live import database
from crowdhawkes.live.agency import add_file
from crowdhawkes.live.database import StoreError
from crowdhawkes.live.store import Store
from tests.live.town import MONDAY, message, records


def test_a_missing_model_says_how_to_make_one_and_makes_no_file(tmp_path):
    with pytest.raises(StoreError, match="live init"):
        Store.open(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="file modes are POSIX's")
def test_only_its_owner_can_read_the_file(store):
    assert store.file.stat().st_mode & 0o777 == 0o600


def test_a_newer_format_is_refused_and_left_alone(store):
    sent = message(store)
    with closing(sqlite3.connect(store.file)) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = store.file.read_bytes()
    with pytest.raises(StoreError, match="newer crowdhawkes"):
        store.receive([sent])
    assert store.file.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: b"time,lon,lat\n" * 500,
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:4096] + bytes(len(whole) - 4096),
        lambda whole: whole.replace(b"counts.npy", b"counts.npx", 1),
        lambda whole: whole.replace(b"'descr'", b"'desc('"),
        lambda whole: whole[:60_000] + bytes([whole[60_000] ^ 1]) + whole[60_001:],
    ],
)
def test_a_damaged_file_is_named_and_left_alone(store, damage):
    store.receive([message(store)])
    store.file.write_bytes(damaged := damage(store.file.read_bytes()))
    with pytest.raises(StoreError, match=r"live\.sqlite is damaged.*live restore"):
        Store.open(store.file.parent).check()
    assert store.file.read_bytes() == damaged


def test_a_full_disk_refuses_the_write_and_loses_nothing(store, monkeypatch):
    store.receive([message(store)])
    many, before = [message(store, cell % 100) for cell in range(900)], store.file.read_bytes()
    with monkeypatch.context() as full:
        full.setattr(database, "_PRAGMAS", database._PRAGMAS + "PRAGMA max_page_count = 1;")
        with pytest.raises(StoreError, match="disk is full"):
            store.receive(many)
        with pytest.raises(StoreError, match="disk is full"):
            add_file(store, records([MONDAY - 1]))
        store.today.day += 7
        assert store.checkout().name == "Testville"
        assert store.file.read_bytes() == before
    assert not any(store.receive(many))
    assert store.status().reports == {"agency": 0, "resident": 301}
