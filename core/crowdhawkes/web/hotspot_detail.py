"""One hotspot up close: how many reports to expect there, why, and how that has changed."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from crowdhawkes.figures.intensity import cause_bars, intensity_lines
from crowdhawkes.figures.style import ACCENT, topic_colours
from crowdhawkes.hawkes.forecast import Forecast
from crowdhawkes.hawkes.forecaster import CAUSES
from crowdhawkes.phrases import chance, reports_amount
from crowdhawkes.source import Source
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.widgets import chart


def hotspot_detail(
    source: Source, forecast: Forecast, spot: pd.Series, topics: Sequence[int], shift: int | None
) -> None:
    day, cell = int(forecast.start), int(spot["cell"])
    st.subheader(f"No. {spot['rank']}: {escape(spot['place'])}", anchor=False)
    where = f"{escape(spot['area'])}. " if spot.get("area") else ""
    st.markdown(
        f"{where}About **{reports_amount(spot['expected'])}** expected; "
        f"the chance of at least one is **{chance(spot['chance'])}**."
    )
    if cell < 0:
        return
    causes = source.hawkes_at(day).explain(forecast.start, forecast.end, cell, shift)
    st.markdown(
        "**Why here**",
        help="Chronic: this place's long-run level. Recent: its own reports of the last days and "
        "weeks. Nearby: reports in the cells around it.",
    )
    chart(cause_bars(pd.Series(causes[list(topics)].sum(axis=0), CAUSES)), "causes")
    curve = source.cell_intensity(day, cell)
    if curve is not None:
        name = source.names[topics[0]] if len(topics) == 1 else "This cell"
        colours = {"This cell": ACCENT} | topic_colours(source.names)
        total = curve.iloc[:, list(topics)].sum(axis=1).to_frame(name)
        st.markdown("**Its intensity over time**, all hours")
        chart(intensity_lines(total, colours, source.gaps, height=230), "cell-curve")
