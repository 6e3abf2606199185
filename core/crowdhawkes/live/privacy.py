"""The noise in public releases, and what it guarantees. OpenDP draws one and derives the other.

The unit of privacy is one report, added or removed. It adds one to a single (week, area, topic)
counter, and one to at most three (quarter, topic, word) counters.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_WORDS = 3
COUNT_SCALE = 1.0
WORD_SCALE = 3.0
"""With ``COUNT_SCALE``, the scales of the discrete Laplace noise."""
COUNT_VARIANCE = 1 / (math.cosh(1 / COUNT_SCALE) - 1)
FALSE_WORDS = 0.05
"""How many words that nobody sent may be expected to surface in a release."""


def noisy_counts(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts of reports with noise on each, zeros included, and unclamped."""
    return _release(_mechanism(1, COUNT_SCALE), counts)


def noisy_words(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The same for counts of words, which must span a list that was public beforehand."""
    return _release(_mechanism(MAX_WORDS, WORD_SCALE), counts)


def word_threshold(listed: int) -> int:
    """The noisy count at which a word is shown, out of ``listed`` candidates."""
    above_zero = listed / (1 + math.exp(-1 / WORD_SCALE))
    return math.ceil(WORD_SCALE * math.log(max(above_zero, 1) / FALSE_WORDS))


def epsilon(reports: int = 1) -> float:
    """The privacy loss, over all releases ever made, for someone who sent this many reports."""
    both = [_mechanism(1, COUNT_SCALE), _mechanism(MAX_WORDS, WORD_SCALE)]
    return float(_opendp().c.make_composition(both).map(reports))


def _release(mechanism: Any, counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.array(mechanism(counts.ravel().tolist()), np.int64).reshape(counts.shape)


@cache
def _mechanism(counters_per_report: int, scale: float) -> Any:
    """Laplace noise on counters, with its input distance measured in reports.

    A composition takes one input distance. Were that in counters, the words' three would be
    charged to the counts too, and ε would come out as 4.
    """
    dp = _opendp()
    counters = dp.vector_domain(dp.atom_domain(T="i64"))
    per_report = dp.t.make_user_transformation(
        input_domain=counters,
        input_metric=dp.symmetric_distance(),
        output_domain=counters,
        output_metric=dp.l1_distance(T="i64"),
        function=lambda counts: counts,
        stability_map=lambda reports: reports * counters_per_report,
    )
    return per_report >> dp.m.then_laplace(scale)


def _opendp() -> Any:
    import opendp.prelude as dp

    dp.enable_features("contrib", "honest-but-curious")
    return dp
