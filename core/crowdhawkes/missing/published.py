"""Lewis's sampler move for move as in the slides, for the temporal and marked models.

It has the same posterior as the default sampler, and reaches it more slowly.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import gammainc, gammaincinv

from crowdhawkes.errors import InputError
from crowdhawkes.missing.chain import ADAPT, Chain, Target
from crowdhawkes.missing.compiled import compiled
from crowdhawkes.missing.excitation import InTime
from crowdhawkes.missing.posterior import Posterior
from crowdhawkes.missing.priors import DECAY, OFFSPRING, RATE, Priors
from crowdhawkes.missing.process import BACKGROUND, EVENT, MISSING, EventArray
from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.trace import Trace, posterior_of

CHAINS = 4


@dataclass(frozen=True, eq=False)
class Published:
    posterior: Posterior
    acceptance: float
    """The share of proposals for a whole gap that passed; NaN without a gap."""


def sample_as_published(
    series: Series, priors: Priors | None = None, draws: int = 2_000, seed: int | Generator = 0
) -> Published:
    """Run four chains for a fixed number of draws, so check the posterior's ``converged``."""
    if series.places is not None or series.time_resolution.any() or series.recovered.any():
        raise InputError("The published steps take exact times, no places, and empty gaps.")
    rng, target = np.random.default_rng(seed), Target(series, "constant", priors or Priors())
    chains = [_BranchingChain(target, stream) for stream in rng.spawn(CHAINS)]
    traces = [Trace(chain) for chain in chains]
    for trace in traces:
        trace.extend(ADAPT + draws)
    proposals = CHAINS * (ADAPT + draws) * len(series.gaps)
    acceptance = sum(chain.accepted for chain in chains) / proposals if proposals else np.nan
    return Published(posterior_of(traces, rng), acceptance)


class _BranchingChain(Chain):
    accepted = 0

    def sweep(self) -> None:
        self.events = self.events[: self.alive]
        for start, end in self.target.series.gaps:
            self._propose_gap(start, end)
        rate, offspring, decay = self.parameters.values
        excitation = InTime(self.events, decay)
        excitation.draw_parents(1 - rate / (rate + offspring * excitation.sums[0]), self.rng)
        self._update_given_parents()
        self.alive, self.sweeps = len(self.events), self.sweeps + 1

    def _propose_gap(self, start: float, end: float) -> None:
        """Simulate forwards from the gap's start, so that only later events enter the test."""
        rate, offspring, decay = self.parameters.values
        first, last = np.searchsorted(self.events["time"], [start, end])
        before, after = self.events[:first], self.events[last:]
        carried = decay * np.exp(-decay * (start - before["time"])).sum()
        times = _thin(start, end, carried, rate, offspring, decay, self.rng)
        inside = np.zeros(len(times), EVENT)
        inside["time"], inside["source"] = times, MISSING
        proposed = np.concatenate([before, inside, after])
        gain = self._log_likelihood(proposed, end) - self._log_likelihood(self.events, end)
        if gain > -self.rng.standard_exponential():
            self.events, self.accepted = proposed, self.accepted + 1

    def _log_likelihood(self, events: EventArray, since: float) -> float:
        """Of all that came after a time, given all before it, up to a constant."""
        rate, offspring, decay = self.parameters.values
        time, end = events["time"], self.target.series.end
        intensity = rate + offspring * InTime(events, decay).sums[0]
        left = np.exp(-decay * np.maximum(since - time, 0)) - np.exp(-decay * (end - time))
        return np.log(intensity[time >= since]).sum() - offspring * left.sum()

    def _update_given_parents(self) -> None:
        """Given the branching structure, μ and α are gamma, and β nearly so."""
        series, prior, rng = self.target.series, self.target.prior, self.rng
        values, time, parent = self.parameters.values, self.events["time"], self.events["parent"]
        delays = (time - time[parent])[parent != BACKGROUND]

        def exposure(decay: float) -> float:
            return -np.expm1(-decay * (series.end - time)).sum()

        founders, duration = len(time) - len(delays), series.end - series.start
        values[RATE] = rng.gamma(prior.shape[RATE] + founders) / (prior.rate[RATE] + duration)
        shape = prior.shape[OFFSPRING] + len(delays)
        rate = prior.rate[OFFSPRING] + exposure(values[DECAY])
        values[OFFSPRING] = gammaincinv(shape, rng.random() * gammainc(shape, rate)) / rate
        decay = rng.gamma(prior.shape[DECAY] + len(delays)) / (prior.rate[DECAY] + delays.sum())
        if np.exp(prior.low[DECAY]) < decay < np.exp(prior.high[DECAY]):
            gain = values[OFFSPRING] * (exposure(values[DECAY]) - exposure(decay))
            if gain > -rng.standard_exponential():
                values[DECAY] = decay


@compiled
def _thin(
    time: float,
    end: float,
    excitation: float,
    rate: float,
    offspring: float,
    decay: float,
    rng: Generator,
) -> Floats:
    """Ogata's thinning from ``time`` to ``end``, given the kernel's sum over earlier events."""
    times: list[float] = []
    while True:
        bound = rate + offspring * excitation
        wait = rng.standard_exponential() / bound
        time, excitation = time + wait, excitation * np.exp(-decay * wait)
        if time >= end:
            return np.array(times)
        if rng.random() * bound < rate + offspring * excitation:
            times.append(time)
            excitation += decay
