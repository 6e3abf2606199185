from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from crowdhawkes.cli.options import warn_of_outage, with_dataset
from crowdhawkes.cli.output import Out, emit, say

if TYPE_CHECKING:
    from crowdhawkes.replay import Replay

app = typer.Typer()


@app.command()
@with_dataset
def forecast(
    replay: "Replay",
    start: Annotated[
        datetime | None, typer.Option(help="Learn from reports before this date (all of them).")
    ] = None,
    days: Annotated[float, typer.Option(help="How many days to forecast.")] = 1,
    out: Out = None,
) -> None:
    """Expected reports per topic and cell."""
    from crowdhawkes import model
    from crowdhawkes.periods import to_date

    result = model.forecast(replay.reports, replay.settings, start, days)
    emit(result.table(), out)
    warn_of_outage(replay, result.start)
    say(
        f"About {result.expected.sum():,.1f} reports expected in {days:g} day{'s' * (days != 1)} "
        f"from {to_date(result.start)}. Data through {replay.through(int(result.start))}."
    )
