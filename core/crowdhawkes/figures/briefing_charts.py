"""The briefing's interactive pictures: patrol boxes, classed hotspots, and shares of flags."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk

from crowdhawkes.figures.maps import label_layer, rectangle_layer, rgba
from crowdhawkes.figures.style import ACCENT, WARM, finish, plain
from crowdhawkes.phrases import amount, reports_amount

MAX_BARS = 15


def box_layers(
    boxes: pd.DataFrame, ticked: Sequence[int], struck: Sequence[tuple[float, float]], dark: bool
) -> list[pdk.Layer]:
    """Patrol boxes to click, the ticked rows filled in, and a cross on each struck-out place."""
    tips = [
        f"{box.place}\n{box.area}, rank {box.rank}\n{reports_amount(box.expected)} expected"
        for box in boxes.itertuples()
    ]
    crosses = pd.DataFrame(list(struck), columns=["lon", "lat"], dtype=float).assign(text="×")
    return [
        _outlines(boxes, tips, dark),
        rectangle_layer(boxes.iloc[ticked], "ticked", rgba(ACCENT), rgba(ACCENT, 0.5), width=4),
        label_layer(crosses, "struck", dark, get_size=22, font_weight=700),
    ]


def hotspot_layers(spots: pd.DataFrame, dark: bool) -> list[pdk.Layer]:
    """Every hotspot's outline, with a diamond on the new and a ring on the fading."""
    tips = [
        f"{spot.place}: {spot.status}\n{spot.reports:,} now, {amount(spot.usual)} usual"
        for spot in spots.itertuples()
    ]
    spots = spots.assign(lon=(spots.west + spots.east) / 2, lat=(spots.south + spots.north) / 2)
    layers = [_outlines(spots, tips, dark)]
    for status, symbol, colour in [("new", "◆", WARM), ("fading", "○", ACCENT)]:
        marked = spots[spots["status"] == status].assign(text=symbol)
        layers.append(label_layer(marked, status, dark, get_size=22, get_color=rgba(colour)))
    return layers


def share_chart(shares: pd.DataFrame, kinds: dict[str, str]) -> go.Figure:
    """The most flagged areas. ``kinds`` names the columns to draw: a bar, then markers on it."""
    top = shares.sort_values(["flags", "reports"], ascending=False).head(MAX_BARS)
    names, (bar, *others) = [plain(name) for name in top["area"]], kinds
    figure = go.Figure(
        go.Bar(
            x=top[bar], y=names, name=kinds[bar], orientation="h", marker_color=ACCENT, width=0.5
        )
    )
    for kind, symbol, colour in zip(
        others, ["diamond", "circle-open"], ["#E69F00", WARM], strict=False
    ):
        marker = {
            "symbol": symbol,
            "color": colour,
            "size": 12,
            "line_width": 2 * ("open" in symbol),
        }
        figure.add_scatter(x=top[kind], y=names, name=kinds[kind], mode="markers", marker=marker)
    figure.update_xaxes(tickformat=".0%", hoverformat=".1%", title="Share of the city's total")
    figure.update_yaxes(type="category", autorange="reversed")
    return finish(figure, 120 + 28 * len(top))


def _outlines(places: pd.DataFrame, tips: list[str], dark: bool) -> pdk.Layer:
    ink = rgba("#FFFFFF" if dark else "#191E2D")
    return rectangle_layer(places.assign(tooltip=tips), "places", ink, width=1.2)
