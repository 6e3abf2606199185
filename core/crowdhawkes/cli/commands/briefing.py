from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crowdhawkes.cli.options import warn_of_outage, with_dataset
from crowdhawkes.cli.output import say, show
from crowdhawkes.errors import InputError

if TYPE_CHECKING:
    from crowdhawkes.briefing.week import Table
    from crowdhawkes.replay import Replay

app = typer.Typer()

_PAGE = (".html", ".htm")


def _save(what: str) -> Any:
    return typer.Option(dir_okay=False, help=f"Save {what}.", rich_help_panel="Files to write")


@app.command()
@with_dataset
def briefing(
    replay: "Replay",
    start: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The week's first day (after the last report)."),
    ] = None,
    boxes: Annotated[
        int | None, typer.Option(help="Patrol boxes per area and shift (3; 20 without areas).")
    ] = None,
    streets: Annotated[Path | None, typer.Option(help="A map file of streets to draw.")] = None,
    out: Annotated[
        list[Path] | None, _save("the page as .html, or the patrol boxes; repeat it for both")
    ] = None,
    changes: Annotated[Path | None, _save("the comparisons")] = None,
    hotspots: Annotated[Path | None, _save("the new, persistent and fading hotspots")] = None,
    shares: Annotated[Path | None, _save("each area's share of flags")] = None,
) -> None:
    """The week's briefing: patrol boxes, what has changed, and where the flags fall.

    A summary is printed. Tables are saved as .csv, .geojson, .gpkg, .json or .parquet, and {date}
    in a file's name becomes the week's first day.
    """
    from crowdhawkes.briefing import wording
    from crowdhawkes.briefing.week import brief
    from crowdhawkes.figures.briefing import briefing_html
    from crowdhawkes.periods import to_day
    from crowdhawkes.phrases import long_date
    from crowdhawkes.space.areas import read_streets
    from crowdhawkes.tables import FORMATS

    pages = [path for path in out or [] if path.suffix.lower() in _PAGE]
    tables: dict[Path, Table] = {path: "boxes" for path in out or [] if path not in pages}
    others: dict[Table, Path | None] = {"changes": changes, "hotspots": hotspots, "shares": shares}
    for table, path in others.items():
        if path in tables:
            raise InputError(f"{path} is named for two tables. Give each its own file.")
        tables |= {path: table} if path else {}
    for path in tables:
        if path.suffix.lower() not in FORMATS:
            raise InputError(
                f"Cannot write {path.name}: end its name with one of {', '.join(FORMATS)}, "
                "or give --out a name ending in .html for the page."
            )

    lines = read_streets(streets) if streets else None
    week = brief(replay, None if boxes is None else replay.settings.change(boxes=boxes), start)
    # All is made before any is written, so that a refusal leaves last week's set of files whole.
    files = {path: briefing_html(week, lines).encode() for path in pages}
    files |= {path: week.export(table, path.suffix.lower()) for path, table in tables.items()}
    for path, content in files.items():
        dated = Path(str(path).replace("{date}", week.start.isoformat()))
        dated.write_bytes(content)
        say(f"Wrote {dated}.")

    warn_of_outage(replay, to_day(week.start))
    show(f"Briefing for {long_date(week.start)}; data through {long_date(week.through)}.")
    notes = [*wording.comparison_notes(week), *wording.box_notes(week)]
    show("\n".join([wording.headline(week), *wording.findings(week), *notes]))
    if not files:
        say("Add --out briefing.html for the page, or --out boxes.gpkg for the patrol boxes.")
