"""What a gap is missing: the count across it, its posterior, its types, and who triggered whom."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from crowdhawkes.figures.style import ACCENT, GREY, WARM, finish, plain, shade_gaps, translucent
from crowdhawkes.periods import Gap, step_edges, to_times
from crowdhawkes.reports.table import Reports


def daily_counts(reports: Reports, gaps: Sequence[Gap]) -> go.Figure:
    """Reports a day, or a month, with gaps shaded."""
    edges = step_edges(reports.first_day, reports.end_day, reports.resolution)
    counts = np.diff(np.searchsorted(reports.days, edges))
    line = {"color": ACCENT, "width": 1, "shape": "hv"}
    figure = go.Figure(
        go.Scatter(x=to_times(edges), y=counts, line=line, mode="lines", name="Reports")
    )
    unit = "month" if reports.resolution == "month" else "day"
    figure.update_yaxes(title=f"Reports a {unit}", rangemode="tozero")
    return finish(shade_gaps(figure, gaps), 240)


def cumulative_band(curve: pd.DataFrame, start: object, end: object) -> go.Figure:
    """A ``cumulative()`` curve across the gap from ``start`` to ``end``."""
    figure, time = go.Figure(), curve["time"]
    figure.add_vrect(start, end, fillcolor=translucent(GREY, 0.15), line_width=0, layer="below")
    edge = {"x": time, "mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    figure.add_scatter(y=curve["q95"], showlegend=False, **edge)
    figure.add_scatter(
        y=curve["q05"], name="90% range", fill="tonexty", fillcolor=translucent(WARM, 0.25), **edge
    )
    lines = {
        "mean": ("With the missing", WARM, "dash"),
        "truth": ("The truth", GREY, "solid"),
        "known": ("Recorded", ACCENT, "solid"),
    }
    for column, (name, colour, dash) in lines.items():
        if column in curve:
            line = {"color": colour, "dash": dash}
            figure.add_scatter(x=time, y=curve[column], name=name, mode="lines", line=line)
    figure.update_layout(
        hovermode="x unified", yaxis={"title": "Reports so far", "hoverformat": ",.0f"}
    )
    return finish(figure)


def count_histogram(draws: np.ndarray, truth: float | None = None) -> go.Figure:
    """The posterior of the number missing."""
    width = max(1, round(np.ptp(draws) / 30))
    counts, edges = np.histogram(
        draws, np.arange(draws.min(), draws.max() + width + 1, width) - 0.5
    )
    bars = go.Bar(x=edges[:-1] + width / 2, y=counts / draws.size, marker_color=WARM, name="")
    figure = go.Figure(bars).update_layout(
        bargap=0.05, xaxis_title="Reports missing", yaxis={"title": "Chance", "tickformat": ".0%"}
    )
    if truth is not None:
        figure.add_vline(
            truth, line_color=GREY, annotation_text="The truth", annotation_position="top"
        )
    return finish(figure)


def mark_bars(marks: pd.DataFrame, colours: dict[str, str] | None = None) -> go.Figure:
    """Each type's probability, with its 90% range."""
    marks = marks.sort_values("mean")
    above, below = marks["q95"] - marks["mean"], marks["mean"] - marks["q05"]
    bars = go.Bar(
        x=marks["mean"],
        y=[plain(str(name)) for name in marks.index],
        orientation="h",
        name="",
        marker_color=[(colours or {}).get(name, ACCENT) for name in marks.index],
        error_x={"array": above, "arrayminus": below, "color": GREY},
    )
    axis = {"title": "Chance that a missing report is of this type", "tickformat": ".0%"}
    figure = go.Figure(bars).update_layout(
        xaxis={**axis, "hoverformat": ".1%"}, yaxis_type="category"
    )
    return finish(figure, 110 + 26 * len(marks))


def family_trees(
    events: pd.DataFrame, around: object = None, count: int = 18, smallest: int = 2
) -> go.Figure:
    """Parent–offspring links, a family to a row, for the families nearest a time (or the first).

    ``events`` has ``time`` and ``parent``, a row number or -1, and may have ``missing``.
    """
    parent = events["parent"].to_numpy()
    founder, depth = np.arange(len(events)), np.zeros(len(events))
    while (rising := parent[founder] >= 0).any():
        founder, depth = np.where(rising, parent[founder], founder), depth + rising
    time = events["time"]
    distance = (time - (time.min() if around is None else around)).abs().groupby(founder)
    # By their farthest member, so that one long line of descent does not squeeze the rest.
    nearest = distance.max()[distance.size() >= smallest].nsmallest(count).index.sort_values()
    rows = np.flatnonzero(np.isin(founder, nearest))
    lane = pd.Series(nearest.searchsorted(founder[rows]) + 0.8 - 0.8 * 0.6 ** depth[rows], rows)
    children = rows[parent[rows] >= 0]

    def links(values: pd.Series) -> list:
        ends = zip(values[parent[children]], values[children], strict=True)
        return [value for pair in ends for value in (*pair, None)]

    figure = go.Figure()
    line = {"color": GREY, "width": 1}
    figure.add_scatter(
        x=links(time), y=links(lane), mode="lines", line=line, name="Triggered", hoverinfo="skip"
    )
    missing = np.asarray(events.get("missing", np.zeros(len(events), bool)))[rows]
    for name, which, colour, symbol in (
        ("Recorded", rows[~missing], ACCENT, "circle"),
        ("Missing (simulated)", rows[missing], WARM, "diamond-open"),
    ):
        marker = {"color": colour, "symbol": symbol, "size": np.where(parent[which] < 0, 11, 7)}
        figure.add_scatter(
            x=time[which],
            y=lane[which],
            mode="markers",
            marker=marker,
            name=name,
            hoverinfo="x+name",
        )
    return finish(figure.update_yaxes(visible=False, autorange="reversed"), 420)
