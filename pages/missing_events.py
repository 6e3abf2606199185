from datetime import timedelta

import streamlit as st

from crowdhawkes.missing.gaps import gap_in_words
from crowdhawkes.missing.impute import gaps_to_fill
from crowdhawkes.periods import Gap, to_date
from crowdhawkes.phrases import listed
from crowdhawkes.web import imputation_view as view
from crowdhawkes.web import session
from crowdhawkes.web.gap_editor import gap_editor, gap_of_days
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.widgets import answer, heading

BACKGROUNDS = {"varying": "Varies over time and space", "constant": "Constant, as published"}

heading("Missing events", "When records are lost, estimate what was reported in the meantime.")
replay = session.replay()
lead = st.container()
gaps = gaps_to_fill(replay)

with st.container(horizontal=True, vertical_alignment="bottom"):
    topic = st.selectbox(
        "Reports", replay.names, None, placeholder="All topics", width=240,
        help="One topic is quicker, and triggers only its own kind.",
    )  # fmt: skip
    hide: tuple[Gap, ...] = ()
    if st.toggle("Hide a period I do have", help="Checks the estimate against the truth."):
        first, last = to_date(replay.first_day), to_date(replay.end_day - 1)
        start = (first + (last - first) / 3).replace(day=1) if (last - first).days > 92 else last
        month_end = (start + timedelta(31)).replace(day=1) - timedelta(1)
        chosen = st.date_input(
            "Days to hide", (start, min(month_end, last)), first, last, width=240
        )
        hide = (gap_of_days(chosen),) if chosen else ()
    with st.popover("Advanced"):
        background = st.radio(
            "Background", BACKGROUNDS, int(replay.settings.rule == "paper"), BACKGROUNDS.get,
            help="A constant background mistakes seasons and busy streets for triggering.",
        )  # fmt: skip
        effort = st.select_slider(
            "Effort", (1, 3, 10), help="How many minutes, roughly, to sample before giving up."
        )
    options = {"topic": topic, "hide": hide, "background": background, "effort": effort}
    known = session.recall(view.key_of(options)) is not None
    pressed = st.button("Estimate", type="primary", disabled=known)

with st.expander("Confirm, edit or add gaps", expanded=not (known or pressed)):
    gap_editor(replay)

if not (known or pressed):
    with lead:
        if gaps:
            when = (
                listed([gap_in_words(gap) for gap in gaps])
                if len(gaps) < 4
                else f"{len(gaps)} periods"
            )
            state = "are" if replay.settings.gaps else "seem to be"
            answer(f"Records {state} missing from **{when}**. Press *Estimate* to fill them in.")
        else:
            answer(
                "No gaps were found. Add one below, or hide a period to see how well it is filled."
            )
    st.stop()

result = view.sampled(replay, options)
if pressed:
    st.rerun()
with lead:
    answer(f"**{escape(topic)}**: {result.sentence}" if topic else result.sentence)
    if not result.posterior.converged:
        st.warning(result.posterior.verdict, icon=":material/warning:")

marks, filled = result.posterior.marks, len(result.gaps) > 0
parts = {
    "Count": filled and (lambda: view.count(result)),
    "Map": filled and result.recording.grid.has_places and (lambda: view.places(replay, result)),
    "Types": marks is not None and (lambda: view.types(replay, marks)),
    "Parameters": lambda: view.parameters(replay, result, options),
    "Links": lambda: view.links(result),
    "Convergence": lambda: view.checks(result),
}
shown = {name: part for name, part in parts.items() if callable(part)}
for tab, part in zip(
    st.tabs(list(shown), key="missing-tab", on_change="rerun"), shown.values(), strict=True
):
    if tab.open:
        with tab:
            part()
for note in [*result.notes, *[result.posterior.verdict] * result.posterior.converged]:
    st.caption(escape(note))
