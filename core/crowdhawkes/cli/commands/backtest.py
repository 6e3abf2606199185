from typing import TYPE_CHECKING, Annotated

import typer

from crowdhawkes.cli.options import HOW_TO_CONFIRM, with_dataset
from crowdhawkes.cli.output import AsJson, Out, emit, progress, say, show, show_json

if TYPE_CHECKING:
    from crowdhawkes.evaluation.results import Backtest
    from crowdhawkes.replay import Replay

app = typer.Typer()


@app.command()
@with_dataset
def backtest(
    replay: "Replay",
    test_days: Annotated[
        int | None, typer.Option(help="Days at the end to test on (180, or half of a short file).")
    ] = None,
    coverage: Annotated[float, typer.Option(help="The share of the area to flag each day.")] = 0.01,
    boxes: Annotated[bool, typer.Option(help="Also score freely placed patrol boxes.")] = True,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Score the forecast against offline Hawkes, past counts and kernel density, day by day."""
    from crowdhawkes.evaluation.backtest import iter_backtest
    from crowdhawkes.evaluation.sentences import protocol, unconfirmed_gaps
    from crowdhawkes.missing.gaps import find_gaps

    placed = ["online"] if boxes else []
    with progress("Backtesting") as advance:
        for result in iter_backtest(
            replay.reports, replay.settings, test_days, coverage, boxes=placed
        ):
            advance(result.done)
    say(protocol(result))
    if caution := unconfirmed_gaps(find_gaps(replay.reports), replay.gaps):
        say(f"{caution} {HOW_TO_CONFIRM}")
    if out is not None:
        emit(result.results, out)
    if as_json:
        show_json(result.summary())
    elif out is None:
        show(_report(result))


def _report(result: "Backtest") -> str:
    import pandas as pd

    from crowdhawkes.evaluation.sentences import headline

    parts = [result.scoreboard("offline", pooled) for pooled in (False, True)]
    table = pd.concat(parts).drop(columns=["difference", "low", "high"])
    table = table.rename(columns={"verdict": "online against offline"}).set_index("topic")
    title = "PAI (1 is chance)" if result.has_places else "Log-likelihood per report"
    text = table.rename_axis(index=None).to_string(float_format="{:.2f}".format)
    return f"{title}\n{text}\n\n{headline(result, 'offline')}"
