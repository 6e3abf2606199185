import gzip
import logging
import traceback
from contextlib import closing

import httpx
import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals import connection
from crowdhawkes.reports.portals.connection import Connection, Unavailable
from tests.stand_ins import Reply, StandIn

TOKEN = "s3cret"


def ask(server, token=TOKEN):
    with closing(Connection(httpx.URL(server.origin), token)) as portal:
        portal.send_token_as("X-App-Token")
        return portal.ask("/rows", list[int])


def moved(to):
    return Reply(status=302, headers={"Location": to})


def test_a_busy_portal_or_a_broken_reply_is_tried_again_after_longer_and_longer(waits):
    cut_short = Reply(b"[1,", headers={"Content-Length": 99})
    throttled = Reply(status=429, headers={"Retry-After": 30})
    with StandIn(
        first=[Reply(status=202), throttled, Reply(status=503), cut_short, Reply([7])]
    ) as s:
        assert ask(s) == [7]
    assert waits == [1, 30, 4, 8]


def test_it_gives_up_in_the_end_and_says_that_a_token_would_help():
    server = StandIn(first=[Reply({"message": "Slow down"}, 429)] * 6)
    with server, pytest.raises(Unavailable, match=r"429 \(Slow down\).*with a token"):
        ask(server, token=None)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"<html>Sign in</html>"),
        Reply({"rows": 1}),
        Reply(b"[" * 100_000),
        Reply(gzip.compress(gzip.compress(b"[]")), headers={"Content-Encoding": "gzip, gzip"}),
    ],
    ids=["a page", "other JSON", "deep JSON", "packed twice"],
)
def test_what_is_not_data_is_refused_at_once(reply, waits):
    with StandIn(first=[reply]) as server, pytest.raises(InputError, match="not with a dataset"):
        ask(server)
    assert waits == []


def test_the_limit_on_a_reply_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(connection, "MAX_REPLY_BYTES", 100_000)
    packed = Reply(gzip.compress(b" " * 200_000), headers={"Content-Encoding": "gzip"})
    with StandIn(first=[packed]) as server, pytest.raises(InputError, match=r"limit of 0\.1 MB"):
        ask(server)


def test_the_token_follows_a_redirect_only_within_its_own_origin():
    with StandIn() as other, StandIn(first=[moved("/here"), moved(other.origin)]) as server:
        assert ask(server) == []
    assert [request.headers["X-App-Token"] for request in server.requests] == [TOKEN, TOKEN]
    assert len(other.requests) == 1
    assert TOKEN not in str(other.requests)


def test_endless_redirects_are_refused():
    with StandIn(first=[moved("/")] * 9) as server, pytest.raises(InputError, match="redirecting"):
        ask(server)


def test_the_token_is_in_no_log_or_traceback(caplog):
    caplog.set_level(logging.DEBUG)
    server = StandIn(first=[Reply({"message": f"Invalid app_token {TOKEN}"}, 403)])
    with server, pytest.raises(InputError, match="Check the token") as error:
        ask(server)
    assert "/rows" in caplog.text
    assert TOKEN not in caplog.text + "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize(
    ("origin", "token", "message"),
    [
        ("http://portal.test", TOKEN, "unencrypted"),
        ("https://portal.test", f"{TOKEN}\r\nHost: x", "unusual characters"),
    ],
)
def test_a_token_that_cannot_be_sent_safely_is_refused_before_connecting(origin, token, message):
    with pytest.raises(InputError, match=message):
        Connection(httpx.URL(origin), token)
