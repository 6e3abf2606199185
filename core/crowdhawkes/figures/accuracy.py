"""Charts of a backtest, and of a single series' fit."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk
from plotly.subplots import make_subplots

from crowdhawkes.evaluation.results import Backtest
from crowdhawkes.evaluation.trial import caught
from crowdhawkes.figures.maps import point_layer, rectangle_layer, rgba
from crowdhawkes.figures.style import ACCENT, GREY, PALETTE, WARM, finish, plain, translucent
from crowdhawkes.hawkes.boxes import Boxes
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.series import HawkesFit
from crowdhawkes.space.grid import Grid

LABELS = {
    "online": "crowdhawkes",
    "paper": "Published rule",
    "offline": "Offline Hawkes",
    "counts": "Past counts",
    "kde": "Kernel density",
}
MAX_POINTS = 500

_COLOURS = dict(zip(LABELS, [ACCENT, PALETTE[3], PALETTE[1], PALETTE[2], GREY], strict=True))
_SYMBOLS = dict(zip(LABELS, ["circle", "x", "square", "diamond", "triangle-up"], strict=True))
_DASHES = dict(zip(LABELS, ["solid", "dot", "dash", "dashdot", "longdash"], strict=True))


def pai_figure(results: pd.DataFrame) -> go.Figure:
    """Each model's PAI and its interval, by topic, from rows of ``Backtest.results``."""
    figure, topics = go.Figure(), results["topic"].unique()
    for model, rows in results.groupby("model", sort=False):
        figure.add_scatter(
            x=rows["pai"], y=rows["topic"].map(plain), name=LABELS[model], mode="markers",
            orientation="h",
            marker={"color": _COLOURS[model], "symbol": _SYMBOLS[model], "size": 8},
            error_x=_pai_interval(rows, translucent(_COLOURS[model], 0.5)),
            hovertemplate="%{y}: PAI %{x:.1f}",
        )  # fmt: skip
    for row in range(0, len(topics), 2):
        figure.add_shape(
            type="rect", x0=0, x1=1, xref="paper", y0=row - 0.5, y1=row + 0.5, line_width=0,
            fillcolor=translucent(GREY, 0.08), layer="below",
        )  # fmt: skip
    figure.update_layout(scattermode="group", scattergap=0.2)
    figure.update_xaxes(title="PAI (1 is chance), with its 95% interval", rangemode="tozero")
    figure.update_yaxes(type="category", range=[len(topics) - 0.5, -0.5], showgrid=False)
    return finish(figure, 110 + 56 * len(topics))


def hit_curve_figure(backtest: Backtest, topic: str | None = None) -> go.Figure:
    curves = backtest.hit_curves(topic)
    figure = _lines(curves, "%{y:.1%}")
    reach = [0, curves.index.max()]
    figure.add_scatter(
        x=reach, y=reach, name="Chance", mode="lines", line={"color": GREY, "width": 1},
        hoverinfo="skip",
    )  # fmt: skip
    figure.update_xaxes(title="Share of the area flagged", tickformat=".0%", hoverformat=".2%")
    return figure.update_yaxes(title="Share of reports caught", tickformat=".0%")


def pai_over_time_figure(backtest: Backtest, topic: str | None = None) -> go.Figure:
    return _lines(backtest.rolling_pai(topic), "%{y:.1f}").update_yaxes(title="PAI over four weeks")


def totals_figure(backtest: Backtest, topic: str | None = None) -> go.Figure:
    """Each model's forecast of the day's total, over what was reported."""
    figure = _lines(backtest.over_time(topic, "expected"), "%{y:.1f}")
    reports = backtest.over_time(topic, "reports").iloc[:, 0]
    figure.add_bar(x=reports.index, y=reports, name="Reported", marker_color=translucent(GREY, 0.3))
    return figure.update_yaxes(title="Reports")


def day_layers(grid: Grid, flags: Boxes, events: Events, dark: bool) -> list[pdk.Layer]:
    """One day's flagged squares, with large dots for hits and small ones for misses."""
    points = pd.DataFrame({"lon": grid.lon(events.x), "lat": grid.lat(events.y)})
    hit = caught(flags, events)
    blue = "#56B4E9" if dark else ACCENT
    squares = grid.rectangles(flags.x, flags.y)
    return [
        rectangle_layer(squares, "flags", rgba(blue), rgba(blue, 0.2), width=1.2),
        point_layer(points[~hit].dropna().assign(tooltip="Missed"), "misses", rgba(GREY), 3),
        point_layer(points[hit].assign(tooltip="Caught"), "hits", rgba(WARM), 5),
    ]


def published_figure(by_text: pd.DataFrame, by_category: pd.DataFrame) -> go.Figure:
    """M&B's Fig. 3, from the results of ``published_comparison``'s two backtests."""
    titles = ["Published online rule, on topics from text", "Offline Hawkes, on categories"]
    figure = make_subplots(2, 1, shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.1)
    for row, results in enumerate([by_text, by_category], start=1):
        shown = results.nlargest(10, "reports").sort_values("pai")
        figure.add_bar(
            x=shown["pai"], y=shown["topic"].map(plain), orientation="h", row=row, col=1,
            marker_color=shown["model"].map(_COLOURS), showlegend=False,
            error_x=_pai_interval(shown, GREY),
            customdata=shown["reports"],
            hovertemplate="%{y}: PAI %{x:.1f} on %{customdata:,} reports<extra></extra>",
        )  # fmt: skip
    figure.update_xaxes(title="PAI, with its 95% interval", row=2).update_yaxes(type="category")
    return finish(figure.update_annotations(font_size=14), 620)


def rescaling_figure(fit: HawkesFit) -> go.Figure:
    """The time-rescaling plot, less its diagonal: a good fit stays within the band."""
    figure, n_events = go.Figure(), len(fit.rescaled_intervals)
    band = 1.358 / np.sqrt(n_events)  # Kolmogorov's 95% point.
    figure.add_scatter(
        x=[0, 1, 1, 0], y=[-band, -band, band, band], name="95% band", mode="none", fill="toself",
        fillcolor=translucent(GREY, 0.2), hoverinfo="skip",
    )  # fmt: skip
    plain_intervals = fit.intervals[:-1] / fit.intervals[:-1].mean()
    ranks = np.unique(np.linspace(0, n_events - 1, MAX_POINTS).astype(int))
    for name, intervals, line in [
        ("Fitted Hawkes process", fit.rescaled_intervals, {"color": ACCENT}),
        ("Constant rate", plain_intervals, {"color": WARM, "dash": "dot"}),
    ]:
        expected = -np.expm1(-np.sort(intervals)[ranks])
        excess = (ranks + 0.5) / n_events - expected
        figure.add_scatter(x=expected, y=excess, name=name, mode="lines", line=line)
    figure.update_xaxes(title="Expected share of rescaled intervals this short", tickformat=".0%")
    return finish(figure.update_yaxes(title="Observed less expected", tickformat="+.1%"))


def _pai_interval(rows: pd.DataFrame, colour: str) -> dict:
    above, below = rows["pai_high"] - rows["pai"], rows["pai"] - rows["pai_low"]
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.5, "width": 0}


def _lines(table: pd.DataFrame, hover: str) -> go.Figure:
    figure = go.Figure(layout={"hovermode": "x unified"})
    for model, values in table.items():
        width = 3 if model == "online" else 1.5
        figure.add_scatter(
            x=table.index, y=values, name=LABELS[model], hovertemplate=hover,
            mode="lines" if len(table) > 1 else "markers",
            line={"color": _COLOURS[model], "dash": _DASHES[model], "width": width},
        )  # fmt: skip
    return finish(figure, 380)
