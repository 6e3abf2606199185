"""The ``live follow`` command."""

import sys
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from crowdhawkes.cli.commands.fetch import DAY, Token
from crowdhawkes.cli.home import Home
from crowdhawkes.cli.options import settings_from, with_reading
from crowdhawkes.cli.output import say
from crowdhawkes.errors import InputError

PORTAL_SECONDS, FOLDER_SECONDS = 3600, 10


@with_reading
def follow(
    options: dict[str, Any],
    source: Annotated[
        str,
        typer.Argument(
            help="A portal's address or preset, a folder, or - for JSON Lines on stdin."
        ),
    ],
    id_column: Annotated[
        str | None,
        typer.Option("--id", help="The column of record ids; '' if no report ever comes twice."),
    ] = None,
    window: Annotated[
        int, typer.Option(min=1, max=366, help="How many days late a report may come.")
    ] = 30,
    start: Annotated[
        datetime | None, typer.Option(formats=DAY, help="The first date to take from a portal.")
    ] = None,
    every: Annotated[
        float | None,
        typer.Option(min=1, max=1e6, help="Seconds between looks (portal 3,600; folder 10)."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Catch up, and then stop.")] = False,
    token: Token = None,
    home: Home = None,
) -> None:
    """Keep the live model fed from a portal, a folder or standard input."""
    from crowdhawkes.live import follow as following
    from crowdhawkes.live.store import Store

    store = Store.open(home)
    settings, own = settings_from(options), store.plan.settings
    settings = settings.change(timezone=settings.timezone or own.timezone, time_only=own.time_only)
    opened = _opened(source)
    every = every or (FOLDER_SECONDS if isinstance(opened, Path) else PORTAL_SECONDS)
    problems = 0
    with following.open_feed(store, opened, settings, window, start, token) as feed:
        say(f"Following {feed.name}. Reports may come up to {window} days late.")
        if once or source == "-":
            updates = following.catch_up(store, feed, window, id_column)
        else:
            updates = following.follow(store, feed, every, window, id_column)
        for update in updates:
            say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {update.sentence()}")
            problems += len(update.problems)
    if problems:
        raise typer.Exit(2)


def _opened(source: str) -> str | Path | IO[bytes]:
    from crowdhawkes.reports.portals.presets import presets

    if source == "-":
        # Unbuffered, so that a line is seen when it is written.
        return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    if "://" in source or source in presets():
        return source
    if not Path(source).is_dir():
        raise InputError(
            "That is not a folder. Give a folder, a portal's address with its https://, one of "
            f"the presets ({', '.join(presets())}), or - for standard input."
        )
    return Path(source)
