import json
import subprocess
import sys
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

from crowdhawkes.cli import app
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.feeds import folder
from crowdhawkes.settings import Settings
from tests.stand_ins import Socrata, incidents

RECORDS = incidents(12, first=str(date.today() - timedelta(days=5)))
LINES = [json.dumps(record, default=str) + "\n" for record in RECORDS]


@pytest.fixture
def store(tmp_path):
    settings = Settings(time_only=True, timezone="America/Chicago")
    return Draft.of(settings).create(tmp_path / "home")


@pytest.fixture
def follow(store, tmp_path):
    words = ["live", "follow", "--home", str(tmp_path / "home")]
    return lambda *more, **options: CliRunner().invoke(app, [*words, *map(str, more)], **options)


def test_a_portal_is_caught_up_once(follow):
    with Socrata(RECORDS) as portal:
        first, second = (follow(portal.address, "--once").stderr for _ in range(2))
    assert "Added 12 reports." in first
    assert "Added 0 reports. Left out: 12 already added." in second


def test_a_scheduled_run_fails_if_a_file_cannot_be_read(follow, tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "SETTLE_SECONDS", 0)
    (tmp_path / "good.jsonl").write_text("".join(LINES))
    (tmp_path / "empty.csv").touch()
    done = follow(tmp_path, "--once", "--id", "case", "--time", "when")
    assert done.exit_code == 2
    assert "Added 12 reports. empty.csv" in done.stderr


def test_a_mistyped_folder_is_not_taken_for_a_host(follow, tmp_path):
    assert "not a folder" in str(follow(tmp_path / "abcd-1234").exception)


def test_a_follower_that_is_killed_goes_on_where_it_was(follow, store, tmp_path):
    command = [sys.executable, "-m", "crowdhawkes", "live", "follow", "-", "--id", "case"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--home", tmp_path / "home"], **pipes) as follower:
        follower.stdin.write("".join(LINES[:5]))
        follower.stdin.flush()
        said = [follower.stderr.readline() for _ in range(2)]
        follower.kill()
    assert "Added 5 reports." in said[1]
    assert "Added 7 reports." in follow("-", input="".join(LINES)).stderr
    assert store.status().reports["agency"] == 12
