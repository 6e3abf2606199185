"""One look for every figure: topic colours, chart layout, and text that stays text."""

import html
from collections.abc import Iterable

import plotly.graph_objects as go

from crowdhawkes.periods import Gap
from crowdhawkes.settings import OTHER

GREY = "#8A8F98"
ACCENT = "#0072B2"
WARM = "#D55E00"

# Mostly Okabe and Ito's colour-blind-safe set, then Paul Tol's; readable on light and on dark.
PALETTE = (
    *(ACCENT, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", WARM),
    *("#999933", "#8855CC", "#A6663A", "#CC3355", "#44AA99", "#AA4499"),
)


def topic_colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each of a model's topics. It goes by position, so renaming keeps it."""
    return {
        name: GREY if name == OTHER else PALETTE[position % len(PALETTE)]
        for position, name in enumerate(names)
    }


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: str) -> str:
    """Users' text for a Plotly label, which would otherwise read tags and templates in it."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def finish(figure: go.Figure, height: int = 340) -> go.Figure:
    """Tight margins and a legend on top. Backgrounds and fonts are left to the viewer's theme."""
    return figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 36, "b": 8},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "title": None},
    )


def gap_shape(gap: Gap) -> dict[str, object]:
    """A grey band, the full height of a chart, over a period whose records are missing."""
    return {
        "type": "rect", "x0": gap.start.isoformat(), "x1": gap.end.isoformat(), "y0": 0, "y1": 1,
        "yref": "paper", "line": {"width": 0}, "fillcolor": translucent(GREY, 0.25),
        "layer": "below",
    }  # fmt: skip


def shade_gaps(figure: go.Figure, gaps: Iterable[Gap]) -> go.Figure:
    """Grey out the periods whose records are missing, with one entry in the legend."""
    for position, gap in enumerate(gaps):
        figure.add_shape(
            gap_shape(gap), name="Records missing", legendgroup="gaps", showlegend=position == 0
        )
    return figure
