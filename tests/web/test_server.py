import socket
from urllib.parse import urlsplit

import httpx
import pytest
from streamlit.web.server.server_util import is_url_from_allowed_origins

import crowdhawkes.web.server  # noqa: F401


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
