import socket
from datetime import date
from types import SimpleNamespace

import pytest

from crowdhawkes.reports.portals import connection
from crowdhawkes.reports.portals.portal import connect
from crowdhawkes.reports.read import read_reports


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A test that would look up or reach anything but a stand-in fails instead."""
    look_up = socket.getaddrinfo

    def checked(host, *arguments, **options):
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", checked)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between retries, noted and not taken."""
    taken = []
    clock = SimpleNamespace(sleep=taken.append, monotonic=connection.time.monotonic)
    monkeypatch.setattr(connection, "time", clock)
    return taken


@pytest.fixture(scope="session")
def fetch():
    """Fetch from an address, and read the result as the dashboard would."""

    def fetch(address, start="2020-01-01", end="2025-01-01", **options):
        with connect(address, **options) as portal:
            rows = portal.fetch(date.fromisoformat(start), date.fromisoformat(end))
        return rows, read_reports(rows, portal.settings)

    return fetch
