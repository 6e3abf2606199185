"""Finding stretches with implausibly few reports."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.periods import Gap, Moment, observed_share, step_edges, to_day
from crowdhawkes.phrases import long_date
from crowdhawkes.reports.table import Reports

QUIET_SHARE = 0.25
"""A gap holds less than this share of the local level. A snowstorm or a holiday holds more."""
FALSE_ALARMS = 1e-3
"""Roughly the chance of proposing a gap in a file that has none."""
MAX_PASSES = 5
LINGERING_DAYS = 60
"""For about this long, a gap that was taken for calm holds forecasts down."""

Floats = NDArray[np.float64]


def find_gaps(reports: Reports) -> tuple[Gap, ...]:
    """Stretches of whole days (or months) far quieter than the records on both sides of them."""
    if not len(reports):
        return ()
    edges = step_edges(reports.first_day, reports.end_day, reports.resolution)
    counts = np.diff(np.searchsorted(reports.days, edges)).astype(np.float64)
    share = observed_share(int(edges[0]), int(edges[-1]), reports.unobserved)
    exposure = np.add.reduceat(share, (edges[:-1] - edges[0]))
    counts[exposure == 0] = 0
    monthly = reports.resolution == "month"
    if not monthly:
        exposure *= _weekday_weights(counts)

    # A gap lowers the level beside its neighbour, so each pass sets aside those already found.
    missing = np.zeros(len(counts), dtype=bool)
    for _ in range(MAX_PASSES):
        found = _scan(counts * ~missing, exposure * ~missing, flank=3 if monthly else 28)
        if not found.any():
            break
        missing |= found
    bounds = edges[np.flatnonzero(np.diff(missing, prepend=False, append=False))]
    return tuple(Gap.from_days(start, end) for start, end in bounds.reshape(-1, 2))


def gap_between(start: Moment, end: Moment) -> Gap:
    """The gap from one wall-clock time until another."""
    first, last = to_day(start), to_day(end)
    if not to_day("1700-01-01") <= first < last <= to_day("2200-01-01"):
        raise InputError(
            f"A gap must end after it starts, in these centuries: not {start} to {end}."
        )
    return Gap.from_days(first, last)


def gap_in_words(gap: Gap) -> str:
    """Its first and last day."""
    first, last = long_date(gap.start), long_date(gap.end - timedelta(seconds=1))
    return first if first == last else f"{first} to {last}"


def forecast_caution(found: Sequence[Gap], confirmed: Sequence[Gap], day: float) -> str:
    """That a forecast from this day follows a likely outage that it was not told of, or ``""``."""
    for gap in reversed(found):
        lingers = to_day(gap.start) < day < to_day(gap.end) + LINGERING_DAYS
        if lingers and not gap.overlaps(confirmed):
            return (
                f"Records seem to be missing from {gap_in_words(gap)}. Until that gap is confirmed "
                "it counts as calm, so the expected numbers may be much too low."
            )
    return ""


def _weekday_weights(counts: Floats) -> Floats:
    """So that an office which is shut every weekend is not taken to have lost its records."""
    if len(counts) < 21:
        return np.ones(len(counts))
    weekday = np.arange(len(counts)) % 7
    return (np.bincount(weekday, counts) / np.bincount(weekday) + 1e-9)[weekday]


def _dispersion(counts: Floats, exposure: Floats) -> float:
    """How many times a Poisson count's variance the counts have, from one step to the next."""
    used = exposure > 0.1 * exposure.mean()
    counts, exposure = counts[used], exposure[used]
    pair, share = counts[:-1] + counts[1:], exposure[:-1] / (exposure[:-1] + exposure[1:])
    pearson = (counts[:-1] - pair * share) ** 2 / (np.maximum(pair, 1) * share * (1 - share))
    pearson = pearson[pair > 0]
    if not len(pearson):
        return 1.0
    # The edges of a gap are the largest steps, and must not hide it.
    return max(1.0, float(np.minimum(pearson, 25 * max(np.median(pearson), 0.5)).mean()))


def _scan(counts: Floats, exposure: Floats, flank: int) -> NDArray[np.bool_]:
    """Which steps lie in a window, of any width, that is far below both of its sides."""
    steps = len(counts)
    found = np.zeros(steps, dtype=bool)
    if steps < 3:
        return found
    totals = np.pad(np.cumsum([counts, exposure], axis=1), ((0, 0), (1, 0)))
    threshold = 2 * np.log(steps / FALSE_ALARMS) * _dispersion(counts, exposure)
    candidates: list[tuple[float, int, int, float]] = []
    for width in np.unique(np.geomspace(1, steps - 2, 4 * steps.bit_length()).round().astype(int)):
        start = np.arange(1, steps - width, max(1, width // 8))
        end, side = start + width, max(flank, width // 2)
        count, length = totals[:, end] - totals[:, start]
        before = totals[:, start] - totals[:, np.maximum(start - side, 0)]
        after = totals[:, np.minimum(end + side, steps)] - totals[:, end]
        quieter = np.where(before[0] * after[1] < after[0] * before[1], before, after)
        level = quieter[0] / np.maximum(quieter[1], 1e-12)
        low = np.flatnonzero((count < QUIET_SHARE * level * length) & (before[1] * after[1] > 0))
        evidence = np.minimum(
            _deviance(count[low], length[low], *before[:, low]),
            _deviance(count[low], length[low], *after[:, low]),
        )
        low, evidence = low[evidence > threshold], evidence[evidence > threshold]
        candidates += zip(evidence, start[low], end[low], level[low], strict=True)

    for _, first, last, rate in sorted(candidates, reverse=True):
        if not found[first:last].any():
            found[_quietest_run(counts, rate * exposure, first, last)] = True
    return found


def _deviance(count: Floats, length: Floats, other: Floats, other_length: Floats) -> Floats:
    """Twice the log-likelihood ratio of two Poisson rates against one."""
    pooled = (count + other) / (length + other_length)
    inside = count * np.log(np.maximum(count, 1e-12) / (pooled * length))
    return 2 * (inside + other * np.log(other / (pooled * other_length)))


def _quietest_run(counts: Floats, expected: Floats, start: int, end: int) -> slice:
    """A window's edges moved to where its own low rate best explains the counts."""
    ratio = max(counts[start:end].sum() / expected[start:end].sum(), 0.02)
    low, high = max(2 * start - end, 0), 2 * end - start
    fit = counts[low:high] * np.log(ratio) + expected[low:high] * (1 - ratio)
    total = np.concatenate([[0], np.cumsum(fit - 1e-6)])  # Ties go to the shorter run.
    last = int(np.argmax(total - np.minimum.accumulate(total)))
    return slice(low + int(np.argmin(total[: last + 1])), low + last)
