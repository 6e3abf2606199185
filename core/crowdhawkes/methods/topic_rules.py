"""SOWMD's two rules side by side, and M&B §III-D's cold start, on the simulated example city."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from crowdhawkes.example.city import example_city
from crowdhawkes.periods import to_day
from crowdhawkes.replay import Replay
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import OTHER, Rule, Settings
from crowdhawkes.topics.keywords import WordCounts, top_words
from crowdhawkes.topics.quality import nmi
from crowdhawkes.topics.seeding import seed_topics
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import encode

RULES: dict[Rule, str] = {"paper": "As published", "online": "Default"}
STRETCHES = 10
TWIN = 0.3
"""Centres nearer than this have collapsed. Unrelated words are about 1.4 apart."""
COLD_START_SEASON = ("2025-07-01", "2025-12-08")


@dataclass(frozen=True, eq=False)
class RuleComparison:
    path: pd.DataFrame
    """By ``rule``, after so many ``reports``: the share of centres ``collapsed`` onto a twin, and
    the ``agreement`` (NMI) of the latest stretch's topics with its categories."""
    keywords: pd.DataFrame
    """Each ``topic``'s commonest words, with a column per rule."""


def compare_rules(reports: int = 10_000, seed: int = 0) -> RuleComparison:
    """Run both rules over the same random sample of reports, seeded from categories."""
    sample = _sample(example_city(), reports, seed)
    categories = sample.table["category"]
    path, keywords = [], {}
    for rule, name in RULES.items():
        model = seed_topics(sample, Settings(rule=rule))
        assert isinstance(model, Sowmd)
        bags, labels = encode(sample.table["text"], model.table), np.empty(len(sample), np.int32)
        for first, end in pairwise(np.linspace(0, len(sample), STRETCHES + 1).astype(int)):
            labels[first:end] = model.learn_bags(bags[first:end])
            agreement = nmi(categories.iloc[first:end], labels[first:end])
            path.append((name, end, _collapsed(model), agreement))
        counts = WordCounts(bags, labels, len(model.names), model.table)
        best = top_words(counts.between(0, len(sample)), 6, "frequency")
        keywords[name] = pd.Series([", ".join(counts.words[words]) for words in best], model.names)
    return RuleComparison(
        pd.DataFrame(path, columns=["rule", "reports", "collapsed", "agreement"]),
        pd.DataFrame(keywords).rename_axis("topic").reset_index(),
    )


def cold_start(posts: int = 115, topics: int = 10, rule: Rule = "paper", seed: int = 0) -> Replay:
    """A few posts from July to early December, with no places; the first ones seed the topics."""
    season = example_city().between(*map(to_day, COLD_START_SEASON))
    settings = Settings(seed_from="first_reports", topics=topics, rule=rule, time_only=True)
    return Replay(_sample(season, posts, seed), settings)


def busiest_topics(replay: Replay) -> pd.Series:
    """How many posts each of the four busiest seeded topics holds."""
    return replay.counts(replay.end_day).sum().drop(OTHER).nlargest(4)


def _sample(reports: Reports, count: int, seed: int) -> Reports:
    return reports.take(np.random.default_rng(seed).permutation(len(reports)) < count)


def _collapsed(model: Sowmd) -> float:
    """The share of centres that have a twin in their own topic."""
    twinned = []
    for points, weights in zip(model.centres.points, model.centres.weights, strict=True):
        used = points[weights > 0]
        near = np.linalg.norm(used[:, None] - used, axis=2) < TWIN
        twinned.append(near.sum(axis=1) > 1)
    return float(np.concatenate(twinned).mean())
