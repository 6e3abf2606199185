"""Metres on the ground: a city's equal-area projection, and points too far off to belong."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

RADIUS = 6_371_007.2
"""Of the sphere with the Earth's area, in metres."""


@dataclass(frozen=True)
class Projection:
    """Cylindrical equal-area, true to scale at ``latitude``. Each axis converts on its own."""

    latitude: float

    @classmethod
    def around(cls, lat: ArrayLike) -> Self:
        """Centred on a city. Rounding gives this week's export the same cells as last week's."""
        return cls(float(np.clip(np.round(np.median(np.asarray(lat)) * 2) / 2, -85, 85)))

    @property
    def _scale(self) -> float:
        return float(np.cos(np.radians(self.latitude)))

    def x(self, lon: ArrayLike) -> NDArray[np.float64]:
        return np.radians(lon) * (RADIUS * self._scale)

    def y(self, lat: ArrayLike) -> NDArray[np.float64]:
        return np.sin(np.radians(lat)) * (RADIUS / self._scale)

    def lon(self, x: ArrayLike) -> NDArray[np.float64]:
        return np.degrees(np.divide(x, RADIUS * self._scale))

    def lat(self, y: ArrayLike) -> NDArray[np.float64]:
        return np.degrees(np.arcsin(np.clip(np.multiply(y, self._scale / RADIUS), -1, 1)))


def strays(lon: NDArray[np.float64], lat: NDArray[np.float64], margin: float) -> NDArray[np.bool_]:
    """Which points lie beyond an empty ring around the city.

    The ring is at least as wide as all that it encloses, plus ``margin`` metres, and encloses at
    least four points in five. So a thin rural fringe is kept, and a geocoder's default is not.
    """
    projection = Projection.around(lat)
    x, y = projection.x(lon), projection.y(lat)
    distance = np.hypot(x - np.median(x), y - np.median(y))
    inner = int(np.ceil(0.8 * len(distance))) - 1
    outer = np.sort(np.partition(distance, inner)[inner:])
    rings = np.flatnonzero(outer[1:] > 2 * outer[:-1] + margin)
    return distance > (outer[rings[0]] if len(rings) else np.inf)
