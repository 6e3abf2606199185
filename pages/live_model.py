"""Creating and looking after the live model."""

from typing import Any

import streamlit as st

from crowdhawkes.live import agency, backup, database
from crowdhawkes.live.draft import NAME, Draft
from crowdhawkes.live.plan import AGENCY, CAP, MAX_DELAY, MAX_NAME, ORIGINS, RESIDENT
from crowdhawkes.live.store import Store
from crowdhawkes.phrases import counted
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import read_areas
from crowdhawkes.space.map_file import EXTENSIONS
from crowdhawkes.topics.seeding import parse_seed_words
from crowdhawkes.web import access, live_source, session, widgets
from crowdhawkes.web.markdown import escape

FROM_DATASET, FROM_MAP = "The loaded dataset", "A map and seed topics, with no reports"


def draft_form() -> None:
    start = st.radio("Start from", [FROM_DATASET, FROM_MAP], on_change=forget_draft)
    replay = session.replay()
    with st.form("draft", border=False, width=640):
        own_name = replay.name if start == FROM_DATASET and session.is_example() else NAME
        options: dict[str, Any] = {
            "name": st.text_input("Public name", own_name, max_chars=MAX_NAME)
        }
        if start == FROM_MAP:
            areas = st.file_uploader(
                "Neighbourhoods", EXTENSIONS, help="Without a map, reports have no place."
            )
            seeds = st.text_area(
                "Topics, one a line",
                placeholder="Bikes: bicycle lock stolen\nNoise: loud music party",
                help="Leave this empty for the built-in topics.",
            )
        with st.expander("Advanced"):
            options["cap"] = st.number_input(
                "Most anonymous reports that count in one day, cell and topic",
                min_value=1, value=None, placeholder=str(CAP),
            )  # fmt: skip
            options["delay"] = st.number_input(
                "Days to wait for an agency's records before releasing a week", 0, MAX_DELAY
            )
        if st.form_submit_button("Preview what becomes public"):
            forget_draft()
            with widgets.plain_errors(), st.spinner("Drawing the releases…"):
                if start == FROM_DATASET:
                    session.keep("draft", Draft.of(replay.settings, replay.reports, **options))
                else:
                    settings = Settings().change(
                        areas=read_areas(areas) if areas else (),
                        time_only=not areas,
                        seed_words=parse_seed_words(seeds) if seeds.strip() else {},
                    )
                    session.keep("draft", Draft.of(settings, **options))


def forget_draft() -> None:
    session.keep("draft", None)


def offer(draft: Draft) -> None:
    st.header("All of this becomes public", anchor=False)
    st.markdown("\n".join(f"- {escape(line)}" for line in draft.preview()))
    st.table(draft.public_words().map(escape).rename(index=escape, columns=str.capitalize))
    if caution := draft.caution():
        st.warning(escape(caution), icon=":material/warning:")
    if st.button("Create the live model", type="primary"):
        with st.spinner("Learning…"):
            draft.create()
        forget_draft()
        st.rerun()


def show_state(store: Store) -> None:
    live_source.rerun_on_change(store, store.revision())
    status = store.status()
    first, *rest = status.sentences()
    widgets.answer(escape(first))
    st.markdown("\n".join(f"- {escape(line)}" for line in rest))
    st.link_button("Open the reporter form", "report/", type="primary", icon=":material/edit:")
    st.caption("To see its forecast, open Hotspots or Topics and choose Live in the sidebar.")

    st.header("Add an agency's records", anchor=False)
    reports = session.replay().reports
    if session.is_example():
        st.markdown("Load a file on the Reports page, and come back here to add it.")
    else:
        feed = st.text_input(
            "Feed name", agency.FILES, width=320,
            help="Keep one name for a series of exports. Give other records their own.",
        )  # fmt: skip
        if st.button(f"Add {counted(len(reports), 'report')} from {escape(reports.name)}"):
            with widgets.plain_errors(), st.spinner("Learning…"):
                st.session_state["added"] = agency.add_file(store, reports, feed).sentence()
                st.rerun()
    if added := st.session_state.pop("added", None):
        st.success(added)

    st.header("Look after it", anchor=False)
    with st.container(horizontal=True):
        st.download_button(
            "Download a backup",
            lambda: backup.copy_of(store),
            f"crowdhawkes-{status.today}.sqlite",
            icon=":material/download:",
            on_click="ignore",
        )
        with st.popover("Reset one origin", icon=":material/delete:"):
            labels = {RESIDENT: "Residents' reports", AGENCY: "Agency records"}
            origin = st.radio("Forget", ORIGINS[::-1], format_func=labels.__getitem__)
            st.markdown("This cannot be undone. Releases that were already made stay public.")
            if st.button(f"Forget {counted(status.reports[origin], 'report')}", type="primary"):
                store.reset(origin)
                st.rerun()


access.require_staff()
widgets.heading("Live model", "The model that residents and feeds report to. It keeps no reports.")
if database.exists():
    show_state(Store.open())
else:
    widgets.answer(
        "There is no live model yet. With one, residents can report from a phone, and see weekly "
        "trends that give no single report away."
    )
    draft_form()
    if drafted := session.recall("draft"):
        offer(drafted)
