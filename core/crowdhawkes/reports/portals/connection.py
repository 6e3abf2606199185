"""JSON from a portal: with retries, within limits, and with the token kept to its own host."""

import json
import re
import time
from functools import cache
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals.guard import PublicOnly

MAX_REPLY_BYTES = 200_000_000
"""Once unpacked."""
MAX_REPLY_SECONDS = 600
MAX_REDIRECTS = 5
WAITS = (1, 2, 4, 8, 16)
"""Seconds before each retry, unless the portal asks for longer."""
LONGEST_WAIT = 120

_TRY_AGAIN = {202, 408, 429, 500, 502, 503, 504}
_NEEDS_TOKEN = {401, 403, 498, 499}

_certificates = cache(httpx.create_ssl_context)

T = TypeVar("T")


class Unavailable(InputError):
    """The portal cannot answer now, but may later."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class BadRequest(InputError):
    """The portal has no such thing, or did not understand."""


class Connection:
    """Requests to one portal. ``public_only`` refuses addresses on private networks."""

    def __init__(self, origin: httpx.URL, token: str | None, public_only: bool = False) -> None:
        self.origin, self._token = origin, (token or "").strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise InputError("That token has spaces or unusual characters in it. Copy it again.")
        if self._token and origin.scheme != "https" and origin.host not in ("127.0.0.1", "::1"):
            raise InputError("A token is not sent unencrypted. Use the portal's https:// address.")
        self.bytes_read = 0
        self._secret: dict[str, str] = {}
        self._client = httpx.Client(
            verify=_certificates(),
            transport=PublicOnly() if public_only else None,
            headers={"Accept-Encoding": "gzip", "User-Agent": "crowdhawkes"},
            timeout=httpx.Timeout(180, connect=15),
        )

    def close(self) -> None:
        self._client.close()

    def send_token_as(self, header: str, prefix: str = "") -> bool:
        """Name the header that carries the token, as a URL would be logged. Is there a token?"""
        if self._token:
            self._secret = {header: prefix + self._token}
        return bool(self._token)

    def ask(self, path: str, shape: type[T], query: dict | None = None, body: Any = None) -> T:
        """GET ``path``, or POST ``body`` to it, and check that the reply has the given shape."""
        url = self.origin.copy_with(path=path, params=query)
        for wait in (*WAITS, None):
            try:
                reply = self._attempt(url, body)
                break
            except Unavailable as error:
                if wait is None:
                    raise
                time.sleep(min(max(wait, error.wait), LONGEST_WAIT))
        try:
            return TypeAdapter(shape).validate_python(reply)
        except ValidationError:
            raise self._not_data() from None

    def _attempt(self, url: httpx.URL, body: Any) -> Any:
        try:
            response, content = self._follow_redirects(url, body)
        except (httpx.RequestError, httpx.InvalidURL, UnicodeError) as error:
            raise Unavailable(
                f"Could not reach {self.origin.host} ({self._quote(error)}). "
                "Check the address and the network."
            ) from None
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        status, reason = _verdict(response, reply)
        if status == 200:
            return reply
        said = f"{self.origin.host} answered {status} ({self._quote(reason)})."
        if status in _TRY_AGAIN:
            wait = response.headers.get("Retry-After", "")
            advice = ", or with a token" if status == 429 and not self._token else ""
            raise Unavailable(f"{said} Try again later{advice}.", float(wait.isdecimal() and wait))
        if status in _NEEDS_TOKEN:
            raise InputError(f"{said} {'Check the token' if self._token else 'It needs a token'}.")
        raise BadRequest(f"{said} Check the dataset's address.")

    def _follow_redirects(self, url: httpx.URL, body: Any) -> tuple[httpx.Response, bytearray]:
        # httpx would follow them itself, but would take the token's header to any host.
        for _ in range(MAX_REDIRECTS + 1):
            at_home = (url.scheme, url.netloc) == (self.origin.scheme, self.origin.netloc)
            method, headers = "POST" if body else "GET", self._secret if at_home else None
            with self._client.stream(method, url, json=body, headers=headers) as response:
                if response.next_request is None:
                    return response, self._read(response)
                url = response.next_request.url
        raise InputError(f"{self.origin.host} keeps redirecting. Check the dataset's address.")

    def _read(self, response: httpx.Response) -> bytearray:
        # Other encodings, or gzip within gzip, can unpack to any size in a single step.
        if response.headers.get("Content-Encoding", "gzip") not in ("gzip", "identity"):
            raise self._not_data()
        content, deadline = bytearray(), time.monotonic() + MAX_REPLY_SECONDS
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                limit = f"{MAX_REPLY_BYTES / 1e6:g} MB"
                raise InputError(f"{self.origin.host} sent a reply over the limit of {limit}.")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("its reply is too slow")
        self.bytes_read += len(content)
        return content

    def _quote(self, words: object) -> str:
        """Another's words, made fit for a message. Portals repeat a bad token in theirs."""
        text = str(words).replace(self._token, "…") if self._token else str(words)
        return " ".join(text.split())[:200].rstrip(".")

    def _not_data(self) -> InputError:
        return InputError(
            f"{self.origin.host} answered, but not with a dataset. Check the address, and that "
            "the dataset is a table that needs no sign-in."
        )


def _verdict(response: httpx.Response, reply: Any) -> tuple[int, object]:
    """A reply's true status, and the portal's reason for it."""
    match reply:
        case {"error": {"code": int(code), "message": reason}}:  # ArcGIS, inside HTTP 200
            return code, reason
        case {"message": reason} | [{"description": reason}, *_] if not response.is_success:
            return response.status_code, reason
    return response.status_code, response.reason_phrase
