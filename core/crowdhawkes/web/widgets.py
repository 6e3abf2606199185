"""The pieces that pages are made of."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.missing.gaps import forecast_caution
from crowdhawkes.periods import to_date, to_day
from crowdhawkes.source import Source
from crowdhawkes.tables import FORMATS
from crowdhawkes.web import session
from crowdhawkes.web.markdown import escape

_FORMAT_NAMES = {".csv": "CSV", ".geojson": "GeoJSON", ".gpkg": "GeoPackage"}


def heading(title: str, purpose: str) -> None:
    st.title(title, anchor=False)
    st.caption(purpose)


def answer(markdown: str) -> None:
    """The sentence that a page leads with. Pass users' text through ``escape`` first."""
    with st.container(key="answer"):
        st.markdown(markdown)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show a user's mistake here, and carry on with the rest of the page."""
    try:
        yield
    except InputError as error:
        st.error(escape(str(error)), icon=":material/error:")


@contextmanager
def settings_form(key: str) -> Iterator[dict[str, Any]]:
    """A form with an Apply button. Put what its widgets return in the dictionary, by setting."""
    changes: dict[str, Any] = {}
    with st.form(key, border=False):
        yield changes
        if st.form_submit_button("Apply", type="primary"):
            with plain_errors(), st.spinner("Learning again…"):
                session.change_settings(**changes)
                st.rerun()


def chart(figure: go.Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def table(frame: pd.DataFrame, name: str, **options: Any) -> None:
    """A table with its download. ``options`` go to ``st.dataframe``."""
    st.dataframe(frame, hide_index=True, placeholder="–", **options)
    downloads(frame, name)


def downloads(
    content: pd.DataFrame | Callable[[str], bytes], name: str, formats: Sequence[str] = (".csv",)
) -> None:
    """Buttons that write a table, or call ``content(extension)``, only when they are pressed."""

    def write(extension: str) -> bytes:
        return (
            FORMATS[extension](content) if isinstance(content, pd.DataFrame) else content(extension)
        )

    with st.container(horizontal=True):
        for extension in formats:
            st.download_button(
                _FORMAT_NAMES[extension],
                partial(write, extension),
                file_name=name + extension,
                key=f"download-{name}{extension}",
                icon=":material/download:",
                on_click="ignore",
            )


def outage_caution(source: Source, day: int) -> None:
    """For under a forecast's sentence, if an unconfirmed gap is holding it down."""
    found = session.found_gaps() if source is session.replay() else ()
    if caution := forecast_caution(found, source.gaps, day):
        st.warning(f"{caution} Confirm it under Reports.", icon=":material/event_busy:")


def date_cursor(source: Source, label: str = "Date") -> int:
    """The date that all pages share. A view on it knows only earlier reports."""
    day = session.day(source)
    st.session_state["date"] = to_date(day)
    st.date_input(
        label,
        min_value=to_date(min(source.first_day + 1, day)),
        max_value=to_date(source.end_day),
        key="date",
        format="YYYY-MM-DD",
        disabled=not source.has_past,
        on_change=lambda: session.set_day(int(to_day(st.session_state["date"] or to_date(day)))),
        help="The model as it stood that morning, knowing only earlier reports."
        if source.has_past
        else "The live model keeps no history, so only the present can be shown.",
    )
    return day
