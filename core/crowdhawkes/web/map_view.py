"""Maps on a page: the visitor's backdrop, the legend, and the switch for street tiles."""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import numpy as np
import pydeck as pdk
import streamlit as st
from numpy.typing import NDArray

from crowdhawkes.figures.heat import HeatScale
from crowdhawkes.figures.maps import Backdrop, heat_layer
from crowdhawkes.phrases import long_date
from crowdhawkes.source import Source
from crowdhawkes.web import session
from crowdhawkes.web.markdown import escape


def is_dark() -> bool:
    return st.context.theme.type == "dark"


def backdrop(source: Source) -> Backdrop:
    settings = source.settings
    return Backdrop(
        source.grid,
        settings.areas,
        settings.boundary,
        streets=session.visit().streets if source is session.replay() else None,
        tile_style=settings.tile_style if st.session_state.get("tiles") else None,
        dark=is_dark(),
    )


def show_map(
    source: Source,
    day: int,
    key: str,
    heat: NDArray[np.float64] | None = None,
    unit: str = "",
    layers: Sequence[pdk.Layer] = (),
    height: int = 520,
    on_click: Callable[[int], None] | None = None,
) -> None:
    """A map of per-cell ``heat`` under other layers. ``on_click`` gets the row that was clicked."""
    scale = None if heat is None else HeatScale.fitting(heat, is_dark())
    below = [] if heat is None or scale is None else [heat_layer(source.grid, heat, scale)]

    def clicked() -> None:
        rows = [row for rows in st.session_state[key].selection.indices.values() for row in rows]
        if rows and on_click:
            on_click(rows[0])

    with st.container(border=True, gap="xsmall"):
        st.pydeck_chart(
            backdrop(source).deck(below, layers, height=height),
            height=height,
            key=key,
            on_select=clicked if on_click else "ignore",
            alt=f"A map of {unit or 'the study area'}",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if scale is not None:
                st.html(scale.legend(unit), width="stretch")
            st.caption(f"Data through {long_date(source.through(day))}", width="content")


def tile_switch(source: Source) -> None:
    """Once per page. Tiles tell their server where the user looks, so they start off."""
    host = escape(urlsplit(source.settings.tile_style).hostname or "another server")
    st.toggle(
        "Street map",
        key="tiles",
        persist_state="session",
        help=f"Fetches tiles from {host}, which then sees your address and the area you look at. "
        "No reports are sent.",
    )
