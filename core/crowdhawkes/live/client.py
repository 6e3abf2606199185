"""The reporter's client. It does what the form does: the story stays here, and a message goes."""

import secrets
import time
from typing import Any, Self

import httpx
import numpy as np
from pydantic import ValidationError

from crowdhawkes.errors import InputError
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.message import Message
from crowdhawkes.space.grid import OUTSIDE

ATTEMPTS = 4
MAX_TEXT = 2_000


class Reporter:
    """Writes messages for the server at ``url`` from its checkout, and sends them."""

    def __init__(self, url: str, checkout: Checkout) -> None:
        self.url, self.checkout = url, checkout

    @classmethod
    def connect(cls, url: str) -> Self:
        try:
            return cls(url, Checkout.model_validate_json(_call("GET", url, "checkout").content))
        except ValidationError:
            raise InputError(f"{url} is not a crowdhawkes server. Check the address.") from None

    def compose(
        self,
        text: str,
        lon: float | None = None,
        lat: float | None = None,
        area: str | None = None,
        topic: str | None = None,
    ) -> Message:
        """The message for a story and a point, or a named area. Nothing is sent."""
        if len(text) > MAX_TEXT:
            raise InputError(f"A description can be up to {MAX_TEXT:,} characters long.")
        names = [each.name for each in self.checkout.topics]
        chosen = None if topic is None else np.array([_position(topic, names, "topic")])
        reading = self.checkout.read([text], chosen)
        return Message(
            checkout=self.checkout.id,
            cell=self._cell(lon, lat, area),
            topic=int(reading.topics[0]),
            words=[self.checkout.listed[word][1] for word in reading.words],
            id=secrets.token_hex(16),
        )

    def send(self, message: Message) -> None:
        """Send a message, and retry if need be. Its id makes it count only once."""
        _call("POST", self.url, "reports", json=message.model_dump())

    def _cell(self, lon: float | None, lat: float | None, area: str | None) -> int:
        city = self.checkout.map
        if not city.grid.has_places:
            return 0
        if area is not None:
            # Any one fixed cell would become a hotspot of everybody who gave only this area.
            cells = np.flatnonzero(city.cell_areas == _position(area, city.area_names, "area"))
            return secrets.choice(cells.tolist())
        if lon is None or lat is None:
            raise InputError("Say where it happened: a longitude and a latitude, or an area.")
        if (cell := int(city.grid.locate(lon, lat)[0])) == OUTSIDE:
            raise InputError("That place is outside the area that this server covers.")
        return cell


def _position(name: str, names: list[str], kind: str) -> int:
    folded = [each.casefold() for each in names]
    if name.casefold() not in folded:
        raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(names)}.")
    return folded.index(name.casefold())


def _call(method: str, url: str, endpoint: str, **options: Any) -> httpx.Response:
    """Each call has a connection of its own and no cookies, so nothing links one to the next."""
    for attempt in range(ATTEMPTS):
        time.sleep(0.2 * attempt**2)
        try:
            response = httpx.request(
                method, f"{url.rstrip('/')}/api/{endpoint}", timeout=30, **options
            )
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise InputError(f"{url!r} is not an address such as https://example.org.") from None
        except httpx.HTTPError:
            problem = f"{url} cannot be reached. Check the address, and that the server is running."
            continue
        if response.is_success:
            return response
        try:
            problem = str(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            problem = f"{url} answered with status {response.status_code}. Check the address."
        if not response.is_server_error:
            break
    raise InputError(problem)
