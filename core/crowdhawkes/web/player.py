"""Streaming a dataset through the model: play, pause, step and speed."""

import pandas as pd
import streamlit as st

from crowdhawkes.figures.intensity import intensity_lines
from crowdhawkes.figures.style import topic_colours
from crowdhawkes.periods import to_date, to_day
from crowdhawkes.phrases import amount, counted, listed, long_date
from crowdhawkes.replay import Replay
from crowdhawkes.web import map_view, session
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.widgets import chart

SPEEDS = {"Day": 1, "Week": 7, "Month": 30, "Year": 365}
CURVES = 4


def player(replay: Replay) -> None:
    playing = st.session_state.get("playing", False)
    st.fragment(_frame, run_every=1 if playing else None)(replay, playing)


def _frame(replay: Replay, playing: bool) -> None:
    if playing:
        _step(replay)
        if session.day(replay) == replay.end_day:
            st.session_state["playing"] = False
    if playing != st.session_state.get("playing", False):
        st.rerun()  # Only a full run can start or stop the timer.
    day = session.day(replay)
    _controls(replay, day, playing)
    forecast = replay.forecast(day)
    totals = forecast.totals().sort_values(ascending=False)
    left, right = st.columns([3, 2]) if replay.grid.has_places else (None, st.container())
    if left:
        with left:
            shown = replay.combined_topics
            map_view.show_map(
                replay, day, "stream", forecast.combined(shown), "reports a day per cell"
            )
            map_view.tile_switch(replay)
            if left_out := [escape(replay.names[topic]) for topic in replay.police_found]:
                st.caption(
                    f"The map leaves out {listed(left_out)}, which police mostly find themselves."
                )
    with right:
        busiest = replay.intensity(day)[totals.index[:CURVES]]
        chart(intensity_lines(busiest, topic_colours(replay.names), replay.gaps), "stream-curves")
        topics = pd.DataFrame({"Topic": totals.index, "A day": totals.map(amount).to_numpy()})
        if replay.has_text:
            keywords = dict(zip(replay.names, replay.keywords(day), strict=True))
            topics["Keywords"] = [", ".join(keywords[name][:6]) for name in totals.index]
        st.dataframe(topics, hide_index=True, height=min(280, 36 * len(topics) + 36))


def _controls(replay: Replay, day: int, playing: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Pause" if playing else "Play",
            icon=":material/pause:" if playing else ":material/play_arrow:",
            type="primary", key="play", width=100, on_click=_toggle, args=(replay,),
        )  # fmt: skip
        st.button(
            "Step", icon=":material/skip_next:", disabled=playing, on_click=_step, args=(replay,)
        )
        st.segmented_control(
            "Speed", SPEEDS, default="Week", required=True, key="speed", persist_state="session",
            label_visibility="collapsed", help="How far each step, or each second of play, goes.",
        )  # fmt: skip
        if replay.end_day > replay.first_day + 1:
            st.session_state["position"] = to_date(day)
            st.slider(
                "Position", to_date(replay.first_day + 1), to_date(replay.end_day), key="position",
                format="D MMM YYYY", label_visibility="collapsed",
                on_change=lambda: session.set_day(int(to_day(st.session_state["position"]))),
            )  # fmt: skip
    learned = len(replay.events.between(end=day))
    st.caption(f"{counted(learned, 'report')} learned by the morning of {long_date(to_date(day))}.")


def _toggle(replay: Replay) -> None:
    st.session_state["playing"] = not st.session_state.get("playing", False)
    if st.session_state["playing"] and session.day(replay) == replay.end_day:
        session.set_day(replay.first_day)


def _step(replay: Replay) -> None:
    """Move on by the chosen speed; from the end, start again."""
    day = session.day(replay)
    start = replay.first_day if day == replay.end_day else day
    session.set_day(start + SPEEDS[st.session_state.get("speed", "Week")])
