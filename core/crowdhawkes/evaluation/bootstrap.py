"""Intervals and verdicts from a paired block bootstrap over days."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]

BETTER, WORSE, UNCLEAR = "better", "worse", "no clear difference"
LEVEL = 0.95
RESAMPLES = 2_000
BLOCK = 7
"""Days drawn together, as one day's luck carries over to the next."""
MIN_STEPS = 5
MIN_LEAD = 5
"""In hits, or in log-likelihood. A smaller lead is luck, however steady it looks."""


class Bootstrap:
    """One set of resampled test periods. Every model is scored on the same ones."""

    def __init__(self, n_steps: int, seed: int = 0) -> None:
        block = int(np.clip(n_steps // 10, 1, BLOCK))
        self.n_steps, self._n_blocks = n_steps, -(-n_steps // block)
        starts = np.random.default_rng(seed).integers(n_steps, size=(RESAMPLES, self._n_blocks, 1))
        drawn = (starts + np.arange(block)).reshape(RESAMPLES, -1)[:, :n_steps] % n_steps
        self._times_drawn = np.zeros((RESAMPLES, n_steps))
        np.add.at(self._times_drawn, (np.arange(RESAMPLES)[:, None], drawn), 1)

    def ratio(self, top: Array, bottom: Array) -> pd.DataFrame:
        """Each column's Σ top ÷ Σ bottom as ``value``, ``low`` and ``high``. Rows are steps."""
        from scipy.special import ndtr, stdtrit  # Slow to import.

        bounds = np.full((2, top.shape[1]), np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            value = top.sum(axis=0) / bottom.sum(axis=0)
            draws = (self._times_drawn @ top) / (self._times_drawn @ bottom)
        if self.n_steps >= MIN_STEPS:
            # Plain percentiles are too narrow with few blocks; widen them as Student's t does.
            blocks = self._n_blocks
            tail = ndtr(stdtrit(blocks - 1, (1 - LEVEL) / 2) * np.sqrt(blocks / (blocks - 1)))
            some = ~np.isnan(draws).all(axis=0)
            bounds[:, some] = np.nanquantile(draws[:, some], [tail, 1 - tail], 0, method="nearest")
        return pd.DataFrame({"value": value, "low": bounds[0], "high": bounds[1]})

    def difference(self, ours: Array, theirs: Array, per: Array) -> pd.DataFrame:
        """Σ (ours − theirs) ÷ Σ per, laid out like ``ratio``, with a ``verdict`` on ours."""
        gain = self.ratio(ours - theirs, per)
        lead = (ours - theirs).sum(axis=0)
        clear = [(gain["low"] > 0) & (lead >= MIN_LEAD), (gain["high"] < 0) & (lead <= -MIN_LEAD)]
        return gain.assign(verdict=np.select(clear, [BETTER, WORSE], UNCLEAR))
