"""What the sampler gives: draws, their summaries, and a verdict on whether to trust them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from crowdhawkes.missing.region import Floats
from crowdhawkes.missing.series import Series

if TYPE_CHECKING:
    import xarray as xr

MAX_R_HAT = 1.02
MIN_ESS = 200
TOTAL = "missing"


@dataclass(frozen=True, eq=False)
class Posterior:
    """Arrays of draws are shaped (chains, draws, ...), and all is in the series' own units."""

    series: Series
    background: str
    draws: dict[str, Floats]
    """Of each parameter. ``background_rate`` is μ (its mean over the period, where it varies),
    ``branching_ratio`` is α, ``decay`` β and ``spread`` σ."""
    at_limit: list[str]
    """The parameters that press against a bound of their prior, so that the bound sets them."""
    moments: Floats
    """Times across the gaps, with each gap's start and end among them."""
    missing_before: np.ndarray
    """Draws of how many rows are missing before each of the ``moments``."""
    mark_shares: Floats | None
    """Draws of each mark's probability."""
    background_probability: Floats
    """For each row of the series, the chance that nothing triggered it."""
    samples: pd.DataFrame
    """The missing events of some draws: ``sample``, ``time``, ``rows``, and any x, y and mark."""
    sample_count: int
    """Of those draws, counting any in which nothing is missing."""
    branching: pd.DataFrame
    """One draw of all events, with ``missing``, and ``parent``: a row of this frame, or -1."""

    @property
    def missing(self) -> np.ndarray:
        """Draws of how many rows are missing in each gap."""
        bounds = self.missing_before[..., np.searchsorted(self.moments, self.series.gaps)]
        return bounds[..., 1] - bounds[..., 0]

    @property
    def traces(self) -> dict[str, Floats]:
        """The parameters' draws and, if there is a gap, the total missing."""
        return self.draws | ({TOTAL: self.missing.sum(axis=-1)} if len(self.series.gaps) else {})

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """Each gap's ``start``, ``end``, rows ``recovered``, and a summary of those missing."""
        bounds = pd.DataFrame(self.series.gaps, columns=["start", "end"])
        return bounds.join(summarise(self.missing)).assign(recovered=self.series.recovered)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """A summary of each of the ``traces``, with its ``r_hat`` and effective sample size."""
        from arviz_stats.base import array_stats

        draws = np.stack(list(self.traces.values()), axis=-1).astype(float)
        table = summarise(draws).set_axis(pd.Index(self.traces, name="parameter"))
        moving = draws.std(axis=1).all(axis=0)
        table["r_hat"], table["ess"] = 1.0, float(draws[..., 0].size)
        table.loc[~moving & (table.index != TOTAL), ["r_hat", "ess"]] = np.inf, 0
        for column, measure in (("r_hat", array_stats.rhat), ("ess", array_stats.ess)):
            if moving.any():
                table.loc[moving, column] = measure(draws[..., moving], chain_axis=0, draw_axis=1)
        return table

    @cached_property
    def marks(self) -> pd.DataFrame | None:
        """A summary of each mark's probability, and the number of it ``missing`` on average."""
        if self.mark_shares is None or self.series.marks is None:
            return None
        table = summarise(self.mark_shares).set_axis(self.series.marks.categories.rename("mark"))
        return table.assign(missing=table["mean"] * self.missing.sum(axis=-1).mean())

    @property
    def unsettled(self) -> list[str]:
        """The ``traces`` that the chains do not yet agree on, or have too few draws of."""
        settled = (self.parameters["r_hat"] <= MAX_R_HAT) & (self.parameters["ess"] >= MIN_ESS)
        return list(self.parameters.index[~settled])

    @property
    def converged(self) -> bool:
        return not self.unsettled

    @property
    def verdict(self) -> str:
        worst = self.diagnostics
        figures = f"R-hat up to {worst['r_hat']:.3f}, {worst['ess']:,.0f} effective samples or more"
        if self.converged:
            return f"Converged: the chains agree ({figures})."
        advice = "treat the numbers as rough"
        if len(self.series.gaps) and TOTAL not in self.unsettled:
            advice = "the number missing has settled, but treat the parameters as rough"
        return f"Not converged ({figures}): {advice}. More effort, or fewer events, may help."

    @property
    def diagnostics(self) -> dict[str, Any]:
        chains, draws = self.missing_before.shape[:2]
        worst = {"r_hat": self.parameters["r_hat"].max(), "ess": self.parameters["ess"].min()}
        doubts = {"unsettled": self.unsettled, "at_limit": self.at_limit}
        counts = {"chains": chains, "draws": draws}
        return {"converged": self.converged, **worst, **counts, **doubts}

    def cumulative(self, gap: int = 0) -> pd.DataFrame:
        """Counts since a little before one gap, by ``time``: of the rows ``known``, and a summary
        of those plus the missing."""
        series, (start, end) = self.series, self.series.gaps[gap]
        earlier, *_, later = np.r_[series.start, series.gaps.ravel(), series.end][2 * gap :][:4]
        inside = (start <= self.moments) & (self.moments <= end)
        around = np.linspace(max(2 * start - end, earlier), min(2 * end - start, later), 300)
        time = np.union1d(around, self.moments[inside])
        # A row counts from the middle of the stretch that it is known to lie in.
        known = np.searchsorted(np.sort(series.time + series.time_resolution / 2), time)
        before = self.missing_before[..., inside]
        missing = summarise(before - before[..., :1]).drop(columns="sd")
        curves = {name: np.interp(time, self.moments[inside], missing[name]) for name in missing}
        counts = pd.DataFrame({"known": 0, **curves}).add(known - known[0], axis=0)
        return counts.assign(time=time)[["time", *counts]]

    def to_netcdf(self) -> bytes:
        """The draws as a file that ``arviz.from_netcdf`` opens."""
        return bytes(self.to_arviz().to_netcdf(engine="h5netcdf"))

    def to_arviz(self) -> "xr.DataTree":
        import xarray as xr

        axes = ("chain", "draw")
        variables: dict[str, tuple] = {name: (axes, values) for name, values in self.traces.items()}
        coordinates = dict(zip(axes, map(np.arange, self.missing_before.shape), strict=False))
        if len(self.series.gaps):
            variables["missing_by_gap"] = ((*axes, "gap"), self.missing)
        if self.marks is not None:
            variables["mark_share"] = ((*axes, "mark"), self.mark_shares)
            coordinates["mark"] = self.marks.index.to_numpy(str)
        return xr.DataTree.from_dict({"posterior": xr.Dataset(variables, coordinates)})


def summarise(draws: np.ndarray) -> pd.DataFrame:
    """The mean, sd and 90% interval of each of the last axis's quantities."""
    pooled = draws.reshape(draws.shape[0] * draws.shape[1], -1)
    q05, q95 = np.quantile(pooled, [0.05, 0.95], axis=0) if pooled.size else np.empty((2, 0))
    return pd.DataFrame({"mean": pooled.mean(0), "sd": pooled.std(0), "q05": q05, "q95": q95})
