"""Confirming, editing and adding the periods whose records are missing."""

import pandas as pd
import streamlit as st

from crowdhawkes.figures.missing import daily_counts
from crowdhawkes.missing.gaps import find_gaps, gap_in_words
from crowdhawkes.periods import Gap, to_day
from crowdhawkes.phrases import counted
from crowdhawkes.replay import Replay
from crowdhawkes.web import session
from crowdhawkes.web.widgets import chart, settings_form

MOST_PROPOSED = 5
"""Listed one by one. Any more are confirmed together."""


def gap_editor(replay: Replay) -> None:
    confirmed = replay.settings.gaps
    found = session.remember("found gaps", lambda: find_gaps(replay.reports))
    proposed = [gap for gap in found if not gap.overlaps(confirmed)]
    for gap in proposed[:MOST_PROPOSED]:
        count = len(replay.reports.between(to_day(gap.start), to_day(gap.end)))
        text = (
            f"**{gap_in_words(gap)}** has {counted(count, 'report')}, far fewer than either side."
        )
        _propose(text, "Confirm", [gap], confirmed)
    if rest := proposed[MOST_PROPOSED:]:
        _propose(f"So have {counted(len(rest), 'more period')}.", "Confirm those", rest, confirmed)
    if not found and not confirmed:
        st.markdown("No period has implausibly few reports. If you know of one, add it below.")
    chart(daily_counts(replay.reports, [*confirmed, *proposed]), "gap-counts")

    st.caption(
        "Forecasts do not read a confirmed gap as quiet, backtests do not score it, and curves "
        "shade it. Add a row for a gap, edit its dates, or select a row and delete it."
    )
    rows = pd.DataFrame([dict(gap) for gap in confirmed], columns=["start", "end"], dtype="M8[s]")
    timed = any(moment != moment.normalize() for moment in rows.stack())
    column = st.column_config.DatetimeColumn if timed else st.column_config.DateColumn
    labels = {"start": "First day missing", "end": "First day with records again"}
    with settings_form("gaps") as changes:
        edited = st.data_editor(
            rows,
            num_rows="dynamic",
            key=f"gap-rows-{hash(confirmed)}",
            column_config={name: column(label, required=True) for name, label in labels.items()},
        )
        changes["gaps"] = [
            {"start": pd.Timestamp(start), "end": pd.Timestamp(end)}
            for start, end in edited.dropna().itertuples(index=False)
        ]


def _propose(text: str, action: str, gaps: list[Gap], confirmed: tuple[Gap, ...]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(text, width="stretch")
        if st.button(action, key=f"confirm-{gaps[0].start}", icon=":material/check:"):
            with st.spinner("Learning again…"):
                session.change_settings(gaps=sorted([*confirmed, *gaps], key=lambda gap: gap.start))
            st.rerun()
