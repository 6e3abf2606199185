"""One report under M&B's Algorithm 1 and under our protocol, and what an observer learns."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from crowdhawkes.example.city import example_city, example_settings
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.live import privacy
from crowdhawkes.live.algorithm1 import OpenState, Overheard, eavesdrop
from crowdhawkes.live.client import Reporter
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.message import Message
from crowdhawkes.model import Model
from crowdhawkes.periods import to_date, to_times
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import encode

STORY = "Someone smashed the window of my parked car and took my bag and laptop from the back seat."
WARM_UP_DAYS = 14


@dataclass(frozen=True, eq=False)
class Walkthrough:
    steps: pd.DataFrame
    """Each ``step`` of Algorithm 1, with what the ``client`` does and what the ``server`` holds."""
    overheard: Overheard
    """From the checkouts before and after."""
    overheard_topic: str
    message: Message
    """All that our protocol sends."""
    message_topic: str
    release: pd.DataFrame
    """By released ``count``: its chance ``without`` this report and ``with`` it."""

    @property
    def best_guess(self) -> float:
        """How often someone who knows every other report guesses right from the release."""
        return float(self.release.max(axis=1).sum() / 2)


def walk_through(
    text: str = STORY, hour: float = 21.5, others: int = 4, seed: int = 0
) -> Walkthrough:
    """Send a report from a random place in the example city, in a week with ``others`` like it."""
    before, reporter = _servers()
    grid, day = before.hawkes.domain.grid, before.hawkes.day
    places = example_city().between(end=day).table[["lon", "lat"]]
    lon, lat = places.sample(random_state=seed).iloc[0]
    time, cell = day + hour / 24, int(grid.locate(lon, lat)[0])
    after = before.after(time, cell, text)
    overheard = eavesdrop(before, after)
    message = reporter.compose(text, lon, lat)

    counts = np.arange(others - 20, others + 22)
    weights = np.exp(-np.abs(counts[:, None] - [others, others + 1]) / privacy.COUNT_SCALE)
    release = pd.DataFrame(
        weights / weights.sum(axis=0), pd.Index(counts, name="count"), ["without", "with"]
    )
    return Walkthrough(
        _steps(before, after, text, f"{lat:.5f}, {lon:.5f}", overheard),
        overheard, before.topics.names[overheard.topic],
        message, reporter.checkout.topics[message.topic].name,
        release,
    )  # fmt: skip


@cache
def _servers() -> tuple[OpenState, Reporter]:
    city, settings = example_city(), example_settings()
    start = city.first_day + WARM_UP_DAYS
    model = Model(city, settings.change(rule="paper"))
    model.learn(city.between(end=start), until=to_date(start))
    assert isinstance(model.hawkes, PaperHawkes) and isinstance(model.topics, Sowmd)
    return OpenState(model.hawkes, model.topics), Reporter("", Draft.of(settings).checkout)


def _steps(
    before: OpenState, after: OpenState, text: str, place: str, sent: Overheard
) -> pd.DataFrame:
    topics, topic, cell = before.topics, sent.topic, sent.cell
    rows = encode([text], topics.table).words
    distance = topics.distances(rows).mean(axis=0) if len(rows) else np.zeros(0)
    nearest = [f"{topics.names[t]} {distance[t]:.2f}" for t in np.argsort(distance)[:3]]
    moved = np.linalg.norm(after.topics.centres.points - topics.centres.points, axis=2)
    old, new = (state.hawkes.state() for state in (before, after))

    def change(name: str, *at: int) -> str:
        return f"{old[name][at].sum():.5g} → {new[name][at].sum():.5g}"

    unchanged = "Waits. Any other client's report in the meantime will be overwritten."
    steps = [
        ("Checkout", f"Has the text, the time and the place {place}.",
         f"Sends μ, F and t_prev for {old['last_event'].size:,} topic-cells, θ, and "
         f"{np.count_nonzero(topics.centres.weights)} centres, to anyone who asks."),
        ("1. Grid", f"The place is in cell {cell}.", unchanged),
        ("2. Words", ", ".join(topics.table.words[row] for row in rows) or "No known word.", ""),
        ("3. Topic (Eq. 9)", "Mean distance: " + "; ".join(nearest) if nearest else "Other.", ""),
        ("4. Centres (Eq. 10)", f"{np.count_nonzero(moved)} move, by up to {moved.max():.4f}.", ""),
        ("5. Background (Eq. 7)", "μ: " + change("background_rate", topic, cell), ""),
        ("6. Weights (Eq. 8)", "Σθ: " + change("weights", topic), ""),
        ("7. Excitation", "ΣF: " + change("excitation", topic, cell), ""),
        ("8. Last event", f"t_prev becomes {to_times(sent.time).item()}.", ""),
        ("Push", "Sends the whole state back.", "Replaces its state, and offers it to anyone."),
    ]  # fmt: skip
    return pd.DataFrame(steps, columns=["step", "client", "server"])
