"""The briefing's interactive pictures: classed hotspots, and each area's share of flags."""

import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk

from crowdhawkes.figures.maps import flag_layers, label_layer, rgba
from crowdhawkes.figures.style import ACCENT, GREY, WARM, finish, plain
from crowdhawkes.phrases import amount

MAX_BARS = 15


def hotspot_layers(spots: pd.DataFrame, dark: bool) -> list[pdk.Layer]:
    """Every hotspot's outline, with a diamond on the new and a ring on the fading."""
    tips = [
        f"{spot.place}: {spot.status}\n{spot.reports:,} now, {amount(spot.usual)} usual"
        for spot in spots.itertuples()
    ]
    spots = spots.assign(lon=(spots.west + spots.east) / 2, lat=(spots.south + spots.north) / 2)
    layers = flag_layers(spots.assign(tooltip=tips, rank=0), dark)[:1]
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
    for kind, symbol, colour in zip(others, ["diamond", "circle"], ["#E69F00", GREY], strict=False):
        marker = {"symbol": symbol, "color": colour, "size": 11}
        figure.add_scatter(x=top[kind], y=names, name=kinds[kind], mode="markers", marker=marker)
    figure.update_xaxes(tickformat=".0%", hoverformat=".1%", title="Share of the city's")
    figure.update_yaxes(type="category", autorange="reversed")
    return finish(figure, 120 + 28 * len(top))
