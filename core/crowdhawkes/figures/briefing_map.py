"""The briefing's map as plain SVG shapes, which print sharply and fetch nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.briefing.week import Briefing
from crowdhawkes.briefing.wording import shortened
from crowdhawkes.figures.heat import HeatScale, heat_extent, heat_image
from crowdhawkes.figures.maps import MAX_LABELS, MAX_STREET_POINTS
from crowdhawkes.space.areas import polygon
from crowdhawkes.space.grid import Grid

WIDTH = 384
"""The room for the map, in CSS pixels, as are all lengths here."""
KEY_RADIUS = 6.0
MIN_BOX = 2.4
MAX_BOXES = 250
LETTER_WIDTH = 4.2
MAX_LETTERS = 18


@dataclass(frozen=True)
class Mark:
    """Words or a symbol at ``x``, ``y``, about the point ``to_x``, ``to_y``."""

    text: str
    x: float
    y: float
    to_x: float = 0
    to_y: float = 0


class Paper:
    """Web Mercator, scaled to fit some cells, with y running down."""

    def __init__(self, grid: Grid, cells: NDArray, height: int) -> None:
        columns, rows = grid.columns[cells], grid.rows[cells]
        west, east = grid.lon([columns.min() - 2, columns.max() + 3])
        south, north = grid.lat([rows.min() - 2, rows.max() + 3])
        self._corner, far = _mercator([west, east], [north, south])
        self.scale = (np.array([WIDTH, height]) / (far - self._corner)).min()
        self.width, self.height = ((far - self._corner) * self.scale).round(1)
        self.cell = np.radians(np.diff(grid.lon_edges[:2])[0]) * self.scale

    def points(self, lon: ArrayLike, lat: ArrayLike) -> NDArray[np.float64]:
        return ((_mercator(lon, lat) - self._corner) * self.scale).round(1)

    def middles(self, boxes: pd.DataFrame) -> NDArray[np.float64]:
        return self.points((boxes.west + boxes.east) / 2, (boxes.south + boxes.north) / 2)

    def path(self, lines: ArrayLike) -> str:
        """Lines as one SVG path, without detail too fine to print."""
        drawn = shapely.transform(shapely.get_parts(lines), lambda at: self.points(*at.T))
        drawn = shapely.simplify(drawn[np.argsort(-shapely.length(drawn))], 0.25)
        drawn = drawn[np.cumsum(shapely.get_num_coordinates(drawn)) <= MAX_STREET_POINTS]
        return "".join(
            "M" + " ".join(f"{x:g},{y:g}" for x, y in shapely.get_coordinates(line).tolist())
            for line in drawn
        )


class BriefingMap:
    """The week's forecast under area borders, patrol boxes, and hotspots that have changed."""

    def __init__(
        self, briefing: Briefing, keyed: pd.DataFrame, streets: NDArray | None, height: int
    ) -> None:
        grid, settings = briefing.replay.grid, briefing.replay.settings
        expected = briefing.forecast.combined(briefing.topics)
        self.paper = paper = Paper(grid, _framed(briefing, expected), height)
        scale = HeatScale.fitting(expected)
        self.heat = heat_image(grid, expected, scale)
        self.legend = scale.legend("reports per cell this week")
        west, south, east, north = heat_extent(grid)
        self.corner, far = paper.points([west, east], [north, south])
        self.extent = (far - self.corner).round(1)

        areas = [polygon(area.outline) for area in settings.areas]
        outlines = areas or [polygon(text) for text in filter(None, [settings.boundary])]
        self.borders = paper.path(shapely.boundary(outlines)) if outlines else ""
        self.streets = "" if streets is None else paper.path(streets)
        self.box = round(max(paper.cell, MIN_BOX), 1)
        boxes = briefing.boxes.nlargest(MAX_BOXES, "expected")
        self.boxes = np.unique(paper.middles(boxes) - self.box / 2, axis=0).round(1).tolist()
        self.bar = _scale_bar(grid.cell_size / paper.cell)

        spots = briefing.hotspots[briefing.hotspots["status"] != "persistent"]
        points = paper.middles(spots).tolist()
        self.spots = [Mark(text, *at) for text, at in zip(spots["status"], points, strict=True)]
        self.keys: list[Mark] = []
        self._taken = [(x, y, 3.0, 3.0) for x, y in [*points, *paper.middles(keyed).tolist()]]
        self.numbers = [self._key(x, y) for x, y in paper.middles(keyed).tolist()]
        """For each row of ``keyed``, its number on the map."""
        self.names: list[Mark] = []
        if 0 < len(areas) <= MAX_LABELS:
            inside = shapely.get_coordinates(shapely.point_on_surface(areas))
            widths = np.radians(np.diff(shapely.bounds(areas)[:, ::2])[:, 0]) * paper.scale
            for area, at, width in zip(
                settings.areas, paper.points(*inside.T), widths, strict=True
            ):
                self._name(shortened(area.name, MAX_LETTERS), float(at[0]), float(at[1]), width)

    def _key(self, x: float, y: float) -> str:
        """Boxes that overlap, as those of different shifts often do, share a number."""
        for key in self.keys:
            if max(abs(key.to_x - x), abs(key.to_y - y)) < 0.9 * self.paper.cell:
                return key.text
        reach = KEY_RADIUS + self.box + 2
        turns = np.exp(1j * np.pi * (np.arange(12) / 6 - 0.25))
        offsets = np.outer(reach + 2 * KEY_RADIUS * np.arange(4), turns).ravel()
        around = [(round(x + step.real, 1), round(y + step.imag, 1)) for step in offsets.tolist()]
        free = self._claim(around, KEY_RADIUS, KEY_RADIUS) or around[0]
        self.keys.append(Mark(str(len(self.keys) + 1), free[0], free[1], x, y))
        return self.keys[-1].text

    def _name(self, text: str, x: float, y: float, room: float) -> None:
        """A name that is wider than its area would seem to belong to the next, and is left off."""
        width = len(text) * LETTER_WIDTH
        near = [(x, round(y + step * room, 1)) for step in (0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3)]
        if width <= room and (free := self._claim(near, width / 2, 3.5)):
            self.names.append(Mark(text, *free))

    def _claim(
        self, candidates: Iterable[tuple[float, float]], half_width: float, half_height: float
    ) -> tuple[float, float] | None:
        """The first of these places that is on the map and covers nothing drawn before."""
        for x, y in candidates:
            fits = half_width <= x <= self.paper.width - half_width
            fits &= half_height <= y <= self.paper.height - half_height
            if fits and not any(
                abs(x - other_x) < half_width + width and abs(y - other_y) < half_height + height
                for other_x, other_y, width, height in self._taken
            ):
                self._taken.append((x, y, half_width, half_height))
                return x, y
        return None


def _framed(briefing: Briefing, expected: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The cells to fit on the map. A few stray reports should not shrink the city to a dot."""
    replay, framed = briefing.replay, np.ones(len(expected), dtype=bool)
    if briefing.has_areas:
        framed = replay.cell_areas >= 0
    elif not replay.settings.boundary:
        for along in (replay.grid.columns, replay.grid.rows):
            weights = expected + 1e-12
            low, high = np.quantile(along, [0.002, 0.998], method="inverted_cdf", weights=weights)
            framed &= (along >= low) & (along <= high)
    framed[briefing.boxes["cell"]] = True
    return framed


def _mercator(lon: ArrayLike, lat: ArrayLike) -> NDArray[np.float64]:
    north = np.arcsinh(np.tan(np.radians(np.clip(np.asarray(lat), -85, 85))))
    return np.column_stack([np.radians(lon), -north])


def _scale_bar(metres_per_unit: float) -> Mark:
    """A round distance of up to a sixth of the map; ``x`` is its length."""
    target = metres_per_unit * WIDTH / 6
    metres = max(m for m in np.outer([1, 2, 5], 10 ** np.arange(8)).ravel() if m <= target)
    text = f"{metres / 1000:,g} km" if metres >= 1000 else f"{metres} m"
    return Mark(text, round(metres / metres_per_unit, 1), 0)
