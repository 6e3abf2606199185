"""A dataset's address and a range of dates in, a data frame for ``read_reports`` out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta

import httpx
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.periods import to_day
from crowdhawkes.reports.choice import choose
from crowdhawkes.reports.portals import arcgis, open311, socrata
from crowdhawkes.reports.portals.connection import Connection, Unavailable
from crowdhawkes.reports.portals.presets import preset_for, presets
from crowdhawkes.reports.portals.service import Service, Span
from crowdhawkes.reports.read import read_reports
from crowdhawkes.reports.sheet import frame_sheet
from crowdhawkes.settings import Settings

MAX_ROWS = 10_000_000
MAX_BYTES = 5_000_000_000
"""Of one download, unpacked."""
DAY, YEAR = timedelta(days=1), timedelta(days=365)
EARLIEST, LATEST = date(1970, 1, 2), date(2200, 1, 1)

Progress = Callable[[float], object]
"""Is told the share done, from 0 to 1."""

_DEFAULTS = Settings()
_TOKENS = ("$$app_token", "app_token", "token")


class Portal:
    """One dataset, with its column of dates recognised. :func:`connect` makes it."""

    def __init__(
        self,
        connection: Connection,
        service: Service,
        name: str,
        renamed: dict[str, str],
        settings: Settings,
    ) -> None:
        self._connection, self._service, self._renamed = connection, service, renamed
        self.name = name
        self.sample = service.sample().rename(columns=renamed)
        tables, _ = choose([(name, [frame_sheet(name, self.sample)])], settings)
        self.columns = tables[0].columns
        self.settings = settings.change(time=self.columns.time)
        """For reading what is fetched, by the same column of dates that it was chosen by."""
        dates = {renamed.get(field, field): field for field in service.dates}
        self._date_field = dates.get(self.columns.time or "")

    @property
    def identity(self) -> str:
        """The same for every address of these rows, and free of any token."""
        filters = httpx.QueryParams(sorted(self._service.filters.items()))
        return f"{self._connection.origin.netloc.decode()}/{self._service.key}?{filters}".rstrip(
            "?"
        )

    def fetch(self, start: date, end: date, progress: Progress = float) -> pd.DataFrame:
        """The rows from ``start`` up to but not including ``end``, by the city's clock."""
        if not EARLIEST <= start < end <= LATEST:
            raise InputError(
                f"The dates must run forwards, and lie between {EARLIEST} and {LATEST}."
            )
        # The portal's clock may not be the city's, so the ends are cut here.
        rows = self.download(start - DAY, end + DAY, progress)
        days = self.days(rows)
        rows = rows[~((days < to_day(start)) | (days >= to_day(end)))].reset_index(drop=True)
        if rows.empty:
            raise InputError(
                f'{self.name} has no rows with "{self.columns.time}" from {start} through '
                f"{end - DAY}. Choose other dates."
            )
        rows.attrs["name"] = self.name
        return rows

    def download(self, start: date, end: date, progress: Progress = float) -> pd.DataFrame:
        """The rows in ``[start, end)`` by the portal's clock, or all if it cannot search dates."""
        span = self._span(start, end)
        for _ in range(2):
            expected = self._service.count(span)
            rows = self._gather(span, expected, progress)
            # Deleting a row moves all later ones up, so that one slips between two pages.
            if len(rows) >= (expected or 0):
                return rows.rename(columns=self._renamed).reset_index(drop=True)
        raise Unavailable(
            f"{self.name} gave {len(rows):,} of its {expected:,} rows. It may be in the middle of "
            "an update; try again later."
        )

    def count_before(self, day: date) -> int | None:
        """How many rows a download from ``day`` leaves behind, if the portal can say."""
        return self._service.count(self._span(None, day)) if self._date_field else 0

    def days(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        """Each row's time on the city's clock, in days, or NaN where it has none."""
        days = np.full(len(rows), np.nan)
        if len(rows):
            only_times = self.settings.change(time_only=True, text="", category="", address="")
            timed = read_reports(rows, only_times, name=self.name, outliers=False)
            days[timed.table["row"]] = timed.days
        return days

    def _span(self, start: date | None, end: date) -> Span | None:
        return Span(self._date_field, start, end) if self._date_field else None

    def _gather(self, span: Span | None, expected: int | None, progress: Progress) -> pd.DataFrame:
        self._check_size(expected or 0, 0)
        pages, received, bytes_before = [self._service.sample()[:0]], 0, self._connection.bytes_read
        for page in self._service.pages(span):
            pages.append(page.rows)
            received += len(page.rows)
            self._check_size(received, self._connection.bytes_read - bytes_before)
            progress(page.done or min(received / (expected or 1), 1))
        rows = pd.concat(pages)
        return rows[~rows.index.duplicated()]

    def _check_size(self, rows: int, size: int) -> None:
        if rows > MAX_ROWS or size > MAX_BYTES:
            cure = (
                "Choose fewer dates."
                if self._date_field
                else f'The portal cannot search "{self.columns.time}" by date; name another column.'
            )
            raise InputError(
                f"That is over the limit of {MAX_ROWS:,} rows or {MAX_BYTES / 1e9:g} GB. {cure}"
            )


@contextmanager
def connect(
    address: str,
    settings: Settings = _DEFAULTS,
    token: str | None = None,
    public_only: bool = False,
) -> Iterator[Portal]:
    """Open a preset, or a Socrata, ArcGIS or Open311 dataset by its address."""
    preset = preset_for(address)
    url = _parse(preset.address if preset else address)
    token = token or next((url.params[key] for key in _TOKENS if key in url.params), None)
    renamed = preset.columns if preset else {}
    origin = httpx.URL(scheme=url.scheme, netloc=url.netloc)
    connection = Connection(origin, token, public_only)
    try:
        service = _service(connection, url, list(renamed))
        name = preset.title if preset else service.title[:100] or url.host
        yield Portal(connection, service, name, renamed, settings)
    finally:
        connection.close()


def _parse(address: str) -> httpx.URL:
    # The address is never quoted back, as it may hold a token.
    try:
        url = httpx.URL(address.strip() if "://" in address else f"https://{address.strip()}")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise _unknown_address()


def _service(connection: Connection, url: httpx.URL, only: list[str]) -> Service:
    if arcgis.PATH.fullmatch(url.path):
        return arcgis.ArcGis(connection, url)
    if open311.PATH.fullmatch(url.path):
        return open311.Open311(connection, url)
    if socrata.PATH.fullmatch(url.path):
        return socrata.Socrata(connection, url, only)
    raise _unknown_address()


def _unknown_address() -> InputError:
    return InputError(
        "That is not the address of a dataset. Give a Socrata dataset's (…/abcd-1234), an ArcGIS "
        "layer's (…/FeatureServer/0), an Open311 server's (…/requests.json), or one of the "
        f"presets: {', '.join(presets())}."
    )
