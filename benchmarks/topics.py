"""Text to topic against gensim's LDA: speed, then quality as in M&B's Table I."""

import time
from functools import partial

import numpy as np
import pandas as pd
from gensim.models import LdaModel

from benchmarks.measure import city, show, timed
from crowdhawkes import Settings, read_reports
from crowdhawkes.periods import to_day
from crowdhawkes.reports.table import Reports
from crowdhawkes.topics.history import TopicHistory
from crowdhawkes.topics.quality import as_corpus, nmi, topic_quality
from crowdhawkes.topics.seeding import SEED_REPORTS, seed_topics
from crowdhawkes.topics.tokens import encode
from crowdhawkes.topics.words import builtin_table

TUNED_UNTIL = to_day("2017-01-01")
LDA_SEEDS = 5

cpu = partial(timed, clock=time.process_time)


def speed(name: str, reports: Reports) -> None:
    """Raw text in, a topic per report out. LDA gets our tokeniser, and skips its perplexity log."""

    def corpus() -> list[list[tuple[int, int]]]:
        return as_corpus(encode(reports.table["text"], builtin_table()))

    bags = corpus()
    train = partial(LdaModel, bags, 10, passes=1, eval_every=None, random_state=0)
    model = train()
    training = cpu(train, repeats=2)
    lda = cpu(corpus) + training + cpu(partial(model.inference, bags), repeats=2)
    show(f"{name}: gensim's one-pass LDA", len(reports) / lda, "reports/s")
    for settings in (Settings(), Settings(rule="paper")):
        ours = cpu(lambda settings=settings: seed_topics(reports, settings).learn(reports))
        label = f"{name}: SOWMD, {settings.rule} rule"
        show(label, len(reports) / ours, "reports/s")
        show(f"{label}, against LDA", lda / ours, "times")
        show(f"{label}, against LDA's training alone", training / ours, "times")


def queries(reports: Reports, copies: int) -> None:
    table = reports.table.iloc[np.repeat(np.arange(len(reports)), copies)]
    many = Reports(table.reset_index(drop=True))
    start = time.process_time()
    history = TopicHistory(many, Settings())
    history.keywords()
    show(f"{len(many):,} reports: learn and index", time.process_time() - start, "s")
    day = many.end_day - 100
    views = {
        "keywords": history.keywords,
        "keyword change": partial(history.keyword_change, topic=0),
        "rising words": history.rising_words,
        "word map": history.word_map,
    }
    for name, view in views.items():
        show(f"{len(many):,} reports: {name}", 1000 * cpu(partial(view, day)), "ms")


def quality(reports: Reports) -> None:
    """The ten commonest categories, scored on the reports after those that seeded the topics."""
    categories = reports.table["category"]
    reports = reports.take(categories.isin(categories.value_counts().index[:10]).to_numpy())
    since, later = reports.days[SEED_REPORTS], reports.days >= TUNED_UNTIL
    scores = []
    for rule in ("online", "paper"):
        history = TopicHistory(reports, Settings(rule=rule))
        scores.append(topic_quality(history, since=since).models.assign(model=f"SOWMD, {rule}"))
        agreement = nmi(reports.table["category"][later], history.labels[later])
        show(f"NMI of the {rule} rule after the years that it was tuned on", agreement)
    for seed in range(LDA_SEEDS):
        both = topic_quality(TopicHistory(reports, Settings(seed=seed)), lda=True, since=since)
        scores.append(both.models.query("model != 'SOWMD'"))
    print(pd.concat(scores).groupby(["ranking", "model"], sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    show("Loading the word table", 1000 * cpu(builtin_table.__wrapped__), "ms")
    narratives = read_reports(city("uchicago_narratives"))
    speed("UChicago", narratives)
    speed("Piracy", read_reports(city("piracy_narratives")))
    queries(narratives, copies=1)
    queries(narratives, copies=48)
    quality(narratives)
