"""A backtest's findings in words."""

from collections.abc import Sequence

from crowdhawkes.evaluation.bootstrap import BETTER, UNCLEAR, WORSE
from crowdhawkes.evaluation.results import Backtest
from crowdhawkes.periods import Gap
from crowdhawkes.phrases import counted, long_date

RIVALS = {
    "offline": "an offline Hawkes model",
    "counts": "past counts",
    "kde": "kernel density",
    "paper": "the published online rule",
}


def headline(backtest: Backtest, rival: str, strong: str = "") -> str:
    """How ``online`` did against a rival. The verdict is put between two of ``strong``."""
    verdict = backtest.compare(rival, pooled=True)["verdict"].item()
    opening = {BETTER: "better than", WORSE: "worse than"}.get(verdict)
    unit = "month" if backtest.trial.domain.resolution == "month" else "day"
    period = f"Over {counted(len(backtest.steps), unit)}"
    finding = f"crowdhawkes did {strong}{opening}{strong} {RIVALS[rival]}"
    if verdict == UNCLEAR:
        finding = f"there is {strong}{UNCLEAR}{strong} between crowdhawkes and {RIVALS[rival]}"
    if backtest.has_places:
        ours, theirs = backtest.overall.set_index("model").loc[["online", rival], "hit_rate"]
        detail = (
            f": the {100 * backtest.trial.area:.2g}% of the area that it flagged caught "
            f"{ours:.1%} of reports, against {theirs:.1%}."
        )
    else:
        detail = f" at forecasting each {unit}'s number of reports."
    verdicts = backtest.compare(rival)["verdict"].to_list()
    better, worse = (verdicts.count(side) or "none" for side in (BETTER, WORSE))
    by_topic = f" Of {len(verdicts)} topics, it did better in {better} and worse in {worse}."
    if better == worse == "none":
        by_topic = " No single topic shows a clear difference."
    return f"{period}, {finding}{detail}{by_topic if len(verdicts) > 1 else ''}"


def protocol(backtest: Backtest) -> str:
    """When the models were tested, and on what map."""
    trial, grid = backtest.trial, backtest.trial.domain.grid
    text = (
        f"Tested from {long_date(backtest.first)} to {long_date(backtest.last)}, each forecast "
        "made from earlier reports only."
    )
    if grid.has_places:
        text += (
            f" Each topic flagged {trial.flagged:,} of {counted(grid.n_cells, 'cell')} of "
            f"{grid.cell_size:,.0f} m."
        )
    if outside := backtest.outside:
        text += f" Missed by every model: {counted(outside, 'report')} outside the study area."
    return text


def unconfirmed_gaps(found: Sequence[Gap], confirmed: Sequence[Gap]) -> str:
    """A caution about likely outages that the models were not told of, or ``""``."""
    starts = [gap.start for gap in found if not gap.overlaps(confirmed)]
    if not starts:
        return ""
    return (
        f"Records seem to be missing in {counted(len(starts), 'period')}, starting on "
        f"{long_date(starts[0])}, and every model read that as calm."
    )
