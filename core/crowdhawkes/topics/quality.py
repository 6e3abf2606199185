"""How good topics are: coherence, diversity and agreement with categories, beside LDA's."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from crowdhawkes.errors import InputError
from crowdhawkes.topics.history import TopicHistory
from crowdhawkes.topics.keywords import Ranking, WordCounts, top_words
from crowdhawkes.topics.tokens import Bags

LDA, LDA_WHOLE = "LDA", "LDA, one topic a report"
KEYWORDS = 10
WINDOW = 10
MAX_REPORTS = 50_000
"""Quality is measured on the latest reports, as many as in M&B's Table I."""
_NEVER = 1e-12
"""The probability given to words that never meet, as in gensim."""


@dataclass(frozen=True, eq=False)
class Quality:
    models: pd.DataFrame
    """``model``, ``ranking``, ``uci``, ``npmi``, ``diversity``, ``nmi``."""
    topics: pd.DataFrame
    """``model``, ``ranking``, ``topic``, ``reports``, ``keywords``, ``uci``, ``npmi``."""

    @property
    def own_model(self) -> str:
        """The name of the model that is not LDA."""
        return self.models["model"].iloc[0]

    def own_topics(self, ranking: Ranking) -> pd.DataFrame:
        is_own = (self.topics["model"] == self.own_model) & (self.topics["ranking"] == ranking)
        return self.topics[is_own].set_index("topic")


def topic_quality(
    history: TopicHistory, day: float = np.inf, lda: bool = False, since: float = -np.inf
) -> Quality:
    """Score the topics before ``day``, and with ``lda`` gensim's LDA on the same words.

    Every model's keywords are ranked alike, from its (topic, word) counts. LDA shares a report's
    words among topics, as in M&B's Table I, so it is also scored with each report given whole to
    its likeliest topic, as ours are. Other has no coherence, but counts towards agreement.
    """
    end = history.reports_before(day)
    latest = slice(max(end - MAX_REPORTS, history.reports_before(since)), end)
    bags = history.bags[latest]
    if not len(bags.words):
        raise InputError("Topic quality is measured on text, and there is none before this date.")
    topics = max(len(history.names) - 1, 1)
    labels = history.labels[latest]
    words = WordCounts(bags, labels, topics + 1, history.table)
    own = "SOWMD" if history.by_text else "Categories"
    fitted: dict[str, tuple[NDArray, NDArray]] = {own: (labels, words.between(0, len(bags)))}
    if lda:
        labels, shared = fit_lda(bags, topics, history.settings.seed)
        whole = WordCounts(bags, labels, topics + 1, history.table).between(0, len(bags))
        fitted |= {LDA: (labels, shared), LDA_WHOLE: (labels, whole)}
    categories = history.reports.table.iloc[latest].get("category")

    models, rows = [], []
    for model, (labels, counts) in fitted.items():
        sizes = np.bincount(labels, minlength=topics)
        agreement = np.nan if categories is None else nmi(categories, labels)
        for ranking in get_args(Ranking):
            keywords = top_words(counts, KEYWORDS, ranking)[:topics]
            scores = pd.DataFrame(
                {
                    "model": model,
                    "ranking": ranking,
                    "topic": range(topics),
                    "reports": sizes[:topics],
                    "keywords": [", ".join(words.words[best]) for best in keywords],
                }
            ).join(coherence(bags, [words.rows[best] for best in keywords]))
            listed = np.concatenate(keywords)
            diversity = len(set(listed)) / len(listed) if len(listed) else np.nan
            models.append((model, ranking, *scores[["uci", "npmi"]].mean(), diversity, agreement))
            rows.append(scores)
    columns = ["model", "ranking", "uci", "npmi", "diversity", "nmi"]
    return Quality(pd.DataFrame(models, columns=columns), pd.concat(rows, ignore_index=True))


def coherence(bags: Bags, keywords: list[NDArray[np.int64]]) -> pd.DataFrame:
    """``uci`` and ``npmi`` for each list of at most 16 word rows.

    They are the mean pointwise mutual information of its pairs, plain and normalised, over sliding
    windows of ten words. A shorter text is one window.
    """
    # Padding each text to a full window stops any window from spanning two.
    padded = np.maximum(bags.lengths, WINDOW)
    slots = np.arange(len(bags.words)) + (padded.cumsum() - padded - bags.starts[:-1])[bags.owners]
    opens = np.arange(padded.sum()) + WINDOW <= np.repeat(padded.cumsum(), padded)
    scores = np.full((len(keywords), 2), np.nan)
    for topic, rows in enumerate(keywords):
        if len(rows) < 2:
            continue
        # One bit for each keyword, so that a window's contents are the OR of its words.
        bit = np.zeros(max(bags.words.max(), rows.max()) + 1, dtype=np.uint16)
        bit[rows] = 1 << np.arange(len(rows))
        line = np.zeros(len(opens) + WINDOW, dtype=np.uint16)
        line[slots] = bit[bags.words]
        windows = np.bitwise_or.reduce([line[at : at + len(opens)] for at in range(WINDOW)])
        often = np.bincount(windows[opens]) / np.count_nonzero(opens)
        holds = np.arange(len(often))[:, None] >> np.arange(len(rows)) & 1
        together = holds.T @ (often[:, None] * holds)
        one, other = np.triu_indices(len(rows), 1)
        joint = together[one, other] + _NEVER
        pmi = np.log(joint / (together[one, one] * together[other, other]))
        scores[topic] = pmi.mean(), (pmi / np.maximum(-np.log(joint), _NEVER)).mean()
    return pd.DataFrame(scores, columns=["uci", "npmi"])


def nmi(categories: ArrayLike, labels: NDArray[np.integer]) -> float:
    """Mutual information over the mean of the two entropies, for reports with a category."""
    codes = pd.factorize(pd.Series(categories))[0]
    codes, labels = codes[codes >= 0], labels[codes >= 0]
    if not len(codes):
        return np.nan
    apart = _entropy(codes) + _entropy(labels)
    return 2 * (1 - _entropy(codes << 32 | labels) / apart) if apart else np.nan


def _entropy(values: NDArray[np.integer]) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-shares @ np.log(shares))


def fit_lda(bags: Bags, topics: int, seed: int) -> tuple[NDArray[np.int32], NDArray]:
    """gensim's LDA: each report's likeliest topic, and (topic, word) counts in the table's order.

    A report with no words gets the label after the last. The settings are gensim's own, except
    that a small corpus gets several passes: with under ten updates it may not converge.
    """
    from gensim.models import LdaModel

    corpus = as_corpus(bags)
    passes = math.ceil(10 / math.ceil(len(corpus) / 2000))
    model = LdaModel(corpus, topics, passes=passes, eval_every=None, random_state=seed)
    likeliest = model.inference(corpus)[0].argmax(axis=1)
    return np.where(bags.lengths > 0, likeliest, topics).astype(np.int32), model.state.sstats


def as_corpus(bags: Bags) -> list[list[tuple[int, int]]]:
    """Bags as gensim takes them, with only the words that occur given a number."""
    ids = np.unique(bags.words, return_inverse=True)[1].tolist()
    return [list(Counter(ids[a:b]).items()) for a, b in pairwise(bags.starts.tolist())]
