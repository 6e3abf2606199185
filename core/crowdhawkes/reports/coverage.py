"""Which days a file covers, given mistyped dates, stray early ones and last days still filling."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from crowdhawkes.periods import Gap, to_day

Days = NDArray[np.float64]

LONG_AGO = 25 * 365
"""A date this many days before the bulk of a file, or the bulk's own length if more, is a typo."""
LEAST_SILENCE = 31
"""In days. A shorter one never cuts reports off from the rest."""
LEAST_RATE = 2
"""Reports a day. Below this, thin days cannot be told from chance."""
LONGEST_DELAY = 45
"""In days. Late reporting is taken to thin no more than this."""


def mistyped(days: Days) -> NDArray[np.bool_]:
    """Which of these sorted times are too far from the others to be true."""
    if len(days) < 3:
        return np.zeros(len(days), dtype=bool)
    early, late = days[int(np.ceil(0.1 * len(days)))], days[-1 - int(np.ceil(0.1 * len(days)))]
    wrong = days < early - max(LONG_AGO, late - early)
    if late <= (tomorrow := to_day(date.today()) + 2):
        wrong |= days > tomorrow
    kept = np.flatnonzero(~wrong)
    # A small file may be a sample, whose last rows stand alone by chance.
    least = LEAST_SILENCE if len(days) >= 1000 else 180
    wrong[kept[len(kept) - _cut_off(days[kept], least) :]] = True
    return wrong


def unobserved(days: Days, months_only: bool) -> tuple[Gap, ...]:
    """The stretches at either end of these sorted times that hold only stray or late reports."""
    first, end = int(np.floor(days[0])), int(np.floor(days[-1])) + 1
    start = int(np.floor(days[_cut_off(-days[::-1])]))
    stop = end
    if not months_only:
        stop = max(start, int(np.floor(days[-1 - _cut_off(days)]))) + 1
        counts = np.bincount(np.floor(days).astype(np.int64) - first)
        start += _thin_start(counts[start - first : stop - first])
        stop -= _thin_end(counts[start - first : stop - first])
    return tuple(Gap.from_days(a, b) for a, b in ((first, start), (stop, end)) if a < b)


def _cut_off(days: Days, least: int = LEAST_SILENCE) -> int:
    """How many of the last reports are a thin scatter beyond a silence like none before it."""
    dates, counts = np.unique(np.floor(days), return_counts=True)
    silences, beyond = np.diff(dates), len(days) - np.cumsum(counts)[:-1]
    least = least if len(days) >= 30 else 365
    few = beyond <= max(len(days) > 2, min(3, 0.1 * len(days)), 0.01 * len(days))
    for at in np.flatnonzero((silences > least) & few):
        recent = slice(max(0, at - 100), at + 1)
        usual_rate = counts[recent].sum() / (np.ptp(dates[recent]) + 1)
        scattered = beyond[at] <= max(2, 0.25 * usual_rate * (dates[-1] - dates[at + 1] + 1))
        if scattered and silences[at] > 4 * np.diff(dates[recent]).max(initial=0):
            return int(beyond[at])
    return 0


def _thin_start(counts: NDArray[np.int64]) -> int:
    """How many first days come before the file's real start.

    An export by date of report also has the few old incidents that were reported in its period.
    """
    # The level is first that of a typical report's day, then that just after the start found.
    level = np.quantile(counts, 0.5, weights=counts, method="inverted_cdf")
    for _ in range(5):
        start = _deepest_shortfall(0.3 * level - counts[:-1])
        level = counts[start : start + 56].mean()
    before = counts[:start].sum()
    is_clear = level >= LEAST_RATE and level * start >= 30 and before < 0.15 * level * start
    return start if is_clear and before < counts.sum() / 2 else 0


def _thin_end(counts: NDArray[np.int64]) -> int:
    """How many last days have far fewer reports than the same weekdays before them."""
    weeks = min(len(counts) // 7, 16)
    if weeks < 2:
        return 0
    backwards = counts[::-1][: 7 * weeks].reshape(weeks, 7)
    usual = np.median(backwards[1:], axis=0)
    expected = np.tile(usual, weeks)[: min(LONGEST_DELAY, len(counts) // 2)]
    seen = backwards.ravel()[: len(expected)]
    thin = _deepest_shortfall(0.7 * expected - seen)
    due, missing = expected[:thin].sum(), (expected - seen)[:thin].sum()
    noise = max(due, thin * (1.5 * np.median(np.abs(backwards[1:] - usual))) ** 2) ** 0.5
    recovered = seen[0] >= 0.7 * max(expected[0], usual.mean())  # Then it was an outage.
    is_clear = usual.mean() >= LEAST_RATE and missing > max(0.35 * due, 4 * noise)
    return thin if is_clear and not recovered else 0


def _deepest_shortfall(shortfalls: Days) -> int:
    """The length of the opening run whose total is greatest, which may be none."""
    return int(np.concatenate([[0], np.cumsum(shortfalls)]).argmax())
