"""Per-cell values as one small picture, which draws far faster than thousands of polygons."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from crowdhawkes.phrases import amount
from crowdhawkes.space.grid import Grid

# From a faint grey that shows the study area, through yellow to deep red. Darkness and opacity
# rise together, so the order holds without colour vision.
_STOPS = np.array([0, 0.14, 0.3, 0.55, 0.8, 1])
_LIGHT = np.array(
    [(140, 145, 155, 26), (235, 205, 120, 60), (253, 200, 90, 150), (245, 130, 50, 205),
     (215, 45, 35, 230), (130, 0, 45, 245)]
)  # fmt: skip
_DARK = np.array(
    [(140, 145, 155, 30), (110, 60, 130, 80), (150, 45, 115, 160), (225, 85, 65, 215),
     (250, 165, 40, 235), (252, 245, 150, 250)]
)  # fmt: skip
_LEVELS = 63
_ROWS_PER_CELL = 4
_MERCATOR_LIMIT = 85


@dataclass(frozen=True)
class HeatScale:
    """Colour by square root, from 0 to ``top``, since a few cells hold most of the reports."""

    top: float
    dark: bool = False

    @classmethod
    def fitting(cls, values: NDArray[np.float64], dark: bool = False) -> Self:
        """A scale that one outsized cell cannot wash out."""
        top = np.quantile(values, 0.998) or values.max()
        return cls(float(top) or 1.0, dark)

    def levels(self, values: NDArray[np.float64]) -> NDArray[np.uint8]:
        """Each value's row of the palette. Row 0 is clear, for what is outside the study area."""
        return 1 + np.rint(np.sqrt(np.clip(values / self.top, 0, 1)) * (_LEVELS - 1)).astype(
            np.uint8
        )

    def palette(self) -> NDArray[np.uint8]:
        stops, at = _DARK if self.dark else _LIGHT, np.linspace(0, 1, _LEVELS)
        ramp = np.column_stack([np.interp(at, _STOPS, channel) for channel in stops.T])
        return np.vstack([np.zeros(4), ramp]).astype(np.uint8)

    def legend(self, unit: str) -> str:
        """An HTML colour bar."""
        colours = ",".join(
            f"rgba({r},{g},{b},{a / 255:.2f})" for r, g, b, a in self.palette()[1::6]
        )
        return (
            '<div style="display:flex;flex-wrap:wrap;gap:.5em;align-items:center;font-size:.85rem">'
            f'0<span style="width:9em;height:.7em;background:linear-gradient(90deg,{colours})">'
            f"</span>{amount(self.top)}+ {html.escape(unit)}</div>"
        )


def heat_extent(grid: Grid) -> list[float]:
    """West, south, east and north of the picture."""
    south, north = np.clip(grid.lat_edges[[0, -1]], -_MERCATOR_LIMIT, _MERCATOR_LIMIT)
    return [float(grid.lon_edges[0]), float(south), float(grid.lon_edges[-1]), float(north)]


def heat_image(grid: Grid, values: NDArray[np.float64], scale: HeatScale) -> str:
    """A PNG data URL to stretch over ``heat_extent`` on a web map."""
    # Equal-area rows are not evenly spaced in Mercator; across a big city they slip half a cell.
    _, south, _, north = heat_extent(grid)
    edges = np.linspace(mercator(north), mercator(south), len(grid.mask) * _ROWS_PER_CELL + 1)
    latitudes = np.degrees(np.arctan(np.sinh((edges[:-1] + edges[1:]) / 2)))
    image = Image.fromarray(grid.raster(scale.levels(values))[grid.y(latitudes).astype(int)])
    image.putpalette(scale.palette().tobytes(), "RGBA")
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def mercator(lat: float) -> float:
    return float(np.arcsinh(np.tan(np.radians(lat))))
