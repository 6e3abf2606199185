"""Every model through the same test period, on the same cells and events."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.baselines import Counts, KernelDensity
from crowdhawkes.evaluation.measures import COVERAGE
from crowdhawkes.evaluation.results import Backtest
from crowdhawkes.evaluation.trial import Scores, Trial
from crowdhawkes.hawkes.forecaster import Forecaster
from crowdhawkes.hawkes.offline import OfflineHawkes
from crowdhawkes.hawkes.rules import make_hawkes
from crowdhawkes.phrases import listed
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings

MODELS: dict[str, Callable[[Trial], Forecaster]] = {
    "online": lambda trial: make_hawkes("online", trial.domain),
    "paper": lambda trial: make_hawkes("paper", trial.domain),
    "offline": lambda trial: OfflineHawkes(trial.domain),
    "counts": lambda trial: Counts(trial.domain, trial.coverage),
    "kde": lambda trial: KernelDensity(trial.domain, trial.coverage),
}


def backtest(
    reports: Reports,
    settings: Settings | None = None,
    test_days: int | None = None,
    coverage: float = COVERAGE,
    models: Sequence[str] = tuple(MODELS),
    boxes: Sequence[str] = ("online",),
) -> Backtest:
    """Forecast each of the last ``test_days`` from the reports before it, and score the models.

    ``test_days`` is 180 by default, or the later half of a shorter file. Each topic flags
    ``coverage`` of the study area a day. The models in ``boxes`` also place patrol boxes.
    """
    return deque(iter_backtest(reports, settings, test_days, coverage, models, boxes), 1)[0]


def iter_backtest(
    reports: Reports,
    settings: Settings | None = None,
    test_days: int | None = None,
    coverage: float = COVERAGE,
    models: Sequence[str] = tuple(MODELS),
    boxes: Sequence[str] = ("online",),
) -> Iterator[Backtest]:
    """The same, giving the results so far after each day."""
    if not models or not {*models, *boxes} <= set(MODELS):
        raise InputError(f"Choose among the models {listed(list(MODELS))}.")
    trial = Trial.of(reports, settings, test_days, coverage)
    if not trial.domain.grid.has_places:  # Nothing to blur, and nowhere to put a box.
        models, boxes = [name for name in models if name != "kde"] or models, ()
    runs = {name: trial.scores(MODELS[name](trial), name in boxes) for name in models}
    steps: list[dict[str, Scores]] = []
    for scores in zip(*runs.values(), strict=True):
        steps.append(dict(zip(runs, scores, strict=True)))
        yield Backtest(trial, tuple(steps), (settings or Settings()).seed)


def published_comparison(
    reports: Reports, settings: Settings, test_days: int | None = None, coverage: float = COVERAGE
) -> Iterator[tuple[Backtest, Backtest]]:
    """M&B's Fig. 3, day by day: Algorithm 1 on topics from text, and offline Hawkes on categories.

    The two are scored on different sets of reports, so this cannot show which forecasts better.
    """
    if not (reports.has_text and reports.has_categories and reports.has_places):
        raise InputError("The paper's comparison needs reports with text, categories and places.")
    by_text = settings.change(by="text", rule="paper", names={})
    by_category = settings.change(by="category", seed_words={}, seed_from=None, names={})
    return zip(
        iter_backtest(reports, by_text, test_days, coverage, ["paper"], ()),
        iter_backtest(reports, by_category, test_days, coverage, ["offline"], ()),
        strict=True,
    )
