"""The briefing's comparisons, hotspots and shares on a page."""

from collections.abc import Callable, Sequence
from typing import Literal

import pandas as pd
import pydeck as pdk
import streamlit as st

from crowdhawkes.briefing import wording
from crowdhawkes.briefing.changes import COMPARISONS
from crowdhawkes.briefing.patrols import DAYS_AHEAD
from crowdhawkes.briefing.week import Briefing, Table
from crowdhawkes.figures.briefing_charts import hotspot_layers, share_chart
from crowdhawkes.web import map_view, widgets
from crowdhawkes.web.markdown import escape

_SCOPES = {"By topic": "topic", "By area": "area", "By area and topic": "area and topic"}
_VERDICTS = {
    "up": "▲ Clearly up",
    "down": "▼ Clearly down",
    "possibly up": "△ Possibly up",
    "possibly down": "▽ Possibly down",
    "noise": "Could be noise",
    "untested": "Not tested",
}
_VERDICT_COLOURS = ["red", "blue", "orange", "violet", "gray", "gray"]

_number = st.column_config.NumberColumn


def changes(week: Briefing) -> None:
    scope = "topic"
    if week.has_areas:
        view = st.radio("Rows", _SCOPES, horizontal=True, label_visibility="collapsed")
        scope = _SCOPES[view]
    names = {name: text[0].upper() + text[1:] for name, text in wording.period_names(week).items()}
    rows = week.changes_by(scope)
    rows = rows[rows[["reports", *COMPARISONS]].sum(axis=1) > 0]
    # Only a marked change jumps the queue: among the rest, a p-value would rank noise.
    clear = rows["previous_p"].where(rows["previous_verdict"].isin(list(wording.MARKS)))
    rows = rows.assign(clear=clear).sort_values(["clear", "reports"], ascending=[True, False])
    rows = pd.concat([week.changes_by("city"), rows])
    columns: dict = {part: part.capitalize() for part in scope.split(" and ")}
    columns |= {"reports": _number(names["recent"], format="localized")}
    for name in COMPARISONS:
        if rows[name].notna().any():
            rows[f"{name}_verdict"] = [[_VERDICTS[key]] for key in rows[f"{name}_verdict"]]
            rows[f"{name}_change"] *= 100
            columns |= {
                name: _number(names[name], format="%,.0f"),
                f"{name}_change": _number("Change", format="%+.0f%%"),
                f"{name}_swing": _number(
                    "Usual swing",
                    format="±%,.0f",
                    help="How many reports apart the two counts stay, 19 times in 20, when "
                    "nothing has changed.",
                ),
                f"{name}_verdict": st.column_config.MultiselectColumn(
                    "Verdict", options=_VERDICTS.values(), color=_VERDICT_COLOURS
                ),
            }
    _table(rows, columns)
    exports(week, "changes")
    notes(wording.marks_note(), *wording.comparison_notes(week))


def hotspots(week: Briefing) -> None:
    spots = week.hotspots
    if spots.empty:
        st.info(wording.hotspot_summary(week))
        return
    left, right = st.columns([5, 4], gap="medium")
    with left:
        forecast_map(week, "hotspots-map", hotspot_layers(spots, map_view.is_dark()))
    with right:
        columns: dict = {
            "status": st.column_config.TextColumn("Status", width=78),
            "place": "Place",
        }
        columns |= {"area": "Area"} if week.has_areas else {}
        columns |= {
            "reports": _number("Now", width=50),
            "usual": _number("Usual", format="%.1f", width=55),
        }
        _table(spots, columns)
        exports(week, "hotspots")
    notes(
        f"Now is {wording.period_names(week)['recent']}, and usual is the average for as long over "
        "the half year before. A new hotspot (◆) has at least doubled to join the busiest cells, "
        "and a fading one (○) was among them and has at least halved, each by more than noise.",
        wording.topics_note(week),
    )


def shares(week: Briefing) -> None:
    if not week.has_areas:
        st.info("Add beats or neighbourhoods, above, to see how the flags are shared among them.")
        return
    kinds = {"flags_share": "Flags", "reports_share": "Reports", "population_share": "Residents"}
    kinds = {kind: label for kind, label in kinds.items() if week.shares[kind].notna().any()}
    left, right = st.columns([6, 5], gap="medium")
    with left:
        widgets.chart(share_chart(week.shares, kinds), "shares")
    with right:
        rows = week.shares.sort_values(["flags", "reports"], ascending=False)
        rows[list(kinds)] *= 100
        percents = {kind: _number(label, format="%.1f%%") for kind, label in kinds.items()}
        _table(rows, {"area": "Area", **percents})
        exports(week, "shares")
    notes(
        wording.flags_note(week),
        f"Reports are those of {wording.period_names(week)['recent']}. "
        "An area with far more of the flags than of the reports or residents would get more "
        "attention than either explains.",
        "" if "population_share" in kinds else "A population column in the map adds residents.",
        wording.topics_note(week),
    )


def forecast_map(
    week: Briefing,
    key: str,
    layers: Sequence[pdk.Layer],
    shift: str | None = None,
    on_click: Callable[[int], None] | None = None,
) -> None:
    replay, day = week.replay, int(week.forecast.start)
    shifts = [known.name for known in replay.settings.shifts]
    forecast = replay.forecast(day, DAYS_AHEAD, shifts.index(shift)) if shift else week.forecast
    unit = f"reports per cell this week{f', {shift} shift' if shift else ''}"
    map_view.show_map(
        replay, day, key, forecast.combined(week.topics), unit, layers, on_click=on_click
    )
    map_view.tile_switch(replay)


def exports(week: Briefing, table: Table) -> None:
    mappable = week.has_areas or table in ("boxes", "hotspots")
    formats = (".csv", ".geojson", ".gpkg") if mappable else (".csv",)
    widgets.downloads(lambda ending: week.export(table, ending), f"{table}-{week.start}", formats)


def notes(*sentences: str) -> None:
    st.caption(escape(" ".join(sentences)))


def _table(rows: pd.DataFrame, columns: dict) -> None:
    height: int | Literal["content"] = "content" if len(rows) < 15 else 528
    st.dataframe(rows[list(columns)], hide_index=True, column_config=columns, height=height)
