"""Topics that are a file's own categories."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import MAX_TOPICS, OTHER

ALL_REPORTS = "All reports"


@dataclass(frozen=True, eq=False)
class CategoryTopics:
    """Sends each category to a fixed topic, and any other to the last one."""

    names: tuple[str, ...]
    topic_of: dict[str, int]

    @classmethod
    def single(cls) -> Self:
        return cls((ALL_REPORTS,), {})

    @classmethod
    def commonest(cls, reports: Reports, count: int, groups: Mapping[str, str]) -> Self:
        """The ``count`` commonest categories after regrouping. A user's own group is never cut."""
        found = reports.table["category"].value_counts()
        sizes: Counter[str] = Counter()
        group_of = {str(name): groups.get(str(name), str(name)).strip() for name in found.index}
        for category, size in found[found > 0].items():
            if (group := group_of[str(category)]).casefold() not in ("", OTHER.casefold()):
                sizes[group] += size
        ranked = sorted(sizes, key=lambda group: (-sizes[group], group))
        chosen = {group.strip() for group in groups.values()}
        kept = [name for at, name in enumerate(ranked) if at < count or name in chosen]
        position = {name: at for at, name in enumerate(kept[:MAX_TOPICS])}
        topic_of = {
            category: position[group]
            for category, group in {**groups, **group_of}.items()
            if group in position
        }
        return cls((*position, OTHER), topic_of)

    def predict(self, reports: Reports) -> NDArray[np.int32]:
        last = len(self.names) - 1
        if not reports.has_categories:
            return np.full(len(reports), last, dtype=np.int32)
        column = pd.Categorical(reports.table["category"])
        topics = [self.topic_of.get(str(category), last) for category in column.categories.tolist()]
        # An empty category has the code -1, which picks the entry added at the end.
        return np.array([*topics, last], dtype=np.int32)[column.codes]

    def learn(self, reports: Reports) -> NDArray[np.int32]:
        return self.predict(reports)

    def state(self) -> dict[str, NDArray]:
        return {
            "names": np.array(self.names, dtype=str),
            "categories": np.array(list(self.topic_of), dtype=str),
            "topics": np.array(list(self.topic_of.values()), dtype=np.int32),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray]) -> Self:
        pairs = zip(state["categories"].tolist(), state["topics"].tolist(), strict=True)
        return cls(tuple(state["names"].tolist()), dict(pairs))
