"""A briefing in plain sentences, the same on the page, on paper and in a terminal.

All of it is plain text, with users' names in it as typed: whoever shows it escapes it.
"""

import numpy as np
import pandas as pd

from crowdhawkes.briefing.changes import CLEAR, COMPARISONS
from crowdhawkes.briefing.hotspots import STATUSES, can_class
from crowdhawkes.briefing.shares import flag_count
from crowdhawkes.briefing.week import NO_AREA, Briefing
from crowdhawkes.briefing.windows import Window
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import counted, listed, long_date

MARKS = {"up": "▲", "down": "▼", "possibly up": "△", "possibly down": "▽"}
NAMED_CHANGES = 3
MAX_LISTED = 6
FEW_REPORTS = 300


def span(first_day: float, end_day: float) -> str:
    """The days in ``[first_day, end_day)``, such as "4 May to 31 May 2017"."""
    first, last = to_date(first_day), to_date(end_day - 1)
    return f"{long_date(first).removesuffix(f' {last.year}')} to {long_date(last)}"


def period_names(briefing: Briefing) -> dict[str, str]:
    """What to call the windows "recent", "previous" and "last_year"."""
    usual = {
        "recent": "the last 28 days",
        "previous": "the 28 days before",
        "last_year": "the same days last year",
    }
    if not briefing.windows.monthly:
        return usual
    return {name: f"{to_date(getattr(briefing.windows, name).start):%B %Y}" for name in usual}


def percent_change(change: float, reports: int, before: float) -> str:
    """Such as "−12%", "×17" or "from 0"; empty where there is no comparison."""
    if np.isnan(change):
        return "from 0" if before == 0 and reports else ""
    if change >= 9:
        return f"×{change + 1:,.0f}"
    return f"{change:+.0%}".replace("-", "−") if abs(change) >= 0.005 else "0%"


def headline(briefing: Briefing) -> str:
    """The city's total, against each window that it can be compared with."""
    city, names = briefing.changes.iloc[0], period_names(briefing)
    judged = {"noise": " (could be noise)", "untested": ""}
    clauses = [
        f"{_difference(city['reports'], city[name])} {names[name]}"
        + judged.get(city[f"{name}_verdict"], " (a clear change)")
        for name in COMPARISONS
        if not np.isnan(city[name])
    ]
    total = f"{counted(city['reports'], 'report')} in {names['recent']}"
    if not briefing.windows.recent.is_whole:
        total += f" (records cover {counted(briefing.windows.recent.days, 'day')})"
    return f"{total}: {', and '.join(clauses)}." if clauses else f"{total}."


def clear_changes(briefing: Briefing) -> list[str]:
    """The areas and topics that have moved by more than noise, the most pressing first."""
    parts, names = briefing.changes.iloc[1:], period_names(briefing)
    before = names["previous"]
    if (parts["previous_verdict"] == "untested").all():
        return []
    if (briefing.changes_by("topic")[["reports", "previous"]].sum(axis=1) > 0).sum() == 1:
        parts = briefing.changes_by("area")  # A lone topic's rows repeat the totals.
    moved = {verdict: _named(parts, "previous", verdict) for verdict in MARKS}
    what = "area or topic" if briefing.has_areas else "topic"
    sentences = [f"Clearly {way} on {before}: {moved[way]}." for way in CLEAR if moved[way]]
    sentences = sentences or [f"No {what} has clearly changed since {before}."]
    others = {
        "Possibly up, and worth watching": moved["possibly up"],
        f"Clearly up on {names['last_year']}": _named(parts, "last_year", "up"),
        f"Clearly down on {names['last_year']}": _named(parts, "last_year", "down"),
    }
    return [*sentences, *(f"{lead}: {named}." for lead, named in others.items() if named)][:3]


def hotspot_summary(briefing: Briefing) -> str:
    if not can_class(briefing.windows):
        return "Hotspots cannot be classed without about two months of recent records."
    if briefing.hotspots.empty:
        return "No place has enough reports to stand out as a hotspot."
    counts = briefing.hotspots["status"].value_counts()
    return f"Hotspots: {listed([f'{counts.get(status, 0):,} {status}' for status in STATUSES])}."


def flag_summary(briefing: Briefing) -> str:
    """The area whose share of the flags is furthest above its share of reports."""
    shares = briefing.shares[briefing.shares["area"] != NO_AREA]
    most = shares.loc[(shares["flags_share"] - shares["reports_share"]).idxmax()]
    kinds = {"flags": "flags", "reports": "reports", "population": "residents"}
    parts = {noun: most[f"{kind}_share"] for kind, noun in kinds.items()}
    known = ", ".join(f"{part:.0%} of {noun}" for noun, part in parts.items() if not np.isnan(part))
    return f"Most flagged for its reports: {area_name(most['area'])} ({known})."


def findings(briefing: Briefing) -> list[str]:
    """What follows the headline."""
    if not briefing.replay.grid.has_places:
        return clear_changes(briefing)
    places = [hotspot_summary(briefing)]
    if briefing.has_areas and briefing.shares["reports"].any():
        places.append(flag_summary(briefing))
    known = len(briefing.replay.events.between(end=briefing.forecast.start))
    if known < FEW_REPORTS:
        places.append(f"The map and boxes rest on only {counted(known, 'report')}, so are rough.")
    return [*clear_changes(briefing), " ".join(places)]


def flags_note(briefing: Briefing) -> str:
    cells = counted(flag_count(briefing.replay.grid), "cell")
    return f"Flags are the {cells} that expect most reports this week, citywide."


def topics_note(briefing: Briefing) -> str:
    """Which topics the boxes, hotspots and flags leave out, and why; ``""`` if none."""
    replay = briefing.replay
    if len(briefing.topics) == len(replay.names):
        return ""
    if briefing.topics != replay.combined_topics:
        chosen = _some([replay.names[topic] for topic in briefing.topics])
        return f"The map, boxes, hotspots and flags count only {chosen}."
    return (
        f"The map, boxes, hotspots and flags leave out "
        f"{_some([replay.names[topic] for topic in replay.police_found])}: police mostly find "
        "these themselves, so mapping them sends patrols back to where they have already been."
    )


def marks_note() -> str:
    return (
        "▲▼\N{NBSP}Clear: too large for that count's ordinary ups and downs, even allowing for "
        "how many were looked at. △▽\N{NBSP}Possible: unusual, but among so many counts a few "
        "such come by chance."
    )


def comparison_notes(briefing: Briefing) -> list[str]:
    """Which comparisons are missing or scaled, and why."""
    windows, names = briefing.windows, period_names(briefing)
    if not windows.recent.is_usable:
        return [f"Nothing is compared, since {_recorded(windows.recent, names['recent'])}."]
    notes = ["These reports give only the month, so months are used."] if windows.monthly else []
    partial = [] if windows.recent.is_whole else [_recorded(windows.recent, names["recent"])]
    for name in COMPARISONS:
        window = getattr(windows, name)
        if not window.is_usable:
            early = window.start < briefing.replay.first_day
            reason = "the reports do not go back that far" if early else "records are missing"
            notes.append(f"There is no comparison with {names[name]}: {reason}.")
        elif not window.is_whole:
            partial.append(_recorded(window, names[name]))
    compared = briefing.changes.iloc[0][list(COMPARISONS)].notna().any()
    if compared and (partial or windows.monthly):
        reason = f", since {listed(partial)}" if partial else ""
        notes.append(f"Earlier counts are scaled to {counted(windows.recent.days, 'day')}{reason}.")
    if windows.previous.is_usable and briefing.changes.iloc[0]["previous_verdict"] == "untested":
        notes.append("There is too little history to tell a change from noise.")
    return notes


def box_notes(briefing: Briefing) -> list[str]:
    replay = briefing.replay
    if not replay.grid.has_places:
        return ["These reports have no places, so there are no patrol boxes or hotspots."]
    notes = list(filter(None, [topics_note(briefing)]))
    if not replay.has_hours:
        notes.append("There are no shifts, since these reports have no times of day.")
    if struck := len(replay.settings.struck):
        notes.append(f"Boxes keep clear of {counted(struck, 'place')} struck out by hand.")
    served = set(briefing.boxes["area"])
    if bare := [area_name(area.name) for area in replay.settings.areas if area.name not in served]:
        notes.append(f"No box fits on the mapped part of {_some(bare)}.")
    return notes


def area_name(name: str) -> str:
    """A bare number would read as a count in a sentence."""
    return f"area {name}" if name.isdigit() else shortened(name)


def shortened(name: str, letters: int = 40) -> str:
    return name if len(name) <= letters else name[: letters - 1] + "…"


def _some(names: list[str]) -> str:
    rest = len(names) - MAX_LISTED
    return listed([*map(shortened, names[:MAX_LISTED]), *[f"{rest} more"] * (rest > 0)])


def _difference(now: float, before: float) -> str:
    if not before:
        return "against none in"
    if abs(now / before - 1) < 0.005:
        return "level with"
    return f"{abs(now / before - 1):,.0%} {'more' if now > before else 'fewer'} than in"


def _named(parts: pd.DataFrame, window: str, verdict: str) -> str:
    moved = parts[parts[f"{window}_verdict"] == verdict]
    surest = moved.nsmallest(NAMED_CHANGES, f"{window}_p").to_dict("records")
    named = [f"{_subject(row)} ({row[window]:,.0f} to {row['reports']:,})" for row in surest]
    return listed(named + [f"{len(moved) - len(named):,} more"] * (len(moved) > len(named)))


def _subject(row: dict) -> str:
    area = "no area" if row["area"] == NO_AREA else area_name(row["area"])
    topic = "all reports" if row["scope"] == "area" else shortened(row["topic"])
    return f"{topic} citywide" if row["scope"] == "topic" else f"{topic} in {area}"


def _recorded(window: Window, name: str) -> str:
    return f"records cover {counted(window.days, 'day')} of {name}"
