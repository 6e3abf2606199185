from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from crowdhawkes.cli.output import emit, progress
from crowdhawkes.errors import InputError

DAY = ["%Y-%m-%d"]

Token = Annotated[
    str | None,
    typer.Option(envvar="CROWDHAWKES_PORTAL_TOKEN", help="For a portal that wants one."),
]

app = typer.Typer()


@app.command()
def fetch(
    address: Annotated[
        str,
        typer.Argument(
            help="A Socrata, ArcGIS or Open311 dataset's address, or a preset: los-angeles, "
            "los-angeles-2020, chicago or dallas."
        ),
    ],
    start: Annotated[
        datetime | None, typer.Option(formats=DAY, help="The first date (a year before the end).")
    ] = None,
    end: Annotated[
        datetime | None, typer.Option(formats=DAY, help="The date after the last (tomorrow).")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save as .csv or .parquet.")
    ] = None,
    time: Annotated[str | None, typer.Option(help="The column of dates to choose by.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The city's zone, if not found.")] = None,
    token: Token = None,
) -> None:
    """Download reports from an open-data portal."""
    from crowdhawkes.reports.portals.portal import EARLIEST, YEAR, connect
    from crowdhawkes.reports.portals.presets import latest_end
    from crowdhawkes.settings import Settings

    # Checked first, so that a long download is not lost to a slip in the name.
    if out and (out.suffix.lower() not in (".csv", ".parquet") or not out.parent.is_dir()):
        raise InputError(
            f"Cannot write {out}: give a .csv or .parquet file in a folder that exists."
        )
    last = end.date() if end else latest_end(address)
    first = start.date() if start else max(last, EARLIEST) - YEAR
    settings = Settings().change(time=time, timezone=timezone)
    with connect(address, settings, token) as portal, progress("Downloading") as advance:
        rows = portal.fetch(first, last, advance)
    emit(rows, out)
