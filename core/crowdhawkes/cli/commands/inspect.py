from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from crowdhawkes.cli.options import with_inputs
from crowdhawkes.cli.output import AsJson, say, show, show_json

if TYPE_CHECKING:
    from crowdhawkes.reports.table import Reports
    from crowdhawkes.settings import Settings

app = typer.Typer()


@app.command()
@with_inputs
def inspect(inputs: tuple[list[Path], "Settings"], as_json: AsJson = False) -> None:
    """How a file is read: its columns, the rows skipped, and what would mislead."""
    from crowdhawkes.example.city import REPORTS
    from crowdhawkes.reports.cautions import cautions
    from crowdhawkes.reports.read import read_reports

    files, settings = inputs
    if not files:
        say("No file given, so this is the simulated example city.")
    reports = read_reports(files or REPORTS, settings)
    summary = _summary(reports) | {"cautions": cautions(reports, settings)}
    if as_json:
        show_json(summary)
    else:
        show("\n".join(_lines(summary)))


def _summary(reports: "Reports") -> dict[str, Any]:
    table = reports.table
    return {
        "rows_read": reports.rows_read,
        "rows_used": len(reports),
        "skipped": reports.skipped,
        "first": table["time"].iloc[0].isoformat(),
        "last": table["time"].iloc[-1].isoformat(),
        "through": reports.through,
        "resolution": reports.resolution,
        "timezone": reports.timezone,
        "median_lon": round(table["lon"].median(), 7) if reports.has_places else None,
        "median_lat": round(table["lat"].median(), 7) if reports.has_places else None,
        "columns": dict(reports.columns),
        "unobserved": reports.unobserved,
    }


def _lines(summary: dict[str, Any]) -> list[str]:
    place = "Around latitude {median_lat:.4f}, longitude {median_lon:.4f}."
    return [
        "Using {rows_used:,} of {rows_read:,} rows.".format(**summary),
        *(f"  {count:,} skipped for {reason}" for reason, count in summary["skipped"].items()),
        "From {first} to {last}, known to the {resolution}.".format(**summary),
        "Data through {through}.".format(**summary),
        "No places: times alone." if summary["median_lon"] is None else place.format(**summary),
        "\nColumns",
        *(f"  --{role:<9} {name or '(none)'}" for role, name in summary["columns"].items()),
        *(["\nCautions"] if summary["cautions"] else []),
        *(f"  - {caution}" for caution in summary["cautions"]),
    ]
