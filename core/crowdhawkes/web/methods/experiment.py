"""Running an experiment on the page, and showing the lines of Python that do the same."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go
import streamlit as st

from crowdhawkes.web import session
from crowdhawkes.web.widgets import chart

T = TypeVar("T")


def experiment(
    run: Callable[..., T],
    figures: Sequence[Callable[[T], go.Figure]],
    finding: Callable[[T], str],
    **arguments: Any,
) -> T:
    """Show ``run(**arguments)``: its finding in a sentence, its figures, and its code."""
    result = run_once(run, arguments)
    st.markdown(finding(result))
    for figure in figures:
        chart(figure(result), figure.__name__)
    reproduce(run, figures, arguments)
    return result


def run_once(run: Callable[..., T], arguments: dict[str, Any]) -> T:
    with st.spinner("Simulating…", show_time=True):
        return session.remember((run.__name__, *arguments.items()), lambda: run(**arguments))


def reproduce(run: Callable, figures: Sequence[Callable], arguments: dict[str, Any]) -> None:
    with st.expander("The Python that reproduces this", icon=":material/code:"):
        st.code(script(run, figures, arguments), wrap_lines=True)


def script(run: Callable, figures: Sequence[Callable], arguments: dict[str, Any]) -> str:
    """Written from the very calls that the page makes, so that it cannot drift from them."""
    imports = sorted(f"from {f.__module__} import {f.__name__}" for f in (run, *figures))
    given = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    shows = [f"{figure.__name__}(result).show()" for figure in figures]
    return "\n".join([*imports, "", f"result = {run.__name__}({given})", *shows])


def prose(text: str) -> None:
    st.markdown(textwrap.dedent(text))


def seed_input(slot: Any, key: str) -> int:
    return slot.number_input("Seed", 0, 9_999, 0, key=f"seed-{key}")
