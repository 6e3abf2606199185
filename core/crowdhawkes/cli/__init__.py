"""The ``crowdhawkes`` command. Each module in ``commands`` adds its own part."""

import gc
import importlib
import os
import pkgutil
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from crowdhawkes.cli import commands
from crowdhawkes.cli.home import Home
from crowdhawkes.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The dashboard's port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
    home: Home = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Topics and hotspot forecasts from public-safety reports.

    With no command, this opens the dashboard. Without FILE, a command uses the simulated example
    city.
    """
    if show_version:
        print(version("crowdhawkes"))
        raise typer.Exit
    if home:
        os.environ["CROWDHAWKES_HOME"] = str(home.resolve())
    if context.invoked_subcommand is None:
        from crowdhawkes.web.server import run_dashboard

        run_dashboard(port, browser)


def main() -> None:
    """Run a command; a user's mistake ends it with one plain message and exit status 2."""
    # Nothing here multiplies large matrices, and idle BLAS threads spin against busy ones.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Collecting every 700 objects slows the big imports.
    # A scheduler's or a Windows pipe's own encoding may lack a topic's letters, or "ε".
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app(prog_name="crowdhawkes")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _refuse(message: str) -> None:
    from crowdhawkes.cli.output import say

    say(message)
    sys.exit(2)
