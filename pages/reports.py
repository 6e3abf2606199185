import streamlit as st

from crowdhawkes.periods import to_date
from crowdhawkes.phrases import counted, listed, long_date
from crowdhawkes.web import loading, map_files, session
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.player import player
from crowdhawkes.web.widgets import answer, heading

title, upload = st.columns([3, 2], vertical_alignment="bottom")
with upload:
    loading.uploader()

replay = session.replay()
reports = replay.reports
with title:
    heading("Reports", "Load your reports, check how they were read, and watch the model learn.")
    skipped = sum(reports.skipped.values())
    answer(
        f"**{escape(reports.name)}**: {counted(len(reports), 'report')} from "
        f"{long_date(to_date(reports.first_day))} to {long_date(reports.through)}"
        + (f", with {counted(skipped, 'row')} skipped." if skipped else ".")
    )
loading.refusal()

found = session.found_gaps()
doubts = len(loading.cautions_of(replay))
open_gaps = sum(not gap.overlaps(replay.settings.gaps) for gap in found)
to_check = {
    f"{counted(doubts, 'caution')} under **What was read**": doubts,
    f"{counted(open_gaps, 'period')} with too few reports under **Missing periods**": open_gaps,
}
if notes := [note for note, count in to_check.items() if count]:
    st.caption(f":orange[:material/flag:] To check: {listed(notes)}.")

stream, read, missing, portal, place, model = st.tabs(
    ["Stream", "What was read", "Missing periods", "From a portal", "Map files", "Settings"],
    key="reports-tab",
    on_change="rerun",
)
if stream.open:
    with stream:
        player(replay)
if read.open:
    with read:
        loading.account(replay)
if missing.open:
    with missing:
        from crowdhawkes.web.gap_editor import gap_editor

        gap_editor(replay)
if portal.open:
    with portal:
        from crowdhawkes.web.portal_form import portal_form

        portal_form()
if place.open:
    with place:
        map_files.map_editor()
if model.open:
    with model:
        map_files.model_editor()
        st.divider()
        map_files.settings_file()
