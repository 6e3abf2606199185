"""Running the dashboard: on loopback, for local Host names, contacting nothing."""

import sys
import threading
import tomllib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from streamlit import net_util

from crowdhawkes.bundled import ROOT
from crowdhawkes.errors import InputError
from crowdhawkes.web import api, navigation, session
from crowdhawkes.web.markdown import escape

LOCAL_HOSTS = ["localhost", "127.0.0.1"]

# Streamlit asks outside services for this machine's addresses when a websocket comes from an
# unknown origin, and has no setting to stop that.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def local_parts() -> dict[str, Any]:
    """What makes an ``st.App`` the local dashboard."""
    # Checking Host stops a web page from reaching the dashboard by pointing its own name here.
    return {
        "routes": api.routes(),
        "middleware": [Middleware(TrustedHostMiddleware, allowed_hosts=LOCAL_HOSTS)],
        "on_script_error": show_error,
        "lifespan": _announcing,
    }


@asynccontextmanager
async def _announcing(app: st.App) -> AsyncIterator[None]:
    address = f"http://127.0.0.1:{st.get_option('server.port')}"
    print(f"The dashboard is at {address}. Ctrl+C stops it.", file=sys.stderr)
    yield


def run_dashboard(port: int | None = None, browser: bool = True) -> None:
    # The engine loads while the browser does.
    threading.Thread(target=session.example_replay, daemon=True).start()
    options = {"server.port": port} if port else {}
    run(st.App(navigation.show, **local_parts()), {"server.headless": not browser, **options})


def run(app: st.App, options: Mapping[str, Any]) -> None:
    """Serve an app under the project's Streamlit configuration, with ``options`` laid over it."""
    shipped = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))
    app.run(config={**dict(_flatten(shipped)), **options})


def show_error(error: Exception) -> bool:
    """Say what went wrong in a callback or a fragment, without a traceback."""
    if isinstance(error, InputError):
        st.error(escape(str(error)))
    else:
        st.error("Something went wrong on this page. The server's log has the details.")
    return True


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
