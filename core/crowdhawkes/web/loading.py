"""Loading the user's reports, and showing how they were read."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.phrases import counted
from crowdhawkes.replay import Replay
from crowdhawkes.reports.cautions import cautions
from crowdhawkes.reports.files import EXTENSIONS, Input
from crowdhawkes.reports.read import preview
from crowdhawkes.settings import Columns, Settings
from crowdhawkes.web import session
from crowdhawkes.web.markdown import escape
from crowdhawkes.web.widgets import plain_errors

_ROLES = {
    "time": "Date and time",
    "clock": "Time of day, if apart",
    "lon": "Longitude, easting or point",
    "lat": "Latitude or northing",
    "text": "Narrative",
    "category": "Category",
    "address": "Block address",
}
_DATE_ORDERS = {None: "From the dates", False: "Month first", True: "Day first"}


def uploader() -> None:
    files = st.file_uploader(
        "Your reports",
        EXTENSIONS,
        accept_multiple_files=True,
        key=f"uploads-{st.session_state.get('uploads')}",
        help="One row per report with a date, and if you have them a place, a category and a "
        "narrative. Files stay in memory and are never saved.",
    )
    chosen = {file.file_id for file in files}
    before = st.session_state.get("files", set())
    if files and chosen != before:
        # More files for the same city keep its settings; a different file starts afresh.
        kept = session.replay().settings if chosen & before and not session.is_example() else None
        with st.spinner("Reading and learning…", show_time=True):
            session.load(files, kept)
        st.session_state["files"] = chosen
        st.rerun()


def refusal() -> None:
    """Why the last files were not loaded, with the means to put that right."""
    if refused := session.visit().refusal:
        st.error(escape(str(refused.error)), icon=":material/error:")
        try:
            rows = preview(list(refused.inputs))
        except InputError:
            return
        with st.container(border=True):
            st.dataframe(rows.head(5), hide_index=True)
            _reading_form(refused.inputs, list(rows), refused.settings.columns, refused.settings)


def cautions_of(replay: Replay) -> list[str]:
    return session.remember("cautions", lambda: cautions(replay.reports, replay.settings))


def account(replay: Replay) -> None:
    """The columns used, to confirm or correct; the rows skipped; what could mislead."""
    reports = replay.reports
    for caution in cautions_of(replay):
        st.warning(escape(caution), icon=":material/warning:")
    outcomes = {"Used": len(reports)} | {f"Skipped: {why}": n for why, n in reports.skipped.items()}
    if outside := int((replay.events.cell < 0).sum()):
        outcomes["Of those used, outside the study area (not mapped)"] = outside
    left, right = st.columns([2, 3], gap="large")
    left.markdown(f"**{counted(reports.rows_read, 'row')} read**")
    left.dataframe(
        pd.DataFrame(outcomes.items(), columns=["Outcome", "Rows"]),
        hide_index=True,
        column_config={"Rows": st.column_config.NumberColumn(format="localized")},
    )
    right.markdown("**The first reports, as understood**")
    right.dataframe(reports.table.head(5).drop(columns="row").apply(_readable), hide_index=True)
    if not session.is_example():
        st.markdown("**Are these the right columns?**")
        _reading_form(session.visit().inputs, reports.header, reports.columns, replay.settings)


def _readable(column: pd.Series) -> pd.Series:
    return (column.round(5) if column.dtype.kind == "f" else column).astype(str)


def _reading_form(
    inputs: Sequence[Input], header: Sequence[str], used: Columns, settings: Settings
) -> None:
    options = [None, "", *header]
    labels = {None: "Find it", "": "None"}
    with st.form(f"reading-{id(inputs)}", border=False):
        slots = [*st.columns(4), *st.columns(4), *st.columns(4, vertical_alignment="bottom")]
        changes: dict[str, object] = {}
        for slot, (role, label) in zip(slots, _ROLES.items(), strict=False):
            shown = getattr(used, role) or getattr(settings.columns, role)
            shown = shown if shown in options else None
            picked = slot.selectbox(
                label, options, options.index(shown), lambda c: labels.get(c, c)
            )
            if (
                picked != shown
            ):  # What was found is left to be found again, in files spelt otherwise.
                changes[role] = picked
        changes["day_first"] = slots[7].selectbox(
            "Date order",
            _DATE_ORDERS,
            list(_DATE_ORDERS).index(settings.day_first),
            _DATE_ORDERS.__getitem__,
        )
        crs = slots[8].text_input("Coordinate system", settings.crs or "", placeholder="EPSG:2913")
        zone = slots[9].text_input(
            "Time zone", settings.timezone or "", placeholder="America/Chicago"
        )
        changes |= {"crs": crs.strip() or None, "timezone": zone.strip() or None}
        changes["time_only"] = slots[10].checkbox("Ignore places", settings.time_only)
        if slots[11].form_submit_button("Read again", type="primary"):
            with plain_errors(), st.spinner("Reading and learning…", show_time=True):
                session.load(inputs, settings.change(**changes))
                st.rerun()
