"""Topics' words: how they change, which are rising, and where the centres stand among them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from crowdhawkes.figures.style import GREY, finish, plain, topic_colours, translucent
from crowdhawkes.phrases import long_date
from crowdhawkes.topics.wordmap import WordMap

_ROW = 24
"""The height in pixels of one word's row."""


def keyword_change_figure(change: pd.DataFrame, colour: str) -> go.Figure:
    """``TopicHistory.keyword_change`` as a grid of words by periods."""
    words = change["word"].unique()
    periods = change.drop_duplicates("start")
    grid = go.Heatmap(
        x=[*periods["start"], periods["end"].iloc[-1]], y=words,
        z=change["share"].to_numpy().reshape(len(words), -1), zmin=0, xgap=2, ygap=2,
        text=[[f"{row.reports:,} reports from {long_date(row.start)}"
               for row in periods.itertuples()]] * len(words),
        colorscale=[[0, translucent(colour, 0.04)], [0.3, translucent(colour, 0.5)], [1, colour]],
        colorbar={"title": "Share of<br>reports", "tickformat": ".0%", "thickness": 12},
        hovertemplate="“%{y}” is in %{z:.0%} of %{text}<extra></extra>", hoverongaps=False,
    )  # fmt: skip
    layout = {
        "xaxis": {"showgrid": False},
        "yaxis": {"autorange": "reversed", "type": "category", "showgrid": False, "dtick": 1},
    }
    return finish(go.Figure(grid, layout), 90 + _ROW * max(len(words), 6))


def rising_words_figure(rising: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """``TopicHistory.rising_words`` as bars, each with a tick at its usual count."""
    colours = list(topic_colours(names).values())
    figure = go.Figure()
    for topic, own in rising.groupby("topic", sort=False):
        figure.add_bar(
            x=own["recent"], y=own["word"], orientation="h", name=plain(names[topic]),
            marker_color=colours[topic], hovertemplate="%{x:,} reports",
        )  # fmt: skip
    figure.add_scatter(
        x=rising["expected"], y=rising["word"], mode="markers", name="Expected from before",
        marker={"symbol": "diamond", "size": 9, "color": "white",
                "line": {"color": "black", "width": 1.5}},
        hovertemplate="%{x:,.1f} expected<extra></extra>", cliponaxis=False,
    )  # fmt: skip
    figure.update_layout(
        xaxis={"title": "Reports that use the word", "rangemode": "tozero"},
        yaxis={"type": "category", "categoryarray": rising["word"][::-1], "dtick": 1},
        barmode="overlay",
    )
    return finish(figure, 130 + _ROW * len(rising))


def word_map_figure(word_map: WordMap, names: Sequence[str]) -> go.Figure:
    """Each topic's centres among the words, with a slider over time and a play button."""
    colours = list(topic_colours(names).values())
    centres = word_map.centres
    # Topics share some words. Each stands a little to its own side, so that all stay in view.
    turn = 2 * np.pi * centres["topic"] / len(names)
    columns = {
        "x": (centres["x"] + 0.012 * np.cos(turn)).round(3).to_numpy(),
        "y": (centres["y"] + 0.008 * np.sin(turn)).round(3).to_numpy(),
        "size": (6 + 90 * np.sqrt(centres["share"])).clip(upper=44).round().to_numpy(),
        "word": centres["word"].to_numpy(),
        "centre": centres["centre"].to_numpy(),
    }
    frames: dict[str, dict[int, dict[str, Any]]] = {}
    for (time, topic), rows in centres.groupby(["time", "topic"]).indices.items():
        own = {name: values[rows].tolist() for name, values in columns.items()}
        frames.setdefault(f"{time:%Y-%m-%d}", {})[topic] = {
            "type": "scatter", "mode": "markers", "x": own["x"], "y": own["y"], "text": own["word"],
            "ids": [str(centre) for centre in own["centre"]], "name": plain(names[topic]),
            "marker": {"size": own["size"], "color": colours[topic], "opacity": 0.5,
                       "line": {"width": 0}},
            "hovertemplate": "near “%{text}”",
        }  # fmt: skip
    labels = {
        "type": "scatter", "mode": "text", "text": word_map.words["word"].tolist(),
        "x": word_map.words["x"].tolist(), "y": word_map.words["y"].tolist(),
        "textfont": {"size": 12}, "showlegend": False, "hoverinfo": "skip",
    }  # fmt: skip
    axis = {"visible": False, "range": [-0.05, 1.05], "fixedrange": True}
    layout = {
        "xaxis": axis, "yaxis": axis, "height": 700, "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        **_time_controls(list(frames)),
    }  # fmt: skip
    return go.Figure(
        [*frames[max(frames)].values(), labels],
        layout,
        [{"name": date, "data": list(traces.values())} for date, traces in frames.items()],
    )


def _time_controls(dates: list[str]) -> dict[str, Any]:
    def move(to: list[str] | None, milliseconds: int) -> dict[str, Any]:
        timing = {"duration": milliseconds, "redraw": False}
        options = {"mode": "immediate", "frame": timing, "transition": {"duration": milliseconds}}
        return {"method": "animate", "args": [to, options]}

    slider = {
        "active": len(dates) - 1, "x": 0.1, "len": 0.9, "y": 0, "pad": {"t": 10},
        "currentvalue": {"prefix": "Centres on "}, "tickcolor": GREY,
        "steps": [{"label": date, **move([date], 200)} for date in dates],
    }  # fmt: skip
    play = {
        "type": "buttons", "showactive": False, "x": 0, "xanchor": "left", "y": 0, "yanchor": "top",
        "pad": {"t": 36}, "buttons": [{"label": "▶ Play", **move(None, 500)}],
    }  # fmt: skip
    return {"sliders": [slider], "updatemenus": [play]}
