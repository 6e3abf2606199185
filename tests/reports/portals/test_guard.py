"""Names resolve from a table and requests end in a mock or a stand-in; nothing else is reached."""

import httpx
import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals import guard
from tests.stand_ins import Reply, Socrata, incidents

PUBLIC, ALSO_PUBLIC, PRIVATE = "11.0.0.1", "11.0.0.2", "10.0.0.1"


@pytest.fixture
def names(monkeypatch):
    """Name → the answers to successive look-ups."""
    answers = {}
    monkeypatch.setattr(guard, "resolve", lambda host: answers[host].pop(0))
    return answers


def mocked(answer=lambda request: httpx.Response(200)):
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or answer(request))
    return httpx.Client(transport=guard.PublicOnly(transport), follow_redirects=True), sent


def test_only_addresses_on_the_open_internet_are_public():
    others = """127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1
        ::1 :: fe80::1%lo fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""
    assert list(filter(guard.is_public, [*others.split(), PUBLIC, "2a00::1"])) == [
        PUBLIC,
        "2a00::1",
    ]


def test_the_request_goes_to_the_checked_address_under_its_own_name(names):
    names["portal.test"] = [[PRIVATE, PUBLIC]]
    client, sent = mocked()
    client.get("https://portal.test/rows?a=1")
    assert [(str(r.url), r.headers["Host"], r.extensions["sni_hostname"]) for r in sent] == [
        (f"https://{PUBLIC}/rows?a=1", "portal.test", "portal.test")
    ]


def test_a_name_that_turns_private_is_refused_from_then_on(names):
    names["portal.test"] = [[PUBLIC], [PRIVATE]]
    client, sent = mocked()
    client.get("https://portal.test")
    with pytest.raises(InputError, match="private network"):
        client.get("https://portal.test")
    assert [request.url.host for request in sent] == [PUBLIC]


def test_the_next_address_is_tried_when_one_is_down(names):
    def answer(request):
        if request.url.host == PUBLIC:
            raise httpx.ConnectError("down")
        return httpx.Response(200)

    names["portal.test"] = [[PUBLIC, ALSO_PUBLIC]]
    assert mocked(answer)[0].get("https://portal.test").is_success


def test_a_private_portal_is_refused_until_it_is_allowed(fetch, monkeypatch):
    with Socrata(incidents(9)) as server:
        with pytest.raises(InputError, match=guard.ALLOWED):
            fetch(server.address, public_only=True)
        assert server.requests == []
        monkeypatch.setenv(guard.ALLOWED, "gis.test, 127.0.0.1")
        assert len(fetch(server.address, public_only=True)[0]) == 9


def test_a_redirect_to_a_private_network_is_refused(fetch, monkeypatch):
    monkeypatch.setattr(guard, "resolve", lambda host: ["127.0.0.1"])
    monkeypatch.setenv(guard.ALLOWED, "portal.test")
    with Socrata(incidents(9)) as inner:
        redirect = Reply(status=302, headers={"Location": inner.address})
        with Socrata(first=[redirect]) as outer, pytest.raises(InputError, match="private network"):
            fetch(outer.address.replace("127.0.0.1", "portal.test"), public_only=True)
    assert (len(outer.requests), len(inner.requests)) == (1, 0)
