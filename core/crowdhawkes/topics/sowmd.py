"""Seeded Online Word Mover's Distance (M&B §II-B): topics from text, with no history."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from crowdhawkes.errors import InputError
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import MAX_TOPICS, OTHER, Rule
from crowdhawkes.topics.centres import PLACES, REACH, Centres
from crowdhawkes.topics.tokens import Bags, Texts, encode, tokenise
from crowdhawkes.topics.words import WordTable, builtin_table, load_table

MAX_SEED_WORDS = 200
SEED_WEIGHT = 30.0
"""A word that someone chose counts as one seen this many times."""
LONGEST_ROUND = 1024
THRESHOLDS = {"online": REACH - 0.02, "paper": 1.2}
_REPORTS_AT_ONCE = 5_000


_BLAS = ThreadpoolController()


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """The products are small, and BLAS's threads make them many times slower on a busy machine."""
    with _BLAS.limit(limits=1, user_api="blas"):
        yield


@dataclass(eq=False)
class Sowmd:
    """Sends a report to the topic whose centres are nearest its words on average (Eq. 9).

    Under the ``paper`` rule each report then moves all that topic's centres (Eq. 10). Under the
    default rule words are only counted, by topic, and move the centres at the end of each round of
    reports. Rounds go by the number of reports seen, so chunking makes no difference.
    """

    names: tuple[str, ...]
    seed_words: tuple[tuple[str, ...], ...]
    table: WordTable
    rule: Rule
    centres: Centres
    seen: int = 0
    pending: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """This round's words, each as ``topic << 32 | row``, sorted so as not to spell a report."""

    @classmethod
    def from_words(
        cls,
        seed_words: Mapping[str, Iterable[str]],
        table: WordTable | None = None,
        rule: Rule = "online",
    ) -> Self:
        """Topics from a name and a few words each."""
        table = table or builtin_table()
        seeds = {}
        for name, words in seed_words.items():
            if name.strip().casefold() in ("", OTHER.casefold()):
                raise InputError(f'Each topic needs a name, and "{OTHER}" is kept for the rest.')
            given = tokenise(words if isinstance(words, str) else " ".join(words))
            seeds[name] = {table.index[word]: SEED_WEIGHT for word in given if word in table.index}
            if not seeds[name]:
                raise InputError(
                    f'The topic "{name}" has no seed word that is in the word table. '
                    "Use ordinary words, such as bicycle or stolen, and not names or numbers."
                )
        return cls.from_counts(seeds, table, rule)

    @classmethod
    def from_counts(
        cls, seeds: Mapping[str, Mapping[int, float]], table: WordTable, rule: Rule
    ) -> Self:
        """Topics from each one's words, as row → times seen. Other may have some too, if last."""
        named = {name: seed for name, seed in seeds.items() if name != OTHER}
        if not 0 < len(named) <= MAX_TOPICS:
            raise InputError(f"Give between 1 and {MAX_TOPICS} topics, not {len(named)}.")
        if (places := max(map(len, seeds.values()))) > MAX_SEED_WORDS:
            raise InputError(f"Give each topic at most {MAX_SEED_WORDS} seed words, not {places}.")
        if rule == "online":
            places = max(PLACES, places + PLACES // 4)
        words = (tuple(table.words[row] for row in seed) for seed in named.values())
        centres = Centres.at_words(list(seeds.values()), table.vectors, places)
        return cls((*named, OTHER), (*words, ()), table, rule, centres)

    @property
    def threshold(self) -> float:
        """A report that is on average farther than this from every topic goes to Other."""
        return THRESHOLDS[self.rule]

    @_on_one_thread()
    def distances(self, rows: NDArray[np.integer] | None = None) -> NDArray[np.float32]:
        """Eq. 9's term for each word (or each of ``rows``) and topic.

        Other's is the threshold, or less where it has centres of its own. So a report's topic is
        the column with the least sum over its words.
        """
        vectors = self.table.vectors if rows is None else self.table.vectors[rows]
        table = np.full((len(vectors), len(self.names)), self.threshold, dtype=np.float32)
        table[:, : len(self.centres)] = self.centres.distances(vectors, self.rule == "online")
        table[:, -1] = table[:, -1].clip(max=self.threshold)
        return table

    def nearest_words(self, count: int = 300) -> list[list[str]]:
        """For each topic, the everyday words nearest its centres, nearest first."""
        rows = self.table.everyday
        # Words beyond a topic's reach tie, and plain distance settles their order.
        plain = self.centres.distances(self.table.vectors[rows], weighted=False)
        order = np.lexsort((plain[:, : len(self.names) - 1], self.distances(rows)[:, :-1]), axis=0)
        return [*([self.table.words[row] for row in rows[by]] for by in order[:count].T), []]

    def classify(self, texts: Texts) -> NDArray[np.int32]:
        """Each text's topic, leaving the model as it is."""
        bags = encode(texts, self.table)
        labels = np.empty(len(bags), dtype=np.int32)
        for first in range(0, len(bags), _REPORTS_AT_ONCE):
            part = slice(first, first + _REPORTS_AT_ONCE)
            labels[part] = self._nearest_topics(bags[part])
        return labels

    def predict(self, reports: Reports) -> NDArray[np.int32]:
        return self.classify(_texts(reports))

    def learn(self, reports: Reports) -> NDArray[np.int32]:
        """Each report's topic on arrival."""
        return self.learn_bags(encode(_texts(reports), self.table))

    @_on_one_thread()
    def learn_bags(self, bags: Bags) -> NDArray[np.int32]:
        if self.rule == "paper":
            return self._learn_as_published(bags)
        labels = np.empty(len(bags), dtype=np.int32)
        done = 0
        while done < len(bags):
            # Rounds start short, so that a few dozen reports already teach something.
            length = min(1 << max(self.seen.bit_length() - 3, 0), LONGEST_ROUND)
            part = bags[done : done + length - self.seen % length]
            labels[done : done + len(part)] = topics = self._nearest_topics(part)
            words = np.repeat(topics.astype(np.int64), part.lengths) << 32 | part.words
            self.pending = np.sort(np.r_[self.pending, words[words >> 32 < len(self.centres)]])
            self.seen, done = self.seen + len(part), done + len(part)
            if self.seen % length == 0:
                self._end_round()
        return labels

    def learn_words(self, topic: int, counts: Mapping[str, float]) -> None:
        """Move one topic's centres by the default rule, from word counts alone."""
        known = sorted(word for word in counts if word in self.table.index and counts[word] > 0)
        if known and topic < len(self.centres):
            vectors = self.table.vectors[[self.table.index[word] for word in known]]
            self.centres.absorb(topic, vectors, np.array([counts[word] for word in known]))

    def _nearest_topics(self, bags: Bags) -> NDArray[np.int32]:
        rows, at = np.unique(bags.words, return_inverse=True)
        labels = np.full(len(bags), len(self.names) - 1, dtype=np.int32)
        if (has_words := bags.lengths > 0).any():
            terms = self.distances(rows).take(at, axis=0)
            sums = np.add.reduceat(terms, bags.starts[:-1][has_words], dtype=np.float64)
            labels[has_words] = sums.argmin(axis=1)
        return labels

    def _end_round(self) -> None:
        pairs, counts = np.unique(self.pending, return_counts=True)
        vectors = self.table.vectors[pairs & 0xFFFFFFFF]
        edges = np.searchsorted(pairs >> 32, np.arange(len(self.centres) + 1))
        for topic in np.flatnonzero(np.diff(edges)).tolist():
            own = slice(edges[topic], edges[topic + 1])
            self.centres.absorb(topic, vectors[own], counts[own])
        self.pending = np.empty(0, np.int64)

    def _learn_as_published(self, bags: Bags) -> NDArray[np.int32]:
        from crowdhawkes.topics.paper import LEARNING_RATE, assign

        self.seen += len(bags)
        sizes = np.count_nonzero(self.centres.weights, axis=1)
        return assign(
            bags.words, bags.starts, self.table.vectors, self.centres.points, sizes,
            self.threshold, LEARNING_RATE,
        )  # fmt: skip

    def state(self) -> dict[str, NDArray]:
        return {
            "names": np.array(self.names, dtype=str),
            "seed_words": np.array([" ".join(words) for words in self.seed_words], dtype=str),
            "table": np.array([self.table.path, self.table.fingerprint], dtype=str),
            "rule": np.array(self.rule),
            "seen": np.array(self.seen),
            "pending": self.pending.copy(),
            **{name: values.copy() for name, values in vars(self.centres).items()},
        }

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray]) -> Self:
        path, fingerprint = state["table"].tolist()
        if (table := load_table(path)).fingerprint != fingerprint:
            raise InputError(
                f"This model was made with other word vectors than {path or 'the built-in ones'}. "
                "Put those back, or make the model again."
            )
        return cls(
            names=tuple(state["names"].tolist()),
            seed_words=tuple(tuple(words.split()) for words in state["seed_words"].tolist()),
            table=table,
            rule=state["rule"].item(),
            centres=Centres(*(np.array(state[name]) for name in ("points", "weights", "seeded"))),
            seen=int(state["seen"]),
            pending=np.array(state["pending"]),
        )


def _texts(reports: Reports) -> Texts:
    if not reports.has_text:
        raise InputError("These topics come from text, and the reports have no text column.")
    return reports.table["text"]
