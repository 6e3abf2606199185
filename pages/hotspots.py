import streamlit as st

from crowdhawkes.figures.maps import flag_layers
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import amount, counted, listed, long_date, reports_amount
from crowdhawkes.replay import Replay
from crowdhawkes.uncertainty import likely_range
from crowdhawkes.web import map_view, navigation, session, widgets
from crowdhawkes.web.hotspot_detail import hotspot_detail
from crowdhawkes.web.markdown import escape

WINDOWS = {"One day": 1, "7 days": 7, "28 days": 28}

widgets.heading("Hotspots", "Where reports are expected next.")
source = session.source()
if not source.grid.has_places:
    st.info("These reports have no places, so there is no map. Topics shows them over time.")
    st.page_link(navigation.page("topics"))
    st.stop()

names, shifts = source.names, [shift.name for shift in source.settings.shifts]
slots = st.columns([3, 2, 2, 2, 2], vertical_alignment="bottom")
topic = slots[0].selectbox(
    "Topic", names, None, placeholder="All topics", key="topic", persist_state="session"
)
with slots[1]:
    day = widgets.date_cursor(source, "From")
days = WINDOWS[slots[2].selectbox("For", WINDOWS, 1, key="window", persist_state="session")]
shift_name = None
if source.has_hours:
    shift_name = slots[3].selectbox(
        "Shift", shifts, None, placeholder="All hours", key="shift", persist_state="session"
    )
else:
    slots[3].caption("No shifts: these reports have dates but no times of day.")
with slots[4].popover("Advanced", width="stretch"):
    count = st.slider("Places to flag", 5, 200, 20, 5, key="flags", persist_state="session")
    boxes = isinstance(source, Replay) and st.toggle(
        "Patrol boxes", key="boxes", persist_state="session",
        help="Boxes the size of a cell, free to slide off the grid lines to cover more reports.",
    )  # fmt: skip
    everything = bool(source.police_found) and st.toggle(
        "Include offences that police mostly find", key="everything", persist_state="session"
    )

combined = list(range(len(names))) if everything else source.combined_topics
topics = combined if topic is None else [names.index(topic)]
shift = None if shift_name is None else shifts.index(shift_name)
forecast = source.forecast(day, days, shift)
expected = forecast.combined(topics)
if boxes and isinstance(source, Replay):
    top = source.top_boxes(forecast, count, topics)
else:
    top = source.top_cells(forecast, count, topics)

total = expected.sum()
when = "on" if days == 1 else f"in the {days} days from"
widgets.answer(
    f"About **{reports_amount(total)}** {f'of {escape(topic)} ' if topic else ''}"
    f"{'is' if amount(total) == '1' else 'are'} expected "
    f"{when} {long_date(to_date(day))}{f', {escape(shift_name)} shift' if shift_name else ''} "
    f"(90% range {likely_range(total, source.dispersion(day, days, topics))}). "
    f"The top {counted(len(top), 'patrol area' if boxes else 'cell')}, "
    f"{len(top) / source.grid.n_cells:.1%} of the map, should see "
    f"**{top['expected'].sum() / (total or 1):.0%}** of them."
)
widgets.outage_caution(source, day)


def choose(row: int) -> None:
    st.session_state["chosen"] = top["cell"].iloc[row]


def choose_from_table() -> None:
    for row in st.session_state["ranking"].selection.rows:
        choose(row)


chosen = int((top["cell"] == st.session_state.get("chosen")).argmax()) if len(top) else None
tips = [f"No. {s.rank}: {s.place}\n{reports_amount(s.expected)} expected" for s in top.itertuples()]
left, right = st.columns([5, 3], gap="medium")
with left:
    layers = flag_layers(top.assign(tooltip=tips), map_view.is_dark(), chosen)
    unit = f"reports per {source.grid.cell_size:,.0f} m cell"
    map_view.show_map(source, day, "map", expected, unit, layers, on_click=choose)
    map_view.tile_switch(source)
    if topic is None and (left_out := [escape(n) for t, n in enumerate(names) if t not in topics]):
        st.caption(
            f"Left out: {listed(left_out)}. Police mostly find these themselves, so mapping them "
            "sends patrols back to where they have already been."
        )
if chosen is not None:
    with right:
        hotspot_detail(source, forecast, top.iloc[chosen], topics, shift)
        st.caption("Click an outlined square, or tick a row below, to see another.")

st.dataframe(
    top.assign(chance=top["chance"].clip(upper=0.99) * 100),
    hide_index=True,
    column_order=[
        column for column in ("rank", "place", "area", "expected", "chance") if column in top
    ],
    column_config={
        "rank": st.column_config.NumberColumn("Rank", width=40),
        "place": "Place",
        "area": "Area",
        "expected": st.column_config.NumberColumn("Reports expected", format="%.2f"),
        "chance": st.column_config.ProgressColumn(
            "Chance of any", min_value=0, max_value=100, format="%.0f%%"
        ),
    },
    key="ranking",
    on_select=choose_from_table,
    selection_mode="single-row",
)
widgets.downloads(top, "hotspots", (".csv", ".geojson", ".gpkg"))
