"""The public server. Visitors get Community, the form and the API; all else needs a sign-in."""

import asyncio
import gc
import ipaddress
import logging
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from crowdhawkes.errors import InputError
from crowdhawkes.live.store import Store
from crowdhawkes.web import access, api, navigation, server

SETTLE_SECONDS = 60

# Streamlit would take uploads from any visitor, and hand a download to whoever has its address.
_FOR_STAFF = ("/_stcore/", "/media/", "/component/", "/app/static/")
_FOR_ALL = ("/_stcore/health", "/_stcore/host-config", "/_stcore/stream")


def serve(
    store: Store, host: str, port: int, staff: access.Staff, proxies: Sequence[str], rate: str
) -> None:
    """Run until stopped. Only ``proxies`` are believed about whose request they are passing on."""
    try:
        trusted = [str(ipaddress.ip_network(proxy, strict=False)) for proxy in proxies]
    except ValueError:
        raise InputError("A proxy is an address or a network, such as 10.0.0.0/8.") from None
    os.environ["FORWARDED_ALLOW_IPS"] = ",".join(trusted)  # Uvicorn's default trusts loopback.
    os.environ["CROWDHAWKES_HOME"] = str(store.file.parent)
    access.restrict_to(staff)

    @asynccontextmanager
    async def keeping_time(app: st.App) -> AsyncIterator[None]:
        # Uvicorn's notes on connections name the address that they came from.
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
        gc.freeze()  # Or each full collection walks every imported module while reporters wait.
        timekeeper = asyncio.create_task(_keep_time(store))
        yield
        timekeeper.cancel()

    app = st.App(
        navigation.show,
        routes=api.routes(store.file.parent, rate),
        middleware=[Middleware(_staff_only)],
        secrets={"auth": staff.auth} if staff.auth else None,
        lifespan=keeping_time,
        on_script_error=server.show_error,
    )
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": True,
        "server.enableAgentApi": False,
        "server.maxMessageSize": 50,
        "client.toolbarMode": "minimal",
    }
    server.run(app, options)


async def _keep_time(store: Store) -> None:
    """Erase each day's counters and draw each release on time, even if nobody visits."""
    while True:
        try:
            await asyncio.to_thread(store.settle)
        except InputError as error:
            logging.getLogger(__name__).error(error)
        await asyncio.sleep(SETTLE_SECONDS)


def _staff_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        closed = scope["type"] == "http" and path.startswith(_FOR_STAFF) and path not in _FOR_ALL
        if closed and not access.is_staff_request(HTTPConnection(scope).cookies):
            await PlainTextResponse("This is for staff.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded
