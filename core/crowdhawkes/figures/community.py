"""The public's figures. They come from releases, and do not catch a scrolling finger."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import shapely

from crowdhawkes.figures.style import ACCENT, GREY, WARM, plain, translucent
from crowdhawkes.live.city_map import CityMap
from crowdhawkes.live.wording import about, roughly

MOST_LABELS = 16
LOWEST_AXIS = 4
"""Reports a week. On a shorter axis, the privacy noise alone would look like a story."""

_STILL = {"showlegend": False, "dragmode": False, "margin": {"l": 0, "r": 0, "t": 4, "b": 0}}


def trend(weekly: pd.DataFrame, colour: str) -> go.Figure:
    """One topic's rows of ``Releases.table``: its rate inside the 90% band (M&B Fig. 5)."""
    every_week = weekly.set_index("week").asfreq("7D")
    known = every_week["rate"].notna()
    traces = []
    for _, run in every_week[known].groupby((~known).cumsum()):
        dates = run.index.strftime("%Y-%m-%d").to_list()
        band = {
            "x": dates + dates[::-1], "y": [*run["high"], *run["low"][::-1]], "fill": "toself",
            "fillcolor": translucent(colour, 0.22), "mode": "lines", "hoverinfo": "skip",
            "line": {"width": 0 if len(run) > 1 else 8, "color": translucent(colour, 0.22)},
        }  # fmt: skip
        line = {
            "x": dates, "y": run["rate"].to_list(), "mode": "lines" if len(run) > 1 else "markers",
            "line": {"color": colour, "width": 2.5}, "customdata": run[["low", "high"]].to_numpy(),
            "hovertemplate": "Week of %{x|%-d %b %Y}<br>about %{y:.1f} "
            "(%{customdata[0]:.1f} to %{customdata[1]:.1f})<extra></extra>",
        }  # fmt: skip
        traces += [band, line]
    top = max(LOWEST_AXIS, 1.05 * weekly["high"].max())
    ticks = "%b %Y" if len(known) > 20 else "%-d %b"
    layout = {
        "xaxis": {"fixedrange": True, "nticks": 5, "tickformat": ticks},
        "yaxis": {"fixedrange": True, "range": [0, top], "nticks": 4, "automargin": True,
                  "title": {"text": "reports a week", "font": {"size": 12}, "standoff": 10}},
        "height": 150, "hovermode": "x", **_STILL,
    }  # fmt: skip
    return go.Figure([{"type": "scatter", **trace} for trace in traces], layout, _validate=False)


def area_map(city: CityMap, lately: pd.DataFrame, chosen: int | None = None) -> go.Figure:
    """Areas shaded by ``Releases.lately``, each with its name and figure where there is room."""
    top = max(lately["rate"].max(), LOWEST_AXIS)
    sizes = [max(shapely.Polygon(ring).area for ring in area.rings) for area in city.areas]
    traces, labels = [], []
    # Plotly fills holes, so an area inside another has to be drawn after it.
    for at in sorted(range(len(sizes)), key=lambda at: (at == chosen, -sizes[at])):
        area, (rate, margin) = city.areas[at], lately.iloc[at][["rate", "margin"]]
        lon, lat = np.concatenate([[*ring, (np.nan, np.nan)] for ring in area.rings]).T
        traces.append({
            "type": "scatter", "x": lon, "y": lat, "mode": "lines", "fill": "toself",
            "fillcolor": translucent(ACCENT, round(0.03 + 0.45 * rate / top, 2)),
            "line": {"color": WARM, "width": 3} if at == chosen else {"color": GREY, "width": 1},
            "text": f"{plain(area.name)}<br>{about(rate, rate - margin, rate + margin)}",
            "hoveron": "fills", "hoverinfo": "text",
        })  # fmt: skip
        if area.middle and (len(sizes) <= MOST_LABELS or at == chosen):
            name = "<br>".join(
                map(plain, textwrap.wrap(area.name, 11, max_lines=2, placeholder="…"))
            )
            x, y = area.middle
            text = f"{name}<br><b>{roughly(rate)}</b>"
            labels.append({"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": 11}})
    stretch = 1 / np.cos(np.radians(np.mean(city.lat_edges)))
    layout = {
        "xaxis": {"visible": False, "fixedrange": True},
        "yaxis": {"visible": False, "fixedrange": True, "scaleanchor": "x", "scaleratio": stretch},
        "annotations": labels, "height": 380, **_STILL,
    }  # fmt: skip
    return go.Figure(traces, layout, _validate=False)
