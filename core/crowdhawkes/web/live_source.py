"""The live model as pages get it: a source for staff, and releases for everybody."""

from pathlib import Path

import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.live import database
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.plan import AGENCY, MAX_NAME, ORIGINS, RESIDENT
from crowdhawkes.live.releases import Releases
from crowdhawkes.live.source import LiveSource
from crowdhawkes.live.store import Store
from crowdhawkes.replay import Replay
from crowdhawkes.web import access, session

REFRESH_SECONDS = 5

_VIEWS: dict[str, tuple[str, ...]] = {
    "The loaded dataset": (),
    "Live: all reports": ORIGINS,
    "Live: agency records": (AGENCY,),
    "Live: residents' reports": (RESIDENT,),
}


def choose() -> LiveSource | None:
    """Let staff pick the live model over the dataset, and keep the page up with it."""
    access.require_staff()
    if not database.exists():
        return None
    origins = _VIEWS[st.selectbox("Show", _VIEWS, key="live-view", persist_state="session")]
    if not origins:
        return None
    store = Store.open()
    source = _snapshot(store.file, origins, store.revision())
    rerun_on_change(store, source.revision)
    if not source.reports:
        raise InputError("The live model has no such reports yet. They will show as they arrive.")
    st.caption("Curves and keywords are the public's: noisy, and of all origins together.")
    return source


@st.fragment(run_every=REFRESH_SECONDS)
def rerun_on_change(store: Store, revision: int) -> None:
    if store.revision() != revision:
        st.rerun()


def public_releases() -> tuple[Releases, bool]:
    """The live model's releases and ``True``, or for staff a preview of the dataset's."""
    if not access.is_staff() or (
        database.exists() and not st.toggle("Preview the loaded dataset instead")
    ):
        store = Store.open()
        return _releases(store.file, store.today()), True
    replay = session.replay()
    with st.spinner("Drawing the releases that this dataset would give…"):
        if replay is session.example_replay():
            preview = _example_preview()
        else:
            preview = session.remember("community", lambda: _preview(replay))
    st.info(
        "This is a preview of what the public would see of the loaded dataset. Nothing is "
        "published until you create a live model and serve it.",
        icon=":material/visibility:",
    )
    return preview, False


def _preview(replay: Replay) -> Releases:
    reports = replay.reports
    name = reports.name[:MAX_NAME]
    return Draft.of(replay.settings, reports, name=name, clock=lambda: reports.end_day).releases


@st.cache_resource(show_spinner=False)
def _example_preview() -> Releases:
    return _preview(session.example_replay())


@st.cache_resource(max_entries=3, ttl=600, show_spinner=False)
def _snapshot(file: Path, origins: tuple[str, ...], revision: int) -> LiveSource:
    return LiveSource(Store(file), origins)


@st.cache_resource(max_entries=1, ttl=60, show_spinner=False)
def _releases(file: Path, today: int) -> Releases:
    return Store(file).releases()
