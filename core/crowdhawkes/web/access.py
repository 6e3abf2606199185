"""Who is staff. On the local dashboard everybody is; on the public server, only those listed."""

import hashlib
import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from crowdhawkes.errors import InputError

SIGN_IN_HOURS = 12
SHORTEST_SECRET = 32

_NEEDED = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_USER_COOKIE = "_streamlit_user"


@dataclass(frozen=True)
class Staff:
    """The allow-list, and the provider that people sign in with. Empty, it lets nobody in."""

    auth: dict[str, Any] = field(default_factory=dict, repr=False)
    emails: frozenset[str] = frozenset()
    subjects: frozenset[str] = frozenset()

    @classmethod
    def load(cls, file: Path) -> "Staff":
        try:
            secrets = tomllib.loads(file.read_text("utf-8"))
        except ValueError as error:
            raise InputError(f"{file} is not valid TOML: {error}.") from None
        auth, staff = (secrets.get(name) for name in ("auth", "staff"))
        if not (isinstance(auth, dict) and isinstance(staff, dict)):
            raise InputError(f"{file} needs an [auth] table and a [staff] table.")
        if missing := [name for name in _NEEDED if not isinstance(auth.get(name), str)]:
            raise InputError(f"{file} needs {', '.join(missing)} under [auth].")
        if len(auth["cookie_secret"]) < SHORTEST_SECRET:
            raise InputError(
                f"The cookie_secret needs {SHORTEST_SECRET} or more random characters."
            )
        emails, subjects = staff.get("emails", []), staff.get("subjects", [])
        if not (isinstance(emails, list) and isinstance(subjects, list) and emails + subjects):
            raise InputError(f'{file} needs a list such as emails = ["…"] under [staff].')
        return cls(auth, frozenset(str(e).lower() for e in emails), frozenset(map(str, subjects)))

    def admits(self, claims: Mapping[str, Any]) -> bool:
        """At many providers anybody can type in any address, so only a verified one counts."""
        if not claims.get("is_logged_in") or _expiry(claims) < time.time():
            return False
        verified = claims.get("email_verified") in (True, "true")
        return claims.get("sub") in self.subjects or (
            verified and str(claims.get("email")).lower() in self.emails
        )


_staff: Staff | None = None
_admitted: dict[bytes, float] = {}
"""A digest of each staff member's sign-in cookie → when it stops counting."""


def restrict_to(staff: Staff) -> None:
    """Make this process a public server."""
    global _staff
    _staff = staff


def is_served() -> bool:
    return _staff is not None


def is_staff() -> bool:
    """Whether the person whose page is being drawn may see staff pages."""
    if _staff is None:
        return True
    claims = st.user.to_dict()
    if not _staff.admits(claims):
        return False
    if digest := _digest(st.context.cookies):
        _admitted[digest] = _expiry(claims)
    return True


def require_staff() -> None:
    """End the page here for a visitor."""
    if not is_staff():
        st.error("This page is for staff.")
        st.stop()


def is_staff_request(cookies: Mapping[str, str]) -> bool:
    """Whether a plain HTTP request comes from somebody whom ``is_staff`` has admitted."""
    return _admitted.get(_digest(cookies), 0) > time.time()


def sign_in() -> None:
    """A button to sign in or out, where staff pages are on."""
    if _staff is None or not _staff.auth:
        return
    claims = st.user.to_dict()
    if not claims.get("is_logged_in") or _expiry(claims) < time.time():
        st.button("Staff sign-in", on_click=st.login, type="tertiary", icon=":material/lock:")
        return
    if not _staff.admits(claims):
        st.caption("You are signed in, but this account is not on the staff list.")
    st.button("Sign out", on_click=_sign_out, type="tertiary", icon=":material/logout:")


def _sign_out() -> None:
    _admitted.pop(_digest(st.context.cookies), None)
    st.logout()


def _expiry(claims: Mapping[str, Any]) -> float:
    return float(claims.get("iat", 0)) + SIGN_IN_HOURS * 3600


def _digest(cookies: Mapping[str, str]) -> bytes:
    """Empty without a sign-in cookie. Streamlit splits a long one into several."""
    parts = sorted(
        value.strip('"')
        for name, value in cookies.items()
        if name.startswith(_USER_COOKIE) and "tokens" not in name
    )
    return hashlib.sha256(repr(parts).encode()).digest() if parts else b""
