"""A backtest's findings in words."""

from crowdhawkes.evaluation.bootstrap import BETTER, UNCLEAR, WORSE
from crowdhawkes.evaluation.results import Backtest
from crowdhawkes.phrases import counted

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
    by_topic = (
        f" By topic, it was better in {verdicts.count(BETTER)} and worse in "
        f"{verdicts.count(WORSE)}, with {UNCLEAR} in {verdicts.count(UNCLEAR)}."
    )
    return f"{period}, {finding}{detail}{by_topic if len(verdicts) > 1 else ''}"
