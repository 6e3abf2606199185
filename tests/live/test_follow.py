import io
import json
import os
from datetime import date, timedelta
from itertools import islice

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.live import agency
from crowdhawkes.live.agency import Added
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.feeds import folder, lines
from crowdhawkes.live.follow import catch_up, follow, open_feed
from crowdhawkes.live.store import Store
from crowdhawkes.periods import to_day
from crowdhawkes.reports.portals import connection
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from tests.stand_ins import ArcGis, Open311, Reply, Socrata, incidents

TOWN = Settings(
    boundary="POLYGON ((-87.66 41.84, -87.63 41.84, -87.63 41.87, -87.66 41.87, -87.66 41.84))",
    timezone="America/Chicago",
)
WINDOW = 10


class City:
    """A live model whose date can be set. Every ``run`` is a fresh start of ``live follow``."""

    def __init__(self, home, reports=None):
        self.home, self.date = home, "2024-01-20"
        Draft.of(TOWN, reports, clock=self.clock).create(home)

    def clock(self):
        return int(to_day(self.date))

    @property
    def store(self):
        return Store.open(self.home, self.clock)

    @property
    def total(self):
        return self.store.status().reports["agency"]

    def run(self, source, id_column=None, start=None):
        store = self.store
        with open_feed(store, source, store.plan.settings, WINDOW, start) as feed:
            self.updates = list(catch_up(store, feed, WINDOW, id_column))
        return sum((update.added for update in self.updates), Added())


@pytest.fixture
def city(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "SETTLE_SECONDS", 0)
    return City(tmp_path / "home")


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def days_of(first, days, prefix="A"):
    """Four reports a day, the first at midnight."""
    return incidents(4 * days, first, minutes=360, prefix=prefix)


def table(records):
    return pd.DataFrame(records).rename(columns={"case": "case_no", "kind": "category"})


def jsonl(records, key="id"):
    renamed = table(records).rename(columns={"case_no": key})
    return renamed.to_json(orient="records", lines=True, date_format="iso").encode()


@pytest.mark.parametrize("kind", [Socrata, ArcGis, Open311])
def test_a_portal_is_followed_across_restarts_and_late_arrivals(city, kind):
    with kind(days_of("2024-01-01", 20)) as portal:
        assert city.run(portal.address) == Added(added=44)

        city.date = "2024-01-24"
        late, too_late = days_of("2024-01-10", 1, "L"), days_of("2024-01-09", 1, "T")[1:]
        portal.records = late + too_late + days_of("2024-01-21", 4, "B") + portal.records
        portal.edition = 1
        assert city.run(portal.address) == Added(added=4 + 16, repeated=44, too_late=3)
        assert city.run(portal.address) == Added(repeated=44)
    assert city.total == 64


def test_a_pause_far_longer_than_the_window_leaves_no_hole(city):
    with Socrata(days_of("2024-01-15", 6)) as portal:
        city.run(portal.address)
        city.date = "2024-03-01"
        portal.records += days_of("2024-01-21", 40, "B")
        city.run(portal.address)
        assert city.run(portal.address).too_late == 0
    assert city.total == len(portal.records)


@settings(max_examples=3)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 15)), min_size=3, max_size=5))
def test_each_report_is_added_or_counted_as_too_late_exactly_once(tmp_path_factory, rounds):
    city, timely, total = City(tmp_path_factory.mktemp("home")), 4, Added()
    with Socrata(days_of(city.date, 1)) as portal:
        total += city.run(portal.address)
        for number, (pause, lateness) in enumerate(rounds):
            dated = date.fromisoformat(city.date) - timedelta(lateness)
            portal.records += days_of(str(dated), 1, f"R{number}")
            timely += 4 * (lateness <= WINDOW)
            city.date = str(date.fromisoformat(city.date) + timedelta(min(pause, 2)))
            total += city.run(portal.address)
    assert (city.total, total.added + total.too_late) == (timely, len(portal.records))


def test_a_portal_is_taken_up_where_the_models_dataset_ended(tmp_path):
    records = days_of("2023-12-01", 50)
    city = City(tmp_path, read_reports(table(records[:120])))
    with Socrata(records) as portal:
        assert city.run(portal.address, start=date(2023, 1, 1)) == Added(added=80)
    assert city.total == 200


def test_a_crash_before_the_batch_is_stored_loses_nothing(city, monkeypatch):
    with Socrata(days_of("2024-01-01", 20)) as portal:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(agency, "teach", lambda *arguments: 1 / 0)
            city.run(portal.address, start=date(2024, 1, 1))
        assert city.run(portal.address, start=date(2024, 1, 1)) == Added(added=80)


def test_a_portal_that_is_down_is_waited_for(city, monkeypatch):
    monkeypatch.setattr(connection, "WAITS", ())
    store = city.store
    with (
        Socrata(days_of("2024-01-15", 2)) as portal,
        open_feed(store, portal.address, TOWN) as feed,
    ):
        portal.first.append(Reply(status=503))
        down, back = islice(follow(store, feed, every=0), 2)
    assert "503" in down.sentence()
    assert back.added == Added(added=8)


def test_a_record_whose_date_is_corrected_forwards_is_not_counted_again(city):
    with Socrata(days_of("2024-01-11", 1)) as portal:
        city.run(portal.address)
        portal.records[0]["when"] += timedelta(days=9)
        for city.date in ("2024-01-21", "2024-01-28", "2024-01-29"):
            portal.records += days_of(city.date, 1, city.date)
            city.run(portal.address)
    assert city.total == len(portal.records)


def test_two_offences_of_one_case_are_two_reports(city):
    records = days_of("2024-01-15", 2)
    with Socrata([*records, records[0] | {"kind": "ARSON"}]) as portal:
        assert [city.run(portal.address).added for _ in range(2)] == [9, 0]


def test_a_portal_without_lasting_ids_is_refused_and_ids_cannot_be_swapped(city):
    with Socrata(days_of("2024-01-15", 2), columns=Socrata.columns[1:]) as portal:
        with pytest.raises(InputError, match="--id"):
            city.run(portal.address)
        assert city.run(portal.address, "date_occ").added == 8
        with pytest.raises(InputError, match="counted again"):
            city.run(portal.address, "date_rptd")


def test_nothing_of_a_token_or_a_record_is_stored(city):
    with ArcGis(days_of("2024-01-15", 2), token="s3cret") as portal:
        assert city.run(f"{portal.address}?token=s3cret").added == 8
    stored = b"".join(path.read_bytes() for path in city.home.iterdir())
    assert b"Incidents/FeatureServer" in stored
    assert not any(secret in stored for secret in (b"s3cret", b"A00001"))


def test_overlapping_and_growing_files_add_each_report_once(city, inbox):
    records = days_of("2024-01-10", 10)
    table(records[:20]).to_csv(inbox / "monday.csv", index=False)
    table(records[10:30]).to_parquet(inbox / "tuesday.parquet")
    assert city.run(inbox) == Added(added=30, repeated=10)
    assert city.run(inbox) == Added()

    table(records[30:]).to_csv(inbox / "monday.csv", mode="a", header=False, index=False)
    table(days_of("2024-01-02", 1, "T")).to_csv(inbox / "old.csv", index=False)
    assert city.run(inbox) == Added(added=10, repeated=20, too_late=4)


def test_files_that_come_together_do_not_make_each_other_late(city, inbox):
    table(days_of("2023-11-01", 70, "N")).to_csv(inbox / "north.csv", index=False)
    table(days_of("2023-11-01", 70, "S")).to_csv(inbox / "south.csv", index=False)
    assert city.run(inbox) == Added(added=560)


def test_a_bad_file_is_named_and_the_others_are_read(city, inbox):
    good = table(days_of("2024-01-15", 2))
    good.to_csv(inbox / "good.csv", index=False)
    good.drop(columns=["lon", "lat"]).to_csv(inbox / "placeless.csv", index=False)
    (inbox / "broken.xlsx").write_bytes(b"PK\x03\x04")
    (inbox / ".partial.csv").write_text("not yet")
    assert city.run(inbox) == Added(added=8)
    broken, placeless = city.updates[0].problems
    assert "broken.xlsx" in broken
    assert "placeless.csv" in placeless


def test_a_file_that_is_still_being_written_is_left_for_later(city, inbox, monkeypatch):
    whole = table(days_of("2024-01-15", 2)).to_csv(index=False)
    (inbox / "a.csv").write_text(whole[:-20])
    with monkeypatch.context() as patch:
        patch.setattr(folder.time, "sleep", lambda _: (inbox / "a.csv").write_text(whole[:-10]))
        assert city.run(inbox) == Added()
    (inbox / "a.csv").write_text(whole)
    assert city.run(inbox) == Added(added=8)


def test_row_numbers_are_not_taken_for_ids_and_files_can_do_without(city, inbox):
    def export(records):
        rows = table(records).drop(columns="case_no")
        rows.to_csv(inbox / "latest.csv", index_label="id")

    records = days_of("2024-01-15", 4)
    export(records[:6])
    assert city.run(inbox) == Added()
    assert "--id ''" in city.updates[0].sentence()
    assert city.run(inbox, "") == Added(added=6)
    export(records[4:])
    assert city.run(inbox) == Added(added=10, repeated=2)


def test_lines_can_be_replayed_after_a_restart(city):
    records = days_of("2024-01-15", 4)
    assert city.run(io.BytesIO(jsonl(records[:6]))) == Added(added=6)
    assert city.run(io.BytesIO(jsonl(records + records[-1:]))) == Added(added=10, repeated=7)


def test_lines_without_ids_are_taken_only_when_told_so(city):
    text = jsonl(days_of("2024-01-15", 1), key="unit")
    with pytest.raises(InputError, match="--id"):
        city.run(io.BytesIO(text))
    assert [city.run(io.BytesIO(text), "").added for _ in range(2)] == [4, 4]


def test_each_line_of_a_slow_stream_is_stored_as_it_comes_and_bad_ones_are_counted(
    city, monkeypatch
):
    monkeypatch.setattr(lines, "GATHER_SECONDS", 0)
    first, second = jsonl(days_of("2024-01-15", 1)[:2]).splitlines(keepends=True)
    placeless = json.dumps({"id": "P", "when": "2024-01-16"}).encode() + b"\n"
    nameless = first.replace(b'"id"', b'"other"')
    reader, writer = os.pipe()
    with io.FileIO(reader) as stream, io.FileIO(writer, "w") as pipe:
        store = city.store
        with open_feed(store, stream, TOWN) as feed:
            updates, seen = catch_up(store, feed), []
            for sent in (first + second[:9], second[9:], placeless, nameless, b"{oops\n"):
                pipe.write(sent)
                seen.append((*next(updates).skipped, city.total))
            pipe.close()
            assert list(updates) == []
    assert seen == [
        (1,),
        (2,),
        ("empty coordinates", 2),
        ("no record id", 2),
        ("no JSON object", 2),
    ]


def test_an_endless_line_is_refused(city):
    with pytest.raises(InputError, match="one report a line"):
        city.run(io.BytesIO(b"x" * (lines.MAX_LINE_BYTES + 1)))
