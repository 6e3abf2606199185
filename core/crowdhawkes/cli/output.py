"""Results to stdout or a file; messages and progress to stderr."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[
    Path | None,
    typer.Option("--out", dir_okay=False, help="Save as .csv, .json, .parquet, .geojson or .gpkg."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    """Tell the user something, apart from the results."""
    print(_CONTROL.sub("", message), file=sys.stderr)


def show(text: str) -> None:
    """Print a result. Control codes in users' text do not reach the terminal."""
    print(_CONTROL.sub("", text))


def show_json(result: object) -> None:
    """Print strict JSON: dates in ISO form, and ``null`` for what is not a number."""
    from pydantic_core import to_json

    text = to_json(result, inf_nan_mode="null", fallback=lambda value: value.tolist())
    print(json.dumps(json.loads(text), indent=2))


def emit(frame: "pd.DataFrame", out: Path | None) -> None:
    """Save a table to ``out``, or print it as CSV."""
    from crowdhawkes.tables import to_csv, write_table

    if out is None:
        show(to_csv(frame).decode().removesuffix("\n"))
    else:
        write_table(frame, out)
        say(f"Wrote {len(frame):,} rows to {out}.")


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal. Call what it yields with the share done, from 0 to 1."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task(label, total=1)
        yield lambda done: bars.update(task, completed=done)
