"""What about a set of reports would mislead, in plain sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from crowdhawkes.periods import SECONDS_PER_DAY, to_day
from crowdhawkes.reports.overlap import COPY
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Area, Settings

NOTABLE = 0.01
"""The share of reports below which a flaw changes little."""
LEAST_PILE = 20


def cautions(reports: Reports, settings: Settings) -> list[str]:
    """Sentences to show after loading, the gravest first. They are plain text."""
    if not len(reports):
        return []
    return [
        *_outside(reports, settings),
        *_skipped(reports),
        *reports.notes,
        *_unobserved(reports),
        *_duplicates(reports),
        *_piles(reports),
        *_times(reports),
        *_blanks(reports),
    ]


def _some(count: int, reports: Reports) -> str:
    return f"{count:,} of the reports ({count / len(reports):.0%})"


def _outside(reports: Reports, settings: Settings) -> Iterator[str]:
    if not (reports.has_places and (settings.boundary or settings.areas)):
        return
    from crowdhawkes.space.areas import locate_areas  # Slow to import, and seldom needed.

    boundary = (
        [Area(name="boundary", outline=settings.boundary, population=None)]
        if settings.boundary
        else []
    )
    for name, areas in {"the boundary": boundary, "the named areas": settings.areas}.items():
        outside = int((locate_areas(areas, reports.table["lon"], reports.table["lat"]) < 0).sum())
        if areas and outside == len(reports):
            yield f"No report lies inside {name}. Check that both files are of the same place."
        elif areas and outside > NOTABLE * len(reports):
            yield f"{_some(outside, reports)} lie outside {name}."


def _skipped(reports: Reports) -> Iterator[str]:
    lost = {reason: count for reason, count in reports.skipped.items() if reason != COPY}
    total = sum(lost.values())
    if total > 5 * NOTABLE * reports.rows_read:
        reason = max(lost, key=lost.__getitem__)
        yield (
            f"{total / reports.rows_read:.0%} of the rows were skipped, most often for {reason}. "
            "Counts and forecasts are lower by as much."
        )


def _unobserved(reports: Reports) -> Iterator[str]:
    for gap in reports.unobserved:
        count = len(reports.between(to_day(gap.start), to_day(gap.end)))
        if to_day(gap.end) >= reports.end_day:
            yield (
                f"The days after {reports.through} have far fewer reports than usual ({count:,}), "
                "probably because the rest are still to come. They count as unobserved, not calm."
            )
        else:
            yield (
                f"The records seem to start on {gap.end.date()}. The days before have only stray "
                f"reports ({count:,}, back to {gap.start.date()}), and count as unobserved."
            )


def _duplicates(reports: Reports) -> Iterator[str]:
    """With neither places nor text, or with months alone, distinct reports look alike."""
    if not (reports.has_text or reports.has_places) or reports.resolution == "month":
        return
    count = int(reports.table.drop(columns="row").duplicated().sum())
    if count > NOTABLE * len(reports):
        yield (
            f"{_some(count, reports)} are duplicates of another in every column read. They are "
            "kept; if the file has a row per victim or charge, such incidents count several times."
        )


def _piles(reports: Reports) -> Iterator[str]:
    """A point with far more reports than the other busy ones is often a geocoder's default."""
    if not reports.has_places:
        return
    codes, points = pd.factorize(
        reports.table["lon"].to_numpy() + 1j * reports.table["lat"].to_numpy()
    )
    counts = np.bincount(codes)
    busiest = np.sort(counts)[::-1]
    top, point = int(busiest[0]), points[counts.argmax()]
    stands_out = top > 2 * NOTABLE * len(reports) or top > 3 * busiest[min(20, len(busiest) - 1)]
    if top >= LEAST_PILE and stands_out:
        yield (
            f"{top:,} reports share one point (latitude {point.imag:.5f}, longitude "
            f"{point.real:.5f}). If it is a police station or where unknown addresses are put, "
            "the hotspot there is not real."
        )


def _times(reports: Reports) -> Iterator[str]:
    clocks = reports.table["time"].to_numpy().astype(np.int64) % SECONDS_PER_DAY
    if reports.resolution == "month":
        yield "Only the month of each report is known, so days and shifts cannot be told apart."
    elif not reports.has_hours:
        when = "midnight" if clocks[0] == 0 else "the same time of day"
        yield f"Every report is dated only, or timed at {when}, so shifts cannot be told apart."
    elif len(reports) >= LEAST_PILE and (midnight := int((clocks <= 60).sum())) > 0.15 * len(
        reports
    ):
        yield (
            f"{_some(midnight, reports)} are timed at midnight, which often stands for an unknown "
            "time. Nights will look busier than they are."
        )
    elif len(reports) >= 100 and clocks.min() >= 3600 and clocks.max() < 13 * 3600:
        yield "Every time is between 1:00 and 12:59, so AM and PM may have been lost."


def _blanks(reports: Reports) -> Iterator[str]:
    for role in reports.table.columns.intersection(["text", "category"]):
        count = int((reports.table[role].isna() | (reports.table[role] == "")).sum())
        if count > 0.2 * len(reports):
            yield f"{_some(count, reports)} have no {role}."
