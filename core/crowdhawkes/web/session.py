"""One visitor's dataset, settings and date cursor. They live in memory, and end with the visit."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.example.city import example_city, example_settings, example_streets
from crowdhawkes.missing.gaps import find_gaps
from crowdhawkes.periods import Gap
from crowdhawkes.replay import Replay
from crowdhawkes.reports.files import Input
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from crowdhawkes.source import Source
from crowdhawkes.web import access

MAX_RESULTS = 12

_READING = ("columns", "crs", "timezone", "day_first", "time_only")

_learning_example = threading.Lock()

T = TypeVar("T")


@dataclass
class Refusal:
    """Files that could not be read as they were, kept so that the user can say how to."""

    inputs: Sequence[Input]
    settings: Settings
    error: InputError


@dataclass
class Visit:
    replay: Replay
    inputs: Sequence[Input] = ()
    """The user's own files; none while the example city is showing."""
    streets: NDArray[np.object_] | None = None
    day: int | None = None
    """The date cursor; ``None`` follows the end of the data."""
    refusal: Refusal | None = None
    opened_settings: Settings | None = None
    """From a settings file, for the next reports that are loaded."""
    live: Source | None = None
    results: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)


def visit() -> Visit:
    access.require_staff()
    if "visit" not in st.session_state:
        with st.spinner("Learning the example city…"):
            use_example()
    return st.session_state["visit"]


def use_example() -> None:
    st.session_state["visit"] = Visit(example_replay(), streets=example_streets())
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1  # Empties the upload box.


def is_example() -> bool:
    return not visit().inputs


def replay() -> Replay:
    """The loaded dataset."""
    return visit().replay


def found_gaps() -> tuple[Gap, ...]:
    """The loaded dataset's likely outages, confirmed or not."""
    return remember("found gaps", lambda: find_gaps(replay().reports))


def source() -> Source:
    """What Topics and Hotspots show: the live model if it is chosen, or else the dataset."""
    return visit().live or visit().replay


def load(inputs: Sequence[Input], settings: Settings | None = None) -> None:
    """Read files in place of the dataset. If they are refused, the dataset stays as it was."""
    current = visit()
    settings = settings or current.opened_settings or Settings()
    try:
        loaded = _checked(Replay(read_reports(list(inputs), settings), settings))
    except InputError as error:
        current.refusal = Refusal(inputs, settings, error)
    else:
        streets = current.streets if inputs is current.inputs else None
        st.session_state["visit"] = Visit(
            loaded, inputs, streets, opened_settings=current.opened_settings
        )


def change_settings(**changes: Any) -> None:
    """Apply changes to the dataset's settings, or raise ``InputError`` and change nothing."""
    use_settings(replay().settings.change(**changes))


def use_settings(settings: Settings) -> None:
    current = visit()
    before = current.replay.settings
    if current.inputs and any(getattr(settings, s) != getattr(before, s) for s in _READING):
        current.replay = _checked(Replay(read_reports(list(current.inputs), settings), settings))
    else:
        current.replay = _checked(current.replay.with_settings(settings))
    current.results.clear()


def day(shown: Source) -> int:
    """The date cursor, as the first day that a view does not know."""
    cursor = visit().day
    if cursor is None or not shown.has_past:
        return shown.end_day
    return min(max(cursor, shown.first_day + 1), shown.end_day)


def set_day(cursor: int | None) -> None:
    visit().day = cursor


def recall(key: Hashable) -> Any | None:
    """A result kept with ``keep``, unless the dataset or its settings have changed since."""
    return visit().results.get(key)


def keep(key: Hashable, result: T) -> T:
    results = visit().results
    results[key] = result
    results.move_to_end(key)
    if len(results) > MAX_RESULTS:
        results.popitem(last=False)
    return result


def remember(key: Hashable, compute: Callable[[], T]) -> T:
    """Compute something of the dataset once per visit, until the dataset or its settings change."""
    return keep(key, visit().results[key] if key in visit().results else compute())


def example_replay() -> Replay:
    """Shared by all visitors: it is simulated, and a replay is never changed in place."""
    with _learning_example:
        return _example_replay()


@cache
def _example_replay() -> Replay:
    return _checked(Replay(example_city(), example_settings()))


def _checked(candidate: Replay) -> Replay:
    """Build it now, so that whatever is wrong is found before it replaces what works."""
    if candidate.settings.vectors and access.is_served():
        raise InputError(
            "These settings name a file of word vectors, which a server will not open."
        )
    candidate.settings.shown_names(candidate.own_names)
    candidate.hawkes_at(candidate.end_day)
    return candidate
