"""What a backtest found, as tables."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.evaluation.bootstrap import Array, Bootstrap
from crowdhawkes.evaluation.measures import CURVE, cells_flagged, pai, totals
from crowdhawkes.evaluation.trial import Scores, Trial
from crowdhawkes.periods import to_date, to_times
from crowdhawkes.space.grid import OUTSIDE

ALL_TOPICS = "All topics"
ROLLING_DAYS = 28

_OF_PLACES = ["hits", "pai", "pai_low", "pai_high", "hit_rate", "pei", "precision"]


@dataclass(frozen=True, eq=False)
class Backtest:
    """The scores of the steps tested so far. Topics that had no report in them are not listed.

    ``pooled=True`` gives one row for all topics together, each still flagging its own cells.
    """

    trial: Trial = field(repr=False)
    steps: tuple[dict[str, Scores], ...] = field(repr=False)
    """For each step, each model's scores."""
    seed: int = 0

    @property
    def done(self) -> float:
        """The share of the test period that has been scored."""
        return len(self.steps) / len(self.trial.steps)

    @property
    def models(self) -> list[str]:
        return list(self.steps[0])

    @property
    def has_places(self) -> bool:
        return self.trial.domain.grid.has_places

    @property
    def first(self) -> date:
        return to_date(self.trial.steps[0, 0])

    @property
    def last(self) -> date:
        return to_date(self.trial.steps[len(self.steps) - 1, 1] - 1)

    @property
    def outside(self) -> int:
        """How many of the reports tested lay outside the study area, and so were missed."""
        steps = self.trial.steps[: len(self.steps)]
        return sum(int((self.trial.events.between(*step).cell == OUTSIDE).sum()) for step in steps)

    @cached_property
    def daily(self) -> pd.DataFrame:
        """The raw scores: a row per model, date and topic."""
        tables = {name: self.trial.table(step[name] for step in self.steps) for name in self.models}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)

    @cached_property
    def results(self) -> pd.DataFrame:
        """Every measure, with a row per topic and model."""
        return self._measures(pooled=False)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """The same for all topics together."""
        return self._measures(pooled=True)

    def compare(self, rival: str, measure: str = "", pooled: bool = False) -> pd.DataFrame:
        """``online`` less a rival, in PAI or in log-likelihood per report, with a verdict.

        The default ``measure`` is "pai", or "log_likelihood" if the reports have no places.
        """
        measure = measure or ("pai" if self.has_places else "log_likelihood")
        if measure not in ("pai", "log_likelihood"):
            raise InputError("Models are compared by 'pai' or by 'log_likelihood'.")
        column, scale = ("hits", self.trial.area) if measure == "pai" else (measure, 1)
        gain = self._bootstrap.difference(
            self._column("online", column, pooled),
            self._column(rival, column, pooled),
            self._column(rival, "reports", pooled) * scale,
        )
        gain.insert(0, "measure", measure)
        gain.insert(0, "rival", rival)
        return self._by_topic(gain.rename(columns={"value": "difference"}), pooled)

    def scoreboard(self, rival: str, pooled: bool = False) -> pd.DataFrame:
        """A row per topic: each model's PAI (or log-likelihood per report), and one comparison."""
        rows = self.overall if pooled else self.results
        score = rows["pai"] if self.has_places else rows["log_likelihood"] / rows["reports"]
        ours = rows[rows["model"] == "online"].reset_index(drop=True)
        board = ours[["topic", "reports"]].assign(
            **{model: score[rows["model"] == model].to_numpy() for model in self.models}
        )
        if "box_pai" in ours:
            board["boxes"] = ours["box_pai"]
        return board.merge(self.compare(rival, pooled=pooled).drop(columns=["rival", "measure"]))

    def gains(self, rival: str, pooled: bool = False) -> pd.DataFrame:
        """Two factors, whose product is the PAI of ``online``'s boxes ÷ that of a rival's cells.

        ``model`` is online ÷ the rival, both on cells; ``placement`` is online's boxes ÷ its cells.
        """
        cells, boxes = (self._column("online", name, pooled) for name in ("hits", "box_hits"))
        model = self._interval("model", cells, self._column(rival, "hits", pooled))
        return self._by_topic(model.join(self._interval("placement", boxes, cells)), pooled)

    def hit_curves(self, topic: str | None = None) -> pd.DataFrame:
        """Hit rate against the share of the area flagged: shares down, models across."""
        n_cells, chosen = self.trial.domain.grid.n_cells, self._chosen(topic)
        hits = {m: self._column(m, "curve")[:, chosen].sum(axis=(0, 1)) for m in self.models}
        curves = pd.DataFrame(hits, pd.Index(cells_flagged(n_cells, CURVE) / n_cells, name="area"))
        reports = self._column(self.models[0], "reports")[:, chosen].sum()
        return curves[~curves.index.duplicated()] / reports

    def over_time(self, topic: str | None = None, column: str = "hits") -> pd.DataFrame:
        """A daily score summed over a topic or all of them: dates down, models across."""
        sums = {m: self._column(m, column)[:, self._chosen(topic)].sum(axis=1) for m in self.models}
        dates = pd.Index(to_times(self.trial.steps[: len(self.steps), 0]), name="date")
        return pd.DataFrame(sums, dates)

    def rolling_pai(self, topic: str | None = None) -> pd.DataFrame:
        """PAI over the four weeks up to each date, laid out like ``over_time``."""
        hits, reports = (
            self.over_time(topic, column).rolling(f"{ROLLING_DAYS}D").sum()
            for column in ("hits", "reports")
        )
        rolling = hits / reports / self.trial.area
        whole = rolling.index >= rolling.index[0] + pd.Timedelta(days=ROLLING_DAYS - 1)
        return rolling[whole] if whole.sum() > 1 else rolling

    def summary(self) -> dict[str, Any]:
        """What ``crowdhawkes backtest --json`` prints."""
        rivals = [name for name in self.models if name != "online" and "online" in self.models]

        def compared(pooled: bool) -> list[dict]:
            tables = (self.compare(rival, pooled=pooled) for rival in rivals)
            return [row for table in tables for row in table.to_dict("records")]

        return {
            "first": self.first,
            "last": self.last,
            "steps": len(self.steps),
            "cells": self.trial.domain.grid.n_cells,
            "cell_size": self.trial.domain.grid.cell_size,
            "flagged": self.trial.flagged,
            "coverage": self.trial.area,
            "outside": self.outside,
            "results": self.results.to_dict("records"),
            "comparisons": compared(pooled=False),
            "overall": self.overall.to_dict("records"),
            "overall_comparisons": compared(pooled=True),
        }

    def _measures(self, pooled: bool) -> pd.DataFrame:
        area, tables = self.trial.area, []
        for model, days in self.daily.groupby("model", sort=False):
            table = totals(days, area, "model" if pooled else "topic").reset_index(drop=True)
            reports = self._column(model, "reports", pooled)
            interval = self._interval("pai", self._column(model, "hits", pooled), reports * area)
            table.insert(0, "model", model)
            for bound in ("pai_high", "pai_low"):
                table.insert(list(table).index("pai") + 1, bound, interval[bound])
            if "box_hits" in self.steps[0][model]:
                boxes = self._column(model, "box_hits", pooled)
                table["box_pai"] = pai(boxes.sum(axis=0), reports.sum(axis=0), area)
            if not self.has_places:
                table[_OF_PLACES] = np.nan
            tables.append(self._by_topic(table, pooled))
        return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(len(self.steps), self.seed)

    def _interval(self, name: str, top: Array, bottom: Array) -> pd.DataFrame:
        names = [name, f"{name}_low", f"{name}_high"]
        return self._bootstrap.ratio(top, bottom).set_axis(names, axis="columns")

    def _column(self, model: str, name: str, pooled: bool = False) -> Array:
        """A score with steps down and topics across."""
        if name not in self.steps[0].get(model, {}):
            raise InputError(f"This backtest has no {name} for {model!r}. Run it with that model.")
        values = np.array([step[model][name] for step in self.steps], dtype=np.float64)
        return values.sum(axis=1, keepdims=True) if pooled else values

    def _chosen(self, topic: str | None) -> slice | list[int]:
        return slice(None) if topic is None else [self.trial.topic_number(topic)]

    def _by_topic(self, table: pd.DataFrame, pooled: bool) -> pd.DataFrame:
        table.insert(0, "topic", [ALL_TOPICS] if pooled else self.trial.names)
        return table[self._column(self.models[0], "reports", pooled).any(axis=0)]
