"""Hawkes intensities over time."""

import itertools
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from crowdhawkes.figures.style import (
    ACCENT,
    GREY,
    finish,
    gap_shape,
    plain,
    shade_gaps,
    translucent,
)
from crowdhawkes.periods import Gap

MAX_POINTS = 220
MAX_BARS = 40
"""More are drawn as one filled outline, which looks the same and is far quicker in a browser."""
_DASHES = ("solid", "5px,2px", "2px,2px", "9px,2px", "7px,2px,2px,2px")
_PANEL, _HEADING, _AXIS = 105, 58, 32
"""Heights in pixels of the parts of one small multiple."""


def intensity_lines(
    intensity: pd.DataFrame,
    colours: Mapping[str, str],
    gaps: Sequence[Gap] = (),
    height: int = 300,
) -> go.Figure:
    """Some topics' intensities on one pair of axes."""
    smooth = _thinned(intensity)
    styles = zip(smooth, itertools.cycle(_DASHES))
    figure = go.Figure(
        [_line(smooth[name], colours.get(name, GREY), dash) for name, dash in styles]
    )
    figure.update_layout(
        yaxis={"title": "Expected reports a day", "rangemode": "tozero"},
        xaxis=_date_axis(intensity),
        hovermode="x unified",
        showlegend=len(smooth.columns) > 1,
    )
    return finish(shade_gaps(figure, _within(gaps, intensity)), height)


def intensity_panels(
    intensity: pd.DataFrame,
    colours: Mapping[str, str],
    keywords: Mapping[str, Sequence[str]] | None = None,
    counts: pd.DataFrame | None = None,
    gaps: Sequence[Gap] = (),
    columns: int = 2,
) -> go.Figure:
    """One panel per column of ``intensity``, headed by its keywords (M&B Fig. 5).

    The line is the model's intensity, and the grey marks are what was reported.
    """
    smooth = _thinned(intensity)
    columns = min(columns, len(smooth.columns))
    row = _PANEL + _HEADING + _AXIS
    height = row * -(-len(smooth.columns) // columns)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": [], "showlegend": False, "bargap": 0}
    for panel, name in enumerate(smooth):
        suffix = str(panel + 1) if panel else ""
        x, y = f"x{suffix}", f"y{suffix}"
        left, top = panel % columns / columns, 1 - (panel // columns * row + _HEADING) / height
        across = [left + 0.06 / columns**0.5, left + 1 / columns - 0.01]
        dates = {**_date_axis(intensity), "matches": "x" if panel else None}
        layout[f"xaxis{suffix}"] = {"domain": across, "anchor": y, **dates}
        layout[f"yaxis{suffix}"] = {
            "domain": [top - _PANEL / height, top], "anchor": x, "rangemode": "tozero", "nticks": 4,
            "ticksuffix": " a day", "showticksuffix": "last",
        }  # fmt: skip
        if counts is not None:
            traces.append({**_reported(counts[name]), "xaxis": x, "yaxis": y})
        traces.append({**_line(smooth[name], colours.get(name, GREY)), "xaxis": x, "yaxis": y})
        layout["annotations"].append(_heading(name, (keywords or {}).get(name, ()), x, y))
        layout["shapes"] += [_shade(gap, x, y) for gap in _within(gaps, intensity)]
    layout |= {"height": height, "margin": {"l": 8, "r": 8, "t": 0, "b": 0}, "hovermode": "x"}
    return go.Figure(traces, layout, _validate=False)  # Validation would be most of a page's time.


def cause_bars(causes: pd.Series) -> go.Figure:
    """What an expected count is made of, as shares."""
    shares = causes / (causes.sum() or 1)
    bars = go.Bar(
        x=shares, y=shares.index.str.capitalize(), orientation="h", marker_color=ACCENT,
        texttemplate="%{x:.0%}", textposition="outside", hoverinfo="skip",
    )  # fmt: skip
    layout = {
        "xaxis": {"visible": False, "range": [0, 1.15], "fixedrange": True},
        "yaxis": {"autorange": "reversed", "fixedrange": True},
        "height": 100,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
    }
    return go.Figure(bars, layout)


def _date_axis(daily: pd.DataFrame) -> dict[str, Any]:
    """Left alone, Plotly would mark a few days' axis in hours."""
    return {"dtick": 86_400_000, "tickformat": "%-d %b"} if len(daily) < 7 else {"nticks": 7}


def _thinned(daily: pd.DataFrame) -> pd.DataFrame:
    """Means over whole weeks once days are too many to see, counted back from the last."""
    if len(daily) <= MAX_POINTS:
        return daily
    step = 7 * -(-len(daily) // (7 * MAX_POINTS))
    whole = daily.iloc[len(daily) % step :]
    means = whole.to_numpy(dtype=float).reshape(-1, step, whole.shape[1]).mean(axis=1)
    return pd.DataFrame(means, whole.index[step // 2 :: step], whole.columns)


def _series(values: pd.Series) -> dict[str, Any]:
    dates = np.datetime_as_string(values.index.to_numpy(), "D").tolist()
    return {"x": dates, "y": values.to_numpy(dtype=np.float32)}


def _line(values: pd.Series, colour: str, dash: str = "solid") -> dict[str, Any]:
    return {
        "type": "scatter", "mode": "lines" if len(values) > 1 else "markers", **_series(values),
        "name": plain(str(values.name)), "line": {"color": colour, "width": 2, "dash": dash},
        "hovertemplate": "%{y:.3~r} expected a day",
    }  # fmt: skip


def _reported(daily: pd.Series) -> dict[str, Any]:
    """Bars, or ticks along the axis where a bar for a lone report would dwarf the intensity."""
    if len(daily) <= MAX_POINTS and daily.mean() < 0.7:
        days = daily[daily > 0]
        return {
            "type": "scatter", "mode": "markers", **_series(days * 0), "text": days.to_list(),
            "marker": {"symbol": "line-ns-open", "color": GREY, "size": 12}, "cliponaxis": False,
            "hovertemplate": "%{text} reported<extra></extra>",
        }  # fmt: skip
    values = _thinned(daily.to_frame()).iloc[:, 0]
    grey = translucent(GREY, 0.3)
    bars: dict[str, Any] = {"type": "bar", "marker": {"color": grey}}
    if len(values) > MAX_BARS:
        steps = {"shape": "hvh", "width": 0, "color": GREY}
        bars = {
            "type": "scatter",
            "mode": "lines",
            "line": steps,
            "fill": "tozeroy",
            "fillcolor": grey,
        }
    return {**bars, **_series(values), "hovertemplate": "%{y:.3~r} reported a day<extra></extra>"}


def _heading(name: str, words: Sequence[str], x: str, y: str) -> dict[str, Any]:
    keywords = plain(textwrap.shorten(", ".join(words), 78, placeholder=""))
    title = plain(textwrap.shorten(name, 60, placeholder="…"))
    return {
        "text": f"<b>{title}</b>" + (f"<br>{keywords.rstrip(',')}" if keywords else ""),
        "xref": f"{x} domain", "yref": f"{y} domain", "x": 0, "y": 1.04,
        "xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False,
        "font": {"size": 13},
    }  # fmt: skip


def _shade(gap: Gap, x: str, y: str) -> dict[str, Any]:
    return {**gap_shape(gap), "xref": x, "yref": f"{y} domain"}


def _within(gaps: Sequence[Gap], daily: pd.DataFrame) -> list[Gap]:
    """The parts of gaps that the dates cover, since a shape would stretch the axis to fit."""
    if daily.empty:
        return []
    first, last = daily.index[0], daily.index[-1] + pd.Timedelta(days=1)
    overlapping = (gap for gap in gaps if gap.start < last and gap.end > first)
    return [Gap(start=max(gap.start, first), end=min(gap.end, last)) for gap in overlapping]
