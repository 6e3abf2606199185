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


# The dashboard, with a thread that writes down how many copies of an upload are alive.
WATCHED = """
import gc, pathlib, sys, threading, time
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from crowdhawkes.reports.table import Reports
from crowdhawkes.web.server import run_dashboard

def count(file=pathlib.Path(sys.argv[1])):
    while True:
        held = [o for o in gc.get_objects() if type(o) in (Reports, UploadedFileRec)]
        file.write_text(str(sum(o.name == "mine.csv" for o in held)))
        del held
        time.sleep(0.5)

threading.Thread(target=count, daemon=True).start()
run_dashboard(int(sys.argv[-1]), browser=False)
"""


def test_the_last_visitors_upload_is_released_after_they_leave(browser, tmp_path):
    def copies_come_to(wanted):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if (count := (tmp_path / "copies").read_text()) and wanted(int(count)):
                return True
            time.sleep(0.2)
        return False

    example_city().table.head(200).to_csv(tmp_path / "mine.csv")
    command = sys.executable, "-c", WATCHED, str(tmp_path / "copies")
    with running(command=command, env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as url:
        visitor = Dashboard(browser, url).open().upload(tmp_path / "mine.csv").go("Hotspots")
        assert copies_come_to(lambda count: count > 0)
        visitor.context.close()
        assert copies_come_to(lambda count: count == 0)
