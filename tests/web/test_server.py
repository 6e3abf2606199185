import socket
import sys
import time
from urllib.parse import urlsplit

import httpx
import pytest
from streamlit.web.server.server_util import is_url_from_allowed_origins

import crowdhawkes.web.server  # noqa: F401
from crowdhawkes import example_city
from tests.browser import Dashboard, running


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("rebound.example", 400)])
def test_only_local_host_names_are_answered(dashboard_url, host, status):
    assert httpx.get(dashboard_url, headers={"Host": host}, trust_env=False).status_code == status


def test_the_server_listens_on_one_loopback_address_only(dashboard_url):
    with pytest.raises(OSError):
        socket.create_connection(("127.0.0.2", urlsplit(dashboard_url).port), timeout=2).close()


def test_an_unknown_origin_makes_the_server_contact_nothing(monkeypatch):
    opened = []
    monkeypatch.setattr(socket, "socket", lambda *arguments: opened.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: opened.append(arguments) or [])
    assert not is_url_from_allowed_origins("https://unknown.example")
    assert opened == []


# The dashboard, marking in a file whether it holds the reports of an upload.
WATCHED = """
import pathlib, sys, weakref
from crowdhawkes.web import server, session

def read_and_watch(*arguments, read=session.read_reports, mark=pathlib.Path(sys.argv[1])):
    reports = read(*arguments)
    mark.touch()
    weakref.finalize(reports, mark.unlink)
    return reports

session.read_reports = read_and_watch
server.run_dashboard(int(sys.argv[-1]), browser=False)
"""


def test_the_last_visitors_upload_is_released_after_they_leave(browser, tmp_path):
    def holds_file_and_reports():
        metrics = httpx.get(f"{url}/_stcore/metrics", trust_env=False).text
        return "UploadedFileManager" in metrics, (tmp_path / "held").exists()

    example_city().table.head(200).to_csv(tmp_path / "mine.csv")
    command = sys.executable, "-c", WATCHED, str(tmp_path / "held")
    with running(command=command, env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as url:
        visitor = Dashboard(browser, url).open().upload(tmp_path / "mine.csv").go("Hotspots")
        assert holds_file_and_reports() == (True, True)
        visitor.context.close()
        deadline = time.monotonic() + 60
        while any(holds_file_and_reports()) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert holds_file_and_reports() == (False, False)
