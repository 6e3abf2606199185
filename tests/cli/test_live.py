import json
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

from crowdhawkes.cli import app
from crowdhawkes.errors import InputError
from crowdhawkes.live import client
from tests.browser import free_port
from tests.live import town
from tests.web.test_api import client_of


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("CROWDHAWKES_HOME", str(tmp_path / "home"))
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def export(path, days_ago):
    rows = [f"{date.today() - timedelta(n)} 09:30,-40.005,38.005,bicycle stolen" for n in days_ago]
    path.write_text("\n".join(["time,lon,lat,text", *rows]))
    return path


def test_a_live_model_is_previewed_created_fed_backed_up_and_restored(command, tmp_path):
    def agency():
        return json.loads(command("live", "status", "--json").stdout)["reports"]["agency"]

    first = export(tmp_path / "first.csv", range(40, 20, -1))
    both = export(tmp_path / "both.csv", range(40, 2, -1))
    with pytest.raises(InputError, match="add --yes"):
        command("live", "init", first)
    with pytest.raises(InputError, match="no live model"):
        command("live", "status")
    preview = command("live", "init", first, "--yes").stdout
    assert "all of this is public" in preview and "outside ε: the study area" in preview

    command("live", "backup", tmp_path / "copy")
    assert command("live", "add", both).stdout == "Added 18 reports. Left out: 20 already added.\n"
    assert command("live", "add", both).stdout.startswith("Added 0 reports.")
    assert "38 agency records" in command("live", "status").stdout
    assert command("live", "forecast").stdout.startswith("topic,cell,west")
    command("live", "reset", "agency", "--yes")
    assert agency() == 0
    command("live", "restore", tmp_path / "copy", "--yes")
    assert agency() == 20


def test_report_shows_the_message_and_sends_only_that(command, tmp_path, monkeypatch):
    store = town.create(tmp_path)
    server = client_of(store)
    monkeypatch.setattr(client.httpx, "request", server.request)
    story = ("report", "Maria's bicycle lock was cut", "--area", "west end", "--without", "Lock")
    assert json.loads(command(*story, "--dry-run").stdout)["words"] == ["bicycle"]
    assert store.status().reports["resident"] == 0
    assert "Received, under Bikes" in command(*story).stderr
    assert store.status().reports["resident"] == 1
    for options, cause in [
        ([], "Say where"),
        (["--lon", 3, "--lat", 3], "outside the area"),
        (["--area", "Atlantis"], "Choose from: West End"),
    ]:
        with pytest.raises(InputError, match=cause):
            command("report", "a bicycle", *options)


def test_report_says_when_there_is_no_server(command, monkeypatch):
    monkeypatch.setattr(client, "ATTEMPTS", 2)
    with pytest.raises(InputError, match="cannot be reached"):
        command("report", "a bicycle", "--server", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="not an address"):
        command("report", "a bicycle", "--server", "nowhere")


def test_serve_needs_a_live_model_and_sound_options(command, tmp_path):
    with pytest.raises(InputError, match="live init"):
        command("serve")
    town.create(tmp_path / "home")
    with pytest.raises(InputError, match="A proxy is an address"):
        command("serve", "--proxy", "*")
