"""M&B's Algorithm 1 as published, and what anyone can learn from it. It is never served.

Anyone may check out the whole state, update it with a report, and push it back.
"""

import copy
from dataclasses import dataclass

import numpy as np

from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.topics.paper import LEARNING_RATE
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import encode


@dataclass(frozen=True, eq=False)
class OpenState:
    """What the server sends to every client: μ, F, θ and t_prev, and the topics' centres."""

    hawkes: PaperHawkes
    topics: Sowmd
    """Under the ``paper`` rule."""

    def after(self, time: float, cell: int, text: str) -> "OpenState":
        """The state that a client pushes back after one report (steps 2–8)."""
        pushed = copy.deepcopy(self)
        topic = pushed.topics.learn_bags(encode([text], pushed.topics.table))
        event = Events.in_cells([time], topic, [cell], self.hawkes.domain.grid)
        pushed.hawkes.learn(event, until=int(time // 1) + 1)
        return pushed


@dataclass(frozen=True)
class Overheard:
    time: float
    """In days."""
    cell: int
    topic: int
    words: list[str]


def eavesdrop(before: OpenState, after: OpenState) -> Overheard:
    """The one report that came between two checkouts.

    Its cell and time are wherever t_prev moved. Eq. 10 moved each centre a known part of the way
    to one of its words, so solving for v gives that word's vector.
    """
    earlier, later = (state.hawkes.state()["last_event"] for state in (before, after))
    topic, cell = np.unravel_index(np.argmax(later != earlier), later.shape)
    words: list[str] = []
    if topic < len(before.topics.centres.points):
        used = before.topics.centres.weights[topic] > 0
        old, new = (state.topics.centres.points[topic, used] for state in (before, after))
        vectors, table = old + (new - old) / LEARNING_RATE, before.topics.table
        words = sorted({table.words[row] for row in np.argmax(vectors @ table.vectors.T, axis=1)})
    time = after.hawkes.domain.first_day + float(later[topic, cell])
    return Overheard(time, int(cell), int(topic), words)
