"""Work that takes a while: a progress bar, a Stop button, and carrying on where it left off."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.web import session

T = TypeVar("T")


@dataclass
class Run(Generic[T]):
    """An iterator that outlives the page's reruns, so that touching a control loses no work."""

    steps: Iterator[T]
    latest: T | None = None
    finished: bool = False
    stopped: bool = False
    error: Exception | None = None
    _lock: Lock = field(default_factory=Lock)

    def advance(self) -> None:
        with self._lock:  # An interrupted rerun may still be in the middle of a step.
            if self.error:
                raise self.error
            try:
                self.latest = next(self.steps)
            except StopIteration:
                self.finished = True
            except Exception as error:
                self.error = error
                raise


def long_run(
    key: Hashable, label: str, start: Callable[[], Iterator[T]], done: Callable[[T], float]
) -> Run[T]:
    """Run to the end unless the user stops it. ``done`` gives a step's progress, from 0 to 1."""
    run = session.remember(key, lambda: Run(start()))
    if run.finished:
        return run
    slot = st.empty()
    row = slot.container(horizontal=True, vertical_alignment="bottom")
    shown = 0 if run.latest is None else int(100 * done(run.latest))
    bar = row.progress(shown, f"Stopped at {shown}%" if run.stopped else label)
    row.button(
        "Continue" if run.stopped else "Stop",
        key=f"stop-{label}",
        on_click=setattr,
        args=(run, "stopped", not run.stopped),
    )
    while not (run.finished or run.stopped):
        try:
            run.advance()
        except InputError:
            slot.empty()
            raise
        if run.latest is not None and (percent := int(100 * done(run.latest))) != shown:
            bar.progress(shown := percent, label)
    if run.finished:
        slot.empty()
    return run
