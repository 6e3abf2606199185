"""The briefing as one printed page of HTML, with no scripts and nothing to fetch.

The page has a fixed size, so this module decides which rows earn a place on it, and says how many
did not.
"""

import re
from functools import cache
from math import ceil
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.briefing import wording
from crowdhawkes.briefing.changes import COMPARISONS
from crowdhawkes.briefing.week import Briefing
from crowdhawkes.figures.briefing_map import BriefingMap
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import long_date

COLUMNS = 3
FEW_AREAS = 14
"""Up to this many get a line each, with room for their best boxes."""
SHORT_NAME = 6
MAX_AREA_LINES = 31

# In CSS pixels, as the template lays them out. A browser test prints the fullest page there is.
_FREE_HEIGHT = 660
_BESIDE_HEADINGS = 70
_LINE, _SMALL_LINE = 15, 11
_LETTERS_PER_LINE, _SMALL_LETTERS_PER_LINE = 120, 165


def briefing_html(briefing: Briefing, streets: NDArray[np.object_] | None = None) -> str:
    """A page that fits A4 and Letter. ``streets`` are lines to draw, from ``read_streets``."""
    compared = [name for name in COMPARISONS if briefing.changes[name].notna().any()]
    findings, notes = wording.findings(briefing), _notes(briefing, bool(compared))
    height = _FREE_HEIGHT - _SMALL_LINE * ceil(len(notes) / _SMALL_LETTERS_PER_LINE)
    height -= _LINE * sum(ceil(len(finding) / _LETTERS_PER_LINE) for finding in findings)
    topics = briefing.changes_by("topic")
    topics = topics[topics[["reports", *COMPARISONS]].sum(axis=1) > 0]
    context: dict[str, object] = {}
    topic_lines = 30
    if briefing.replay.grid.has_places:
        context, lines = _lower_half(briefing, streets, height)
        topic_lines = min(len(topics), max(lines - len(briefing.hotspots), ceil(0.6 * lines)))
        context["hotspots"] = _hotspot_rows(briefing, min(lines - topic_lines, 15))
    shown = _notable(topics, topic_lines).sort_values("reports", ascending=False)
    return _template().render(
        context,
        briefing=briefing,
        city=briefing.changes.iloc[0],
        compared=compared,
        periods=wording.period_names(briefing),
        trend=_trend(briefing),
        findings=findings,
        topics=shown.to_dict("records"),
        roomy=not context or shown["topic"].str.len().max() <= 36 - 7 * len(compared),
        more_topics=len(topics) - len(shown),
        notes=notes,
    )


def _lower_half(
    briefing: Briefing, streets: NDArray[np.object_] | None, height: int
) -> tuple[dict[str, object], int]:
    """The map, boxes and areas, and how many lines that leaves for the tables beside the map."""
    names = [area.name for area in briefing.replay.settings.areas]
    longest = max(map(len, names), default=0)
    columns = 1 if len(names) <= FEW_AREAS else COLUMNS if longest <= SHORT_NAME else 2
    box_lines = 10 if not names else 6 if columns == 1 else 4
    height -= _LINE * box_lines
    area_lines = min(MAX_AREA_LINES, (height - 8 * _LINE) // _SMALL_LINE)
    areas = _area_rows(briefing, columns * area_lines)
    height -= ceil(len(areas) / columns) * (_LINE if columns == 1 else _SMALL_LINE)
    boxes = _top_boxes(briefing, box_lines)
    drawn = BriefingMap(briefing, boxes, streets, height + _BESIDE_HEADINGS)
    context = {
        "map": drawn,
        "box_columns": _box_columns(boxes.assign(key=drawn.numbers)),
        "decimals": 1 if boxes["expected"].max() >= 10 else 2,
        "area_columns": _in_columns(areas, columns),
        "more_areas": len(briefing.shares) - len(areas),
        "name_width": min(5 * longest + 20, {1: 84, 2: 150, 3: 42}[columns]),
        "has_population": briefing.has_areas and briefing.shares["population"].notna().any(),
        "shifts": list(briefing.boxes["shift"].unique()[:COLUMNS]) if columns == 1 else [],
    }
    return context, height // _LINE


def _notes(briefing: Briefing, compared: bool) -> str:
    notes = [
        "These are reports, not all crime: they also reflect who calls and where police look.",
        wording.marks_note() if compared else "",
        *wording.comparison_notes(briefing),
        wording.flags_note(briefing) if briefing.has_areas else "",
        *wording.box_notes(briefing),
    ]
    return " ".join(filter(None, notes))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(wording=wording)
    environment.filters.update(block=_block, long_date=long_date, whole=_whole, share=_share)
    return environment.get_template("briefing.html.jinja")


def _block(place: str) -> str:
    """An address as dispatchers shorten it."""
    return re.sub(r"(?i) block (of )?", " blk ", place)


def _whole(count: float) -> str:
    return "" if pd.isna(count) else f"{count:,.0f}"


def _share(share: float) -> str:
    return "" if pd.isna(share) else "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _notable(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows with a clear change, and then the busiest, in their own order."""
    marked = rows[[f"{name}_verdict" for name in COMPARISONS]].isin(list(wording.MARKS))
    order = np.lexsort((-rows["reports"], *(~marked.to_numpy().T[::-1])))
    return rows.iloc[np.sort(order[:count])]


def _trend(briefing: Briefing) -> list[dict[str, object]]:
    """A bar for each window of the last year, as a share of the tallest."""
    year = [window for window in briefing.windows.year if window.end > briefing.replay.first_day]
    rates = [len(w.rows(briefing.replay.events)) / w.days if w.is_usable else 0 for w in year]
    return [
        {"height": round(100 * rate / (max(rates) or 1)), "start": to_date(window.start)}
        for window, rate in zip(year, rates, strict=True)
    ]


def _top_boxes(briefing: Briefing, rows: int) -> pd.DataFrame:
    """The city's best boxes of each shift: as many as fill ``rows`` lines of ``COLUMNS``."""
    boxes, shifts = briefing.boxes, max(briefing.boxes["shift"].nunique(), 1)
    each = rows * COLUMNS if shifts == 1 else rows if shifts <= COLUMNS else (rows - 1) // 2
    best = boxes.sort_values("expected", ascending=False, kind="stable")
    return (
        best.groupby("shift")
        .head(each)
        .sort_values(
            "shift", key=lambda shift: shift.map(list(boxes["shift"].unique()).index), kind="stable"
        )
    )


def _box_columns(boxes: pd.DataFrame) -> list[list[dict]]:
    if boxes["shift"].nunique() == 1:
        return _in_columns(boxes, COLUMNS)
    return [shift.to_dict("records") for _, shift in boxes.groupby("shift", sort=False)]


def _hotspot_rows(briefing: Briefing, count: int) -> list[dict]:
    """The first few of each status. Those that one status lacks go to the others."""
    spots = briefing.hotspots
    turn = spots.groupby("status").cumcount()
    return spots.loc[turn.nsmallest(count).index.sort_values()].to_dict("records")


def _area_rows(briefing: Briefing, count: int) -> pd.DataFrame:
    if not briefing.has_areas:
        return briefing.shares
    shares = briefing.shares.drop(columns="reports")
    rows = _notable(briefing.changes_by("area").merge(shares, on="area"), count)
    best = briefing.boxes[briefing.boxes["rank"] == 1].set_index(["area", "shift"])["place"]
    places = best.unstack().to_dict("index")
    return rows.assign(best=[places.get(area, {}) for area in rows["area"]])


def _in_columns(rows: pd.DataFrame, count: int) -> list[list[dict]]:
    records, length = rows.to_dict("records"), max(ceil(len(rows) / count), 1)
    return [records[start : start + length] for start in range(0, len(records), length)]
