"""``format_1.sqlite`` was written in the first stored format, from simulated reports.

Every later release must open it whole. Never write it again: add a migration.
"""

import shutil
from pathlib import Path

import pytest

from crowdhawkes.live.agency import Added, add_file, add_records, cursor_of
from crowdhawkes.live.source import LiveSource
from crowdhawkes.live.store import Store
from tests.live.town import EAST, MONDAY, Clock, message, records

WRITTEN_ON = MONDAY + 32


@pytest.fixture
def old(tmp_path):
    shutil.copy(Path(__file__).with_name("format_1.sqlite"), tmp_path / "live.sqlite")
    return Store.open(tmp_path, Clock(WRITTEN_ON))


def test_its_state_scores_and_releases_are_all_there(old):
    old.check()
    releases = old.releases()
    assert old.status().reports == {"agency": 22, "resident": 50}
    assert (releases.counts.shape, releases.counts.sum()) == ((4, 2, 4), 59)
    assert releases.words["word"].tolist() == ["loud"]
    assert old.running_pai()["hits"].sum() == 15
    week = LiveSource(old).forecast(WRITTEN_ON, 7).totals()
    assert week[["Bikes", "Noise"]].tolist() == pytest.approx([9.87, 5.68], rel=0.02)


def test_it_still_knows_what_it_has_counted_and_carries_on(old):
    assert cursor_of(old, "portal") == "page 2"
    assert add_records(old, records([MONDAY + 28.5], EAST), "portal", ["a"]) == Added(repeated=1)
    assert add_file(old, records([MONDAY - 0.5])) == Added(repeated=1)
    assert old.receive([message(old, id="0" * 32), message(old)]) == [None, None]
    old.today.day += 100
    assert old.status().reports["resident"] == 51
    assert len(old.releases().weeks) > 4
