"""pydeck maps that are drawn locally, and fetch nothing unless given a tile style."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import shapely
from numpy.typing import NDArray
from pydeck.bindings.json_tools import default_serialize
from pydeck.types import String

from crowdhawkes.figures.heat import HeatScale, heat_extent, heat_image, mercator
from crowdhawkes.figures.style import ACCENT
from crowdhawkes.hawkes.forecast import Forecast
from crowdhawkes.settings import Area
from crowdhawkes.space.areas import polygon
from crowdhawkes.space.grid import Grid

MAX_STREET_POINTS = 30_000
MAX_LABELS = 80

Colour = Sequence[int]


def rgba(colour: str, opacity: float = 1) -> list[int]:
    return [*bytes.fromhex(colour.removeprefix("#")), round(255 * opacity)]


def heat_layer(grid: Grid, values: NDArray[np.float64], scale: HeatScale) -> pdk.Layer:
    return pdk.Layer(
        "BitmapLayer",
        id="heat",
        image=String(heat_image(grid, values, scale)),
        bounds=heat_extent(grid),
        texture_parameters={"minFilter": "nearest", "magFilter": "nearest"},
    )


def rectangle_layer(
    boxes: pd.DataFrame, name: str, line: Colour, fill: Colour = (0, 0, 0, 1), width: float = 2
) -> pdk.Layer:
    """Clickable outlines. ``boxes`` has west, south, east and north, and may have ``tooltip``."""
    corners = boxes[["west", "south", "east", "south", "east", "north", "west", "north"]]
    shapes = corners.to_numpy().reshape(-1, 4, 2).round(6).tolist()
    return pdk.Layer(
        "PolygonLayer",
        id=name,
        data=_records(boxes, shape=shapes),
        get_polygon="shape",
        get_fill_color=list(fill),
        get_line_color=list(line),
        get_line_width=width,
        line_width_units=String("pixels"),
        pickable="tooltip" in boxes,
    )


def point_layer(points: pd.DataFrame, name: str, fill: Colour, radius: float = 3) -> pdk.Layer:
    """Dots. ``points`` has lon and lat, and may have ``tooltip`` and its own ``colour``."""
    own = {"colour": points["colour"].to_list()} if "colour" in points else {}
    return pdk.Layer(
        "ScatterplotLayer",
        id=name,
        data=_records(points, at=points[["lon", "lat"]].to_numpy().round(6).tolist(), **own),
        get_position="at",
        get_fill_color="colour" if own else list(fill),
        get_radius=radius,
        radius_units=String("pixels"),
        pickable="tooltip" in points,
    )


def label_layer(labels: pd.DataFrame, name: str, dark: bool, **style: Any) -> pdk.Layer:
    """Words on the map. ``labels`` has lon, lat and text."""
    at = labels[["lon", "lat"]].to_numpy().round(6).tolist()
    return pdk.Layer(
        "TextLayer",
        id=name,
        data=_records(labels, at=at, text=[_inert(text) for text in labels["text"]]),
        get_position="at",
        get_text="text",
        character_set=String("auto"),
        font_family=String("sans-serif"),
        font_settings={"sdf": True, "fontSize": 24, "radius": 8, "buffer": 6, "smoothing": 0.16},
        outline_width=5,
        outline_color=[14, 17, 23, 230] if dark else [255, 255, 255, 230],
        **{"get_size": 12, "get_color": [205, 210, 218] if dark else [70, 76, 88], **style},
    )


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What every map of one city shares: its frame, areas, streets and, if asked for, tiles."""

    grid: Grid
    areas: tuple[Area, ...] = ()
    boundary: str | None = None
    streets: NDArray[np.object_] | None = None
    tile_style: str | None = None
    dark: bool = False

    def deck(
        self,
        below: Sequence[pdk.Layer] = (),
        above: Sequence[pdk.Layer] = (),
        width: int = 640,
        height: int = 520,
    ) -> pdk.Deck:
        """A map with some layers under the streets and names, and some over them."""
        tiles = {"map_provider": "carto", "map_style": self.tile_style}
        return _Deck(
            [*below, *self._layers(), *above],
            initial_view_state=self._view(width, height),
            tooltip={"text": "{tooltip}"},
            **(tiles if self.tile_style else {"map_provider": None}),
        )

    def _layers(self) -> list[pdk.Layer]:
        grey = [170, 176, 188] if self.dark else [95, 102, 115]
        layers = []
        if self.streets is not None and not self.tile_style:
            layers.append(_path_layer("streets", _longest(self.streets), [*grey, 55], 0.7))
        outlines = tuple(filter(None, [self.boundary, *(area.outline for area in self.areas)]))
        if outlines:
            layers.append(_path_layer("outlines", _borders(outlines), [*grey, 150], 1.1))
        if 0 < len(self.areas) <= MAX_LABELS:
            spots = [_label_spot(polygon(area.outline)) for area in self.areas]
            names = pd.DataFrame(shapely.get_coordinates(spots), columns=["lon", "lat"])
            names["text"] = [area.name for area in self.areas]
            layers.append(label_layer(names, "names", self.dark))
        return layers

    def _view(self, width: int, height: int) -> pdk.ViewState:
        # A few outlying cells should not shrink the city to a dot.
        west, east = self.grid.lon(
            np.quantile(self.grid.columns, [0.003, 0.997]) + np.array([-1, 2])
        )
        south, north = self.grid.lat(
            np.quantile(self.grid.rows, [0.003, 0.997]) + np.array([-1, 2])
        )
        bottom, top = mercator(max(south, -80)), mercator(min(north, 80))
        pixels_per_radian = min(width / np.radians(east - west), height / (top - bottom))
        return pdk.ViewState(
            longitude=float(west + east) / 2,
            latitude=float(np.degrees(np.arctan(np.sinh((bottom + top) / 2)))),
            zoom=float(np.log2(0.96 * pixels_per_radian * 2 * np.pi / 512)),
        )


def flag_layers(flags: pd.DataFrame, dark: bool, chosen: int | None = None) -> list[pdk.Layer]:
    """Ranked cells or boxes: outlines to click, each cluster's best rank, and the chosen row."""
    ink = [255, 255, 255] if dark else [25, 30, 45]
    corners = flags[["east", "north"]].to_numpy()
    apart = np.abs(corners[:, None] - corners) / (corners - flags[["west", "south"]].to_numpy())
    crowded = np.tril(apart.max(axis=2) < max(2.5, apart.max(initial=0) / 18), -1).any(axis=1)
    first = flags[~crowded].head(12)
    ranks = pd.DataFrame({"lon": first["east"], "lat": first["north"]})
    ranks["text"] = first["rank"].astype(str)
    picked = flags.iloc[[] if chosen is None else [chosen]].drop(columns="tooltip", errors="ignore")
    return [
        rectangle_layer(flags, "flags", ink, width=1.2),
        rectangle_layer(picked, "chosen", rgba("#56B4E9" if dark else ACCENT), width=4),
        label_layer(ranks, "ranks", dark, get_color=ink, font_weight=700, get_pixel_offset=[6, -6]),
    ]


def forecast_map(
    forecast: Forecast, topics: Sequence[int] | None = None, backdrop: Backdrop | None = None
) -> pdk.Deck:
    """A forecast's intensities and top cells, for a notebook."""
    backdrop = backdrop or Backdrop(forecast.grid)
    expected, top = forecast.combined(topics), forecast.top_cells(topics=topics)
    top["tooltip"] = top["expected"].map("{:.2g} reports expected".format)
    heat = heat_layer(forecast.grid, expected, HeatScale.fitting(expected, backdrop.dark))
    return backdrop.deck([heat], flag_layers(top, backdrop.dark))


class _Deck(pdk.Deck):
    def to_json(self) -> str:
        # pydeck indents, which bypasses the C encoder and makes a street map ten times slower.
        return json.dumps(self, default=default_serialize, separators=(",", ":"))


def _records(frame: pd.DataFrame, **fields: list) -> list[dict[str, Any]]:
    if "tooltip" in frame:
        fields["tooltip"] = [_inert(text) for text in frame["tooltip"]]
    return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]


def _inert(text: str) -> str:
    """deck.gl reads a string that starts with "@@" as an expression."""
    return f" {text}" if text.startswith("@@") else text


def _label_spot(shape: shapely.Geometry) -> shapely.Point:
    """Above the middle, which is where an area's hotspot most often is."""
    west, south, east, north = shape.bounds
    return shapely.clip_by_rect(shape, west, (south + north) / 2, east, north).point_on_surface()


def _path_layer(name: str, paths: list[dict], colour: Colour, width: float) -> pdk.Layer:
    return pdk.Layer(
        "PathLayer",
        id=name,
        data=paths,
        get_path="path",
        get_color=list(colour),
        get_width=width,
        width_units=String("pixels"),
    )


def _paths(lines: NDArray[np.object_]) -> list[dict]:
    points = shapely.get_coordinates(lines).round(5).tolist()
    ends = np.cumsum(shapely.get_num_coordinates(lines)).tolist()
    return [{"path": points[start:end]} for start, end in zip([0, *ends], ends, strict=False)]


def _longest(lines: NDArray[np.object_]) -> list[dict]:
    lines = lines[np.argsort(-shapely.length(lines))]
    return _paths(lines[np.cumsum(shapely.get_num_coordinates(lines)) <= MAX_STREET_POINTS])


@lru_cache(maxsize=4)
def _borders(outlines: tuple[str, ...]) -> list[dict]:
    shapes = shapely.simplify([polygon(outline) for outline in outlines], 5e-5)
    return _paths(shapely.get_parts(shapely.boundary(shapes)))
