"""The user's own map files, shifts, and saving and opening settings."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from crowdhawkes.settings import Settings
from crowdhawkes.space import areas, map_file
from crowdhawkes.web import session
from crowdhawkes.web.widgets import plain_errors, settings_form


def area_uploader() -> None:
    def use(file: UploadedFile) -> None:
        session.change_settings(areas=areas.read_areas(file, st.session_state.get("area-column")))
        st.session_state["area-columns"] = areas.column_names(file)

    file = _uploader(
        "Beats or neighbourhoods", "areas", use, lambda: st.session_state.pop("area-column", None)
    )
    if file and (columns := st.session_state.get("area-columns")):
        st.selectbox(
            "Column of names", columns, index=None, placeholder="Found by itself",
            key="area-column", on_change=use, args=(file,),
        )  # fmt: skip


def map_editor() -> None:
    settings, visit = session.replay().settings, session.visit()
    first, second, third = st.columns(3)
    with first:
        _uploader(
            "City boundary", "boundary",
            lambda file: session.change_settings(boundary=areas.read_boundary(file)),
        )  # fmt: skip
        if settings.boundary:
            st.button(
                "Remove the boundary", on_click=session.change_settings, kwargs={"boundary": None}
            )
    with second:
        area_uploader()
        if settings.areas:
            st.button("Remove the areas", on_click=session.change_settings, kwargs={"areas": ()})
    with third:
        _uploader(
            "Streets", "streets", lambda file: setattr(visit, "streets", areas.read_streets(file))
        )
        if visit.streets is not None:
            st.button("Remove the streets", on_click=setattr, args=(visit, "streets", None))


def model_editor() -> None:
    settings = session.replay().settings
    with settings_form("model") as changes:
        left, right = st.columns(2)
        changes["cell_size"] = left.number_input(
            "Cell size in metres", 10.0, None, settings.cell_size, 50.0, "%.0f",
            placeholder="150, or more for a very large area",
        )  # fmt: skip
        rules = {"online": "Default", "paper": "As published by Mohler and Brantingham"}
        changes["rule"] = left.selectbox(
            "Learning rule", rules, list(rules).index(settings.rule), rules.__getitem__
        )
        changes["tile_style"] = left.text_input(
            "Street map style",
            settings.tile_style,
            help="The URL of a MapLibre style. Nothing is fetched until you switch Street map on.",
        )
        right.caption("Shifts: each runs until the next one starts.")
        changes["shifts"] = right.data_editor(
            pd.DataFrame(map(dict, settings.shifts)),
            num_rows="dynamic",
            column_config={
                "name": st.column_config.TextColumn("Shift", required=True),
                "start_hour": st.column_config.NumberColumn(
                    "Starts at (hour)", min_value=0, max_value=23, step=1, required=True
                ),
            },
        ).to_dict("records")


def settings_file() -> None:
    left, right = st.columns(2)
    with left:
        st.markdown(
            "Settings hold your columns, map, topics, shifts and missing periods, and no reports. "
            "Give the file to a command with `--settings` and it does what these pages do."
        )
        st.download_button(
            "Save settings", session.replay().settings.to_json, "crowdhawkes-settings.json",
            icon=":material/download:", on_click="ignore",
        )  # fmt: skip
    with right:
        _uploader("Open settings", "settings", _open_settings, types=("json",))
        if session.visit().opened_settings and session.is_example():
            st.info("These settings will be used for the reports that you load next.")


def _open_settings(file: UploadedFile) -> None:
    opened = Settings.from_json(file.getvalue())
    if not session.is_example():
        session.use_settings(opened)
    session.visit().opened_settings = opened


def _uploader(
    label: str,
    key: str,
    use: Callable[[UploadedFile], None],
    before: Callable[[], Any] | None = None,
    types: tuple[str, ...] = map_file.EXTENSIONS,
) -> UploadedFile | None:
    """An upload box that acts once on each new file, and shows a refusal beside itself."""
    file = st.file_uploader(
        label,
        types,
        key=f"{key}-file",
        max_upload_size=map_file.MAX_MEGABYTES,
        on_change=before or "rerun",
    )
    if file and st.session_state.get(f"{key}-used") != file.file_id:
        with plain_errors(), st.spinner("Reading…"):
            use(file)
            st.session_state[f"{key}-used"] = file.file_id
            st.rerun()
    return file
