"""The public HTTP API, and the static reporter form that uses it."""

import gzip
import logging
import time
from datetime import date
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from jinja2 import Template
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from crowdhawkes.errors import InputError
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.database import StoreError, exists
from crowdhawkes.live.inbox import Inbox
from crowdhawkes.live.message import Message
from crowdhawkes.live.rate_limit import RateLimit
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.store import Clock, StaleCheckout, Store
from crowdhawkes.periods import to_date
from crowdhawkes.tables import to_csv

if TYPE_CHECKING:
    from starlette.types import Message as Event

FORM = Path(__file__).parent / "form"
MAX_BODY = 1_024
RELEASES_SECONDS = 60

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_REFUSALS = {
    409: "The checkout is no longer valid. Fetch the current one, and send again.",
    413: f"A message can be up to {MAX_BODY:,} bytes long.",
    415: "Send the message as application/json.",
    422: "The message is malformed, or its cell, topic or words are not in its checkout.",
    429: "Too many reports have come from your network. Try again later.",
    503: "Reports cannot be stored just now. Try again later.",
}


class Receipt(BaseModel):
    status: Literal["received"] = Field(description="The same for every report that is taken.")


class ReleasedWord(BaseModel):
    released: date
    topic: int
    word: str
    count: int = Field(description="Noisy, over the quarter before its release.")


class Released(BaseModel):
    areas: list[str]
    topics: list[str]
    weeks: list[date] = Field(description="The Monday of each week that was released.")
    counts: list[list[list[int]]] = Field(description="By week, area and topic; noisy, unclamped.")
    words: list[ReleasedWord] = Field(description="The words that surfaced.")


def routes(
    home: Path | None = None, rate: str | None = None, clock: Clock | None = None
) -> list[BaseRoute]:
    """``/api`` and the form at ``/report/``. ``rate`` limits each sender's reports."""
    return [
        Mount("/api", _guarded(_api(home, RateLimit(rate) if rate else None, clock))),
        Route("/report", lambda _: RedirectResponse("report/")),
        Mount("/report", _guarded(StaticFiles(directory=FORM, html=True))),
    ]


def _api(home: Path | None, limit: RateLimit | None, clock: Clock | None) -> FastAPI:
    api = FastAPI(
        title="crowdhawkes",
        version=version("crowdhawkes"),
        description="Fetch the checkout, work out a cell, a topic and up to three words on the "
        "device, and send only those. Nothing here needs a key or sets a cookie.",
        telemetry={"tracing": False, "metrics": False, "logs": False},  # Spans name the sender.
        docs_url=None,
        redoc_url=None,
    )
    inbox = Inbox(lambda messages: Store.open(home, clock).receive(messages))
    body = {
        "required": True,
        "content": {"application/json": {"schema": Message.model_json_schema()}},
    }

    @api.post(
        "/reports",
        response_model=Receipt,
        responses={status: {"description": text} for status, text in _REFUSALS.items()},
        openapi_extra={"requestBody": body},
    )
    async def send_a_report(request: Request) -> Response:
        """The reply comes once the report is on disk. A refused message changes nothing."""
        message = await _read_message(request)
        if limit and (wait := limit.wait(request.client.host if request.client else "")):
            raise HTTPException(429, _REFUSALS[429], {"Retry-After": str(wait)})
        await inbox.deliver(message)
        return JSONResponse({"status": "received"})

    @api.get("/checkout", response_model=Checkout)
    def get_the_checkout(request: Request) -> Response:
        """It changes once a quarter, and the one before stays valid for a quarter more."""
        packed = Store.open(home, clock).packed_checkout()
        headers = {"ETag": f'W/"{Checkout.unpack(packed).id}"', "Vary": "Accept-Encoding"}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        if "gzip" not in request.headers.get("Accept-Encoding", ""):
            return Response(gzip.decompress(packed), 200, headers, "application/json")
        return Response(packed, 200, {**headers, "Content-Encoding": "gzip"}, "application/json")

    @api.get("/releases", response_model=Released)
    def get_the_releases() -> Response:
        """Every figure that has been made public. Counts are added weekly, and words quarterly."""
        return Response(_as_json(current_releases()), media_type="application/json")

    @api.get("/releases.csv", response_class=Response, responses={200: {"description": "CSV."}})
    def get_the_counts_as_csv() -> Response:
        """The released counts, with a row for each week, area and topic."""
        headers = {"Content-Disposition": 'attachment; filename="releases.csv"'}
        return Response(_as_csv(current_releases()), 200, headers, "text/csv")

    def current_releases() -> Releases:
        return releases_at(Store.open(home, clock).today(), time.monotonic() // RELEASES_SECONDS)

    @lru_cache(maxsize=1)
    def releases_at(today: int, moment: float) -> Releases:
        return Store.open(home, clock).releases()

    @api.get("/docs", include_in_schema=False)
    def describe() -> Response:
        page = Template((FORM.parent / "api.html").read_text("utf-8"), autoescape=True)
        return HTMLResponse(page.render(api.openapi()))

    @api.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        if not isinstance(error, StoreError):
            status = 409 if isinstance(error, StaleCheckout) else 422
            return JSONResponse({"detail": str(error)}, status)
        if not exists(home):
            return JSONResponse({"detail": "Reporting has not been set up here yet."}, 503)
        _log_once(str(error), time.monotonic() // 60)  # The cause names a path: not for visitors.
        return JSONResponse({"detail": _REFUSALS[503]}, 503)

    return api


@lru_cache(maxsize=1)
def _as_json(releases: Releases) -> str:
    return Released(
        areas=releases.plan.map.area_names,
        topics=list(releases.plan.topics),
        weeks=[to_date(week) for week in releases.weeks],
        counts=releases.counts.tolist(),
        words=[
            ReleasedWord(released=to_date(day), topic=topic, word=word, count=count)
            for day, topic, word, count in releases.words.to_numpy()
        ],
    ).model_dump_json()


@lru_cache(maxsize=1)
def _as_csv(releases: Releases) -> bytes:
    return to_csv(releases.all_counts())


async def _read_message(request: Request) -> Message:
    # Another site's page can make a visitor's browser post other types, but not this one.
    if request.headers.get("Content-Type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, _REFUSALS[415])
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY:
                raise HTTPException(413, _REFUSALS[413])
        return Message.model_validate_json(body)
    except ClientDisconnect:
        raise HTTPException(422, _REFUSALS[422]) from None
    except ValidationError as error:
        problem = error.errors()[0]
        field = next((name for name in problem["loc"] if name in Message.model_fields), "message")
        raise HTTPException(422, f"The {field} cannot be used: {problem['msg']}.") from None


@lru_cache(maxsize=8)
def _log_once(problem: str, minute: float) -> None:
    logging.getLogger(__name__).error(problem)


def _guarded(app: ASGIApp) -> ASGIApp:
    """Add the security headers to every response."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(event: "Event") -> Any:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(_HEADERS)
            await send(event)

        await app(scope, receive, send_with_headers)

    return guarded
