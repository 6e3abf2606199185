"""The week's patrol boxes: a map, a list, and striking out."""

import streamlit as st

from crowdhawkes.briefing import wording
from crowdhawkes.briefing.patrols import boxes_per_area, middles
from crowdhawkes.briefing.week import Briefing
from crowdhawkes.figures.briefing_charts import box_layers
from crowdhawkes.web import map_view, session, widgets
from crowdhawkes.web.briefing_tables import exports, forecast_map, notes

MAX_DRAWN = 2_000


def show(week: Briefing) -> None:
    replay, boxes = week.replay, week.boxes
    struck = replay.settings.struck
    left, right = st.columns([3, 2], gap="medium")
    with right:
        slots = st.columns(3, vertical_alignment="bottom")
        area = shift = None
        if week.has_areas:
            names = [area.name for area in replay.settings.areas]
            area = slots[0].selectbox("Beat", names, None, placeholder="All beats")
        if replay.has_hours:
            shift = slots[1].selectbox("Shift", [shift.name for shift in replay.settings.shifts])
        with slots[2].popover("Advanced", width="stretch"):
            _options(week)
        shown = boxes[boxes["area"] == area] if area else boxes
        shown = shown[shown["shift"] == shift] if shift else shown
        shown = shown.sort_values("expected", ascending=False, kind="stable").head(MAX_DRAWN)

        # The selection belongs to these very rows, so any others start with none.
        key = f"boxes-{hash(middles(shown))}"
        ticked = st.dataframe(
            shown,
            height=420,
            hide_index=True,
            column_order=["area"] * week.has_areas + ["rank", "place", "expected"],
            column_config={
                "area": st.column_config.TextColumn("Beat", width=100),
                "rank": st.column_config.NumberColumn("Rank", width=48),
                "place": "Place",
                "expected": st.column_config.NumberColumn("Expected", format="%.2f", width=72),
            },
            key=key,
            on_select="rerun",
            selection_mode="multi-row",
        ).selection.rows
        with st.container(horizontal=True):
            st.button(
                "Strike out",
                on_click=session.change_settings,
                kwargs={"struck": (*struck, *middles(shown.iloc[ticked]))},
                disabled=not ticked,
                icon=":material/block:",
                help="Tick boxes in the list, or click them on the map. The next best take their "
                "place, in every shift and week.",
            )
            undoing = {"Undo": struck[:-1], f"Restore all {len(struck)}": ()}
            for label, kept in list(undoing.items())[: len(struck)]:
                st.button(label, on_click=session.change_settings, kwargs={"struck": kept})
        exports(week, "boxes")

    def tick(row: int) -> None:
        st.session_state[key] = {"selection": {"rows": sorted({*ticked} ^ {row})}}

    with left:
        layers = box_layers(shown, ticked, struck, map_view.is_dark())
        forecast_map(week, "boxes-map", layers, shift, tick)
    notes(
        f"Each box is {replay.grid.cell_size:,.0f} m square, and the downloads hold all "
        f"{len(boxes):,}, with the reports expected in each this week.",
        *wording.box_notes(week),
    )


def _options(week: Briefing) -> None:
    replay = week.replay
    with widgets.settings_form("patrols") as changes:
        count = boxes_per_area(replay.settings)
        chosen = st.number_input("Boxes per beat and shift", 1, 50, count)
        changes["boxes"] = replay.settings.boxes if chosen == count else chosen
        changes["patrol_topics"] = st.multiselect(
            "Topics to patrol for",
            replay.own_names,
            [name for name in replay.own_names if name in replay.settings.patrol_topics],
            format_func=dict(zip(replay.own_names, replay.names, strict=True)).__getitem__,
            placeholder="All but those that police mostly find",
        )
