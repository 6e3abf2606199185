"""Confirming, editing and adding the periods whose records are missing."""

from collections.abc import Sequence
from datetime import date, timedelta

import streamlit as st

from crowdhawkes.figures.missing import daily_counts
from crowdhawkes.missing.gaps import gap_between, gap_in_words
from crowdhawkes.periods import Gap, to_date, to_day
from crowdhawkes.phrases import counted
from crowdhawkes.replay import Replay
from crowdhawkes.web import session
from crowdhawkes.web.widgets import chart, plain_errors

MOST_PROPOSED = 5
"""Listed one by one. Any more are confirmed together."""


def gap_editor(replay: Replay) -> None:
    confirmed = replay.settings.gaps
    found = session.found_gaps()
    proposed = [gap for gap in found if not gap.overlaps(confirmed)]
    for gap in proposed[:MOST_PROPOSED]:
        count = counted(len(replay.reports.between(to_day(gap.start), to_day(gap.end))), "report")
        _propose(f"**{gap_in_words(gap)}** has {count}, far fewer than either side.", [gap])
    if rest := proposed[MOST_PROPOSED:]:
        _propose(f"The same goes for {counted(len(rest), 'more period')}.", rest)
    if not found and not confirmed:
        st.markdown("No period has implausibly few reports. If you know of one, add it below.")
    chart(daily_counts(replay.reports, [*confirmed, *proposed]), "gap-counts")
    st.caption(
        "Forecasts do not read a confirmed gap as quiet, backtests do not score it, "
        "and curves shade it."
    )

    for gap in dict.fromkeys(confirmed):
        days = gap.start.date(), (gap.end - timedelta(seconds=1)).date()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            edited = _days_input(replay, "Confirmed gap", days, f"gap-{gap}")
            if st.button("Save", key=f"save-{gap}", disabled=edited == days or not edited):
                _change(add=[gap_of_days(edited)], remove=gap)
            if st.button("Remove", key=f"remove-{gap}", icon=":material/delete:"):
                _change(remove=gap)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new = _days_input(replay, "Add a gap", (), f"new-gap-{hash(confirmed)}")
        if st.button("Add", icon=":material/add:", disabled=not new):
            _change(add=[gap_of_days(new)])


def gap_of_days(days: Sequence[date]) -> Gap:
    """From a date picker's first and last day, or its only one."""
    return gap_between(days[0], days[-1] + timedelta(1))


def _days_input(replay: Replay, label: str, days: tuple, key: str) -> tuple[date, ...]:
    span = [to_date(replay.first_day - 366), to_date(replay.end_day + 366), *days]
    text = "Its first and last day."
    return st.date_input(
        label, days, min(span), max(span), key, text, format="YYYY-MM-DD", width=280
    )


def _propose(text: str, gaps: Sequence[Gap]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(text, width="stretch")
        if st.button("Confirm", key=f"confirm-{gaps[0]}", icon=":material/check:"):
            _change(add=gaps)


def _change(add: Sequence[Gap] = (), remove: Gap | None = None) -> None:
    kept = [gap for gap in session.replay().settings.gaps if gap != remove]
    with plain_errors(), st.spinner("Learning again…"):
        session.change_settings(gaps=sorted([*kept, *add], key=lambda gap: gap.start))
        st.rerun()
