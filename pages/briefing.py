import streamlit as st

from crowdhawkes.briefing import wording
from crowdhawkes.briefing.week import brief
from crowdhawkes.figures.briefing import briefing_html
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import long_date
from crowdhawkes.web import briefing_boxes, briefing_tables, map_files, session, widgets
from crowdhawkes.web.markdown import escape

title, controls = st.columns([2, 3], vertical_alignment="bottom")
with title:
    widgets.heading("Briefing", "Where to patrol this week, and what has changed.")
replay, streets = session.replay(), session.visit().streets
controls.space("xsmall")
when, beats, save = controls.columns(3, vertical_alignment="bottom")
with when:
    day = widgets.date_cursor(replay, "Week from")
if replay.grid.has_places:
    areas = replay.settings.areas
    with beats.popover("Change beats" if areas else "Add beats", width="stretch", key="beats"):
        map_files.area_uploader()
        st.caption("GeoJSON, a GeoPackage or a zipped shapefile. A population column is used too.")
        if areas:
            st.button("Remove the areas", on_click=session.change_settings, kwargs={"areas": ()})

week = session.remember(("briefing", day), lambda: brief(replay, start=to_date(day)))
save.download_button(
    "Save the briefing",
    lambda: briefing_html(week, streets),
    f"briefing-{week.start}.html",
    type="primary",
    icon=":material/download:",
    on_click="ignore",
    width="stretch",
    help="One page that opens in any browser and prints on A4 or Letter.",
)

widgets.answer(escape(wording.headline(week)))
st.markdown("\n".join(f"- {escape(finding)}" for finding in wording.findings(week)))
widgets.outage_caution(replay, day)
if not replay.grid.has_places:
    st.caption(f"Data through {long_date(week.through)}. {escape(wording.box_notes(week)[0])}")

parts = {
    "Patrol boxes": briefing_boxes.show,
    "What changed": briefing_tables.changes,
    "New and fading": briefing_tables.hotspots,
    "Where flags fall": briefing_tables.shares,
    "Printed page": lambda week: st.iframe(briefing_html(week, streets), height=1100),
}
labels = list(parts) if replay.grid.has_places else ["What changed", "Printed page"]
for label, tab in zip(labels, st.tabs(labels, key="briefing-tab", on_change="rerun"), strict=True):
    if tab.open:
        with tab:
            parts[label](week)
