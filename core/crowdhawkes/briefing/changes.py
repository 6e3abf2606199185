"""The last 28 days against the 28 before and the same days last year, by area and topic."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.briefing.noise import FALSE_DISCOVERIES, WORTH_WATCHING, Noise, adjusted
from crowdhawkes.briefing.windows import Window, Windows
from crowdhawkes.hawkes.events import Events

ALL_AREAS, ALL_TOPICS = "All areas", "All topics"
SCOPES = ("city", "topic", "area", "area and topic")
COMPARISONS = ("previous", "last_year")
CLEAR = ("up", "down")
MIN_REPORTS = 8
"""Fewer in two windows together cannot show a change, and do not count among the tests."""


def compare(
    events: Events,
    area: NDArray[np.intp],
    windows: Windows,
    areas: Sequence[str],
    topics: Sequence[str],
) -> pd.DataFrame:
    """One row per area and topic, with their totals. ``area`` is each event's index in ``areas``.

    Each of ``COMPARISONS`` has its count, and ``_change``, ``_swing``, ``_p``, ``_q`` and
    ``_verdict`` columns. The count is scaled to the days recorded in the recent window.
    """
    shape = (len(areas) + 1, len(topics) + 1)
    series = (area + 1) * shape[1] + events.topic + 1 if areas else events.topic + 1

    def count(window: Window) -> NDArray[np.int32]:
        counts = np.bincount(series[window.rows(events)], minlength=shape[0] * shape[1])
        table = counts.astype(np.int32).reshape(shape)
        table[0] = table.sum(axis=0)
        table[:, 0] = table.sum(axis=1)
        return table

    days = np.array([step.days * step.is_whole for step in windows.history])
    noise = Noise.learned(np.stack(list(map(count, windows.history))), days, windows.width)
    pattern = _weekly_pattern(events, windows, len(topics))
    now = count(windows.recent)

    row, column = np.indices(shape).reshape(2, -1)
    scope = 2 * (row > 0) + (column > 0)
    table = {
        "scope": np.array(SCOPES)[scope],
        "area": np.array([ALL_AREAS, *areas], dtype=object)[row],
        "topic": np.array([ALL_TOPICS, *topics], dtype=object)[column],
        "reports": now.ravel(),
    }
    for name in COMPARISONS:
        window = getattr(windows, name)
        if window.is_usable and windows.recent.is_usable:
            before = count(window).astype(np.float64)
            ratio = (pattern @ windows.recent.weekdays) / (pattern @ window.weekdays)
        else:
            before, ratio = np.full(shape, np.nan), np.ones(shape[1])
        columns = _tested(now, before, ratio, noise, scope)
        table |= {name + suffix: values.ravel() for suffix, values in columns.items()}
    return pd.DataFrame(table).iloc[np.argsort(scope, kind="stable")].reset_index(drop=True)


def _tested(
    now: NDArray, before: NDArray, ratio: NDArray, noise: Noise, scope: NDArray
) -> dict[str, NDArray]:
    expected = before * ratio
    p_values = noise.p_values(now, before, ratio).ravel()
    p_values[(now + before).ravel() < MIN_REPORTS] = np.nan
    q_values = np.empty_like(p_values)
    for level in range(len(SCOPES)):
        q_values[scope == level] = adjusted(p_values[scope == level])
    direction = np.where(now > expected, *CLEAR).ravel()
    verdict = np.select(
        [
            np.isnan(before + noise.dispersion).ravel(),
            q_values <= FALSE_DISCOVERIES,
            p_values <= WORTH_WATCHING,
        ],
        ["untested", direction, "possibly " + direction],
        default="noise",
    )
    return {
        "": expected,
        "_change": now / np.where(expected > 0, expected, np.nan) - 1,
        "_swing": noise.swing(now, before, ratio),
        "_p": p_values,
        "_q": q_values,
        "_verdict": verdict,
    }


def _weekly_pattern(events: Events, windows: Windows, n_topics: int) -> NDArray[np.float64]:
    """Reports per weekday, of all topics and then of each: a lost weekend is not a lost Monday."""
    if windows.monthly:
        return np.ones((n_topics + 1, 7))
    known = events[np.concatenate([windows.usual.rows(events), windows.recent.rows(events)])]
    slots = known.topic * 7 + np.floor(known.time).astype(np.intp) % 7
    counts = np.bincount(slots, minlength=n_topics * 7).reshape(n_topics, 7)
    days = np.maximum(windows.usual.weekdays + windows.recent.weekdays, 1)
    return np.vstack([counts.sum(axis=0), counts]) / days + 5 / days.mean()
