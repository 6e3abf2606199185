"""The Accuracy page's views of a backtest."""

import pandas as pd
import streamlit as st

from crowdhawkes.evaluation.backtest import MODELS
from crowdhawkes.evaluation.results import Backtest
from crowdhawkes.evaluation.sentences import RIVALS
from crowdhawkes.evaluation.trial import caught
from crowdhawkes.figures import accuracy as figures
from crowdhawkes.figures.accuracy import LABELS
from crowdhawkes.live.source import LiveSource
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import counted
from crowdhawkes.web import map_view, session, widgets
from crowdhawkes.web.markdown import escape

CHARTED_TOPICS = 8

_number = st.column_config.NumberColumn


def by_topic(result: Backtest, rival: str) -> None:
    board = pd.concat([result.scoreboard(rival, pooled) for pooled in (True, False)])
    if result.has_places:
        busiest = board["topic"].iloc[1:].iloc[(-board["reports"].iloc[1:]).argsort(kind="stable")]
        shown = st.multiselect("Topics in the chart", busiest, busiest.head(CHARTED_TOPICS))
        widgets.chart(figures.pai_figure(result.results[result.results["topic"].isin(shown)]))
        st.caption(
            "PAI is the share of reports caught, divided by the share of the area flagged. Models "
            "share their good and bad days, so a verdict can be clear though bars overlap."
        )
    else:
        widgets.chart(figures.totals_figure(result))
        st.caption(
            "These reports have no places, so the table compares log-likelihood per report: how "
            "probable each model made the counts that followed. Nearer to zero is better."
        )
    digits = "%.1f" if result.has_places else "%.3f"
    widgets.table(
        board,
        "accuracy",
        column_order=["topic", "reports", "verdict", "difference", "low", "high", *result.models],
        column_config={
            "topic": "Topic",
            "reports": _number("Reports", format="localized"),
            "verdict": f"Against {RIVALS[rival]}",
            "difference": _number("Lead", format=digits, help="crowdhawkes less its rival."),
            "low": _number("95% from", format=digits),
            "high": _number("to", format=digits),
            **{model: _number(label, format=digits) for model, label in LABELS.items()},
        },
    )
    with st.expander("Every measure"):
        _measures(result)


def area_and_time(result: Backtest) -> None:
    topic = st.selectbox("Topic", _topics(result), None, placeholder="All topics", key="curves")
    st.markdown("**Flagging more catches more**")
    widgets.chart(figures.hit_curve_figure(result, topic))
    st.markdown("**PAI over time**")
    widgets.chart(figures.pai_over_time_figure(result, topic))


def one_day(result: Backtest) -> None:
    trial, slots = result.trial, st.columns([2, 2, 3, 2], vertical_alignment="bottom")
    topic = trial.topic_number(slots[0].selectbox("Topic", _topics(result), key="mapped"))
    model = slots[1].selectbox("Model", result.models, format_func=LABELS.__getitem__)
    dates = [to_date(start) for start in trial.steps[: len(result.steps), 0]]
    date = dates[int(result.over_time(column="reports").iloc[:, 0].argmax())]  # The busiest.
    if len(dates) > 1:
        date = slots[2].select_slider("Date", dates, date)
    boxes = slots[3].toggle("Patrol boxes")
    with st.spinner("Forecasting again…"):
        every_day = session.remember(
            ("flags", trial, model, topic, boxes),
            lambda: list(trial.flags(MODELS[model](trial), topic, boxes)),
        )
    flags, (start, end) = every_day[dates.index(date)], trial.steps[dates.index(date)]
    events = trial.events.between(start, end)
    events = events[events.topic == topic]
    st.markdown(
        f"The {counted(len(flags.x), 'blue square')} caught "
        f"**{caught(flags, events).sum():,} of {counted(len(events), 'report')}** of "
        f"{escape(trial.names[topic])}. Large orange dots are hits, and small grey ones misses."
    )
    layers = figures.day_layers(trial.domain.grid, flags, events, map_view.is_dark())
    map_view.show_map(session.replay(), start, "day-map", layers=layers, height=560)
    map_view.tile_switch(session.replay())


def patrol_boxes(result: Backtest, rival: str) -> None:
    gains = pd.concat([result.gains(rival, pooled) for pooled in (True, False)])
    factors = ("model", "placement")
    words = {
        factor: [_percent(*row) for row in gains.filter(like=factor).itertuples(index=False)]
        for factor in factors
    }
    st.markdown(
        "Patrol boxes are as many and as large as the flagged cells, but may slide off the grid "
        f"lines. Placing them freely changed the reports caught by **{words['placement'][0]}**. "
        f"Apart from that, the model changed them by **{words['model'][0]}** against "
        f"{RIVALS[rival]}, both on cells. Ranges are 95% intervals."
    )
    st.dataframe(
        gains[["topic"]].assign(**words),
        hide_index=True,
        column_config={"topic": "Topic", "model": "From the model", "placement": "From placement"},
    )
    widgets.downloads(gains, "gains")


def running_pai(source: LiveSource) -> None:
    """All that the live model can show, as it keeps no reports to test other models on."""
    scores = source.store.running_pai()
    if not source.grid.has_places:
        st.info("This live model has no map, so it flags nothing that could be scored.")
        return
    if scores.empty:
        st.info("Nothing is scored yet. Each day's forecast is scored once that day is over.")
        return
    sentences = []
    for origin, rows in scores.groupby("origin"):
        reports = rows["reports"].sum()
        sentences.append(
            f"The live model's flagged cells caught **{rows['hits'].sum() / reports:.1%}** of "
            f"{counted(reports, f'{origin} report')}, which is "
            f"**{rows['pai'] @ rows['reports'] / reports:.1f} times** what chance would."
        )
    widgets.answer(" ".join(sentences))
    st.caption(
        "Each day's forecast was scored before the model learned that day. It keeps no reports, so "
        "to compare it with other methods, switch to a loaded file."
    )
    labels = {"origin": "From", "topic": "Topic", "days": "Days", "reports": "Reports"}
    numbers = {"hits": _number("Hits", format="%.1f"), "pai": _number("PAI", format="%.1f")}
    widgets.table(scores, "running-pai", column_config={**labels, **numbers})


def _measures(result: Backtest) -> None:
    table = pd.concat([result.overall, result.results]).dropna(axis="columns", how="all")
    widgets.table(
        table,
        "measures",
        column_config={
            "topic": "Topic",
            "model": "Model",
            "reports": _number("Reports", format="localized"),
            "expected": _number("Expected", format="%.0f"),
            "hits": _number("Hits", format="%.1f", help="Tied cells score their expected value."),
            "pai": _number("PAI", format="%.1f"),
            "pai_low": _number("95% from", format="%.1f"),
            "pai_high": _number("to", format="%.1f"),
            "hit_rate": _number("Hit rate", format="percent"),
            "pei": _number("PEI*", format="percent", help="Hits ÷ the most that were possible."),
            "precision": _number("Flags struck", format="percent", help="Those with a report."),
            "log_likelihood": _number("Log-likelihood", format="%.0f", help="Higher is better."),
            "box_pai": _number("PAI of boxes", format="%.1f"),
        },
    )


def _topics(result: Backtest) -> list[str]:
    """Those that had reports, the busiest first."""
    busiest = result.results.sort_values("reports", ascending=False, kind="stable")
    return list(busiest["topic"].unique())


def _percent(ratio: float, low: float, high: float) -> str:
    if not ratio < float("inf"):
        return "too few hits to say"
    return f"{ratio - 1:+z.1%}" + (
        f" ({low - 1:+z.1%} to {high - 1:+z.1%})" * (high < float("inf"))
    )
