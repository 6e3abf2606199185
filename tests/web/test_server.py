import re
import socket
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


def test_the_last_visitors_upload_is_released_after_they_leave(browser, tmp_path):
    def uploaded_bytes():
        metrics = httpx.get(f"{url}/_stcore/metrics", trust_env=False).text
        return sum(map(int, re.findall(r'cache_type="UploadedFileManager".*} (\d+)', metrics)))

    example_city().table.head(200).to_csv(tmp_path / "mine.csv")
    with running("--no-browser", env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as url:
        visitor = Dashboard(browser, url).open().upload(tmp_path / "mine.csv")
        assert uploaded_bytes() > 0
        visitor.context.close()
        deadline = time.monotonic() + 30
        while uploaded_bytes() and time.monotonic() < deadline:
            time.sleep(0.2)
        assert uploaded_bytes() == 0
