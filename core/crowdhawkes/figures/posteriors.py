"""A sampler's parameters, its traces, and its validation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from crowdhawkes.figures.style import GREY, PALETTE, WARM, finish, plain, translucent

if TYPE_CHECKING:
    from crowdhawkes.missing.posterior import Posterior
    from crowdhawkes.missing.validation import Validation

LABELS = {
    "background_rate": "Background rate μ",
    "branching_ratio": "Offspring per event α",
    "decay": "Decay β",
    "spread": "Spread σ",
    "swing_sd": "Week-to-week swings",
    "drift_sd": "Long-term drift",
    "season_sd": "Seasons",
    "step_sd": "Day-to-day noise",
    "cell_sd": "Cell-to-cell noise",
    "missing": "Number missing",
}
HAWKES = tuple(LABELS)[:4]
TRACE_POINTS = 400


def parameter_densities(
    posteriors: Mapping[str, "Posterior"], truth: Mapping[str, float] | None = None
) -> go.Figure:
    """μ, α, β and any σ under each named posterior, with a line at each true value."""
    names = [name for name in HAWKES if all(name in p.draws for p in posteriors.values())]
    figure = _panels(names, len(names))
    for name, panel in _places(names, len(names)):
        for k, (label, posterior) in enumerate(posteriors.items()):
            draws = posterior.draws[name].ravel()
            density, edges = np.histogram(
                draws, 20, tuple(np.quantile(draws, [0.002, 0.998])), True
            )
            colour = (PALETTE[0], WARM, GREY)[k % 3]
            figure.add_scatter(
                x=np.r_[edges[0], (edges[:-1] + edges[1:]) / 2, edges[-1]], y=np.pad(density, 1),
                line={"color": colour, "shape": "spline", "dash": "dot" if k else "solid"},
                mode="lines", fill="tozeroy", fillcolor=translucent(colour, 0.15), hoverinfo="x",
                name=plain(label), legendgroup=str(k), showlegend=name == names[0], **panel,
            )  # fmt: skip
        if truth and name in truth:
            figure.add_vline(truth[name], line={"color": GREY, "dash": "dash"}, **panel)
    return _legend_below(finish(figure.update_yaxes(visible=False), 280))


def trace_lines(posterior: "Posterior") -> go.Figure:
    """Every chain's draws. Those of chains that agree overlap, and look like noise."""
    names = list(posterior.traces)
    figure = _panels(names, 2)
    for name, panel in _places(names, 2):
        for chain, draws in enumerate(posterior.traces[name]):
            stride = 1 + len(draws) // TRACE_POINTS
            figure.add_scatter(
                y=draws[::stride], dx=stride, line={"color": PALETTE[chain], "width": 1},
                mode="lines", opacity=0.7, name=f"Chain {chain + 1}", legendgroup=str(chain),
                showlegend=name == names[0], **panel,
            )  # fmt: skip
    return _legend_below(finish(figure, 60 + 150 * -(-len(names) // 2)))


def quantile_histograms(validation: "Validation") -> go.Figure:
    """Each true value's quantile in its posterior. A correct sampler gives flat histograms."""
    groups = validation.quantiles.groupby("quantity", sort=False)["quantile"]
    names = [str(name) for name in groups.groups]
    figure = _panels(names, 3)
    for name, panel in _places(names, 3):
        density, edges = np.histogram(groups.get_group(name), 10, (0, 1), density=True)
        figure.add_bar(x=edges[:-1] + 0.05, y=density, marker_color=PALETTE[0], name="", **panel)
        figure.add_hline(1, line={"color": GREY, "dash": "dash"}, **panel)
    figure.update_layout(showlegend=False, bargap=0.05)
    return finish(figure, 40 + 170 * -(-len(names) // 3))


def validation_scores(validation: "Validation") -> go.Figure:
    """Lewis's plot of |z| for every test. A point beyond the line fails."""
    tests = validation.tests
    runs = tests["model"] + tests["missing_share"].map(", {:.0%} missing".format)
    dots = go.Scatter(
        x=tests["z"], y=runs, text=tests["quantity"], mode="markers", name="",
        marker={"size": 9, "color": np.where(tests["z"] > validation.critical_z, WARM, PALETTE[0])},
    )  # fmt: skip
    figure = go.Figure(dots).update_xaxes(title="|z|", rangemode="tozero")
    figure.add_vline(validation.critical_z, line={"color": GREY, "dash": "dash"})
    return finish(figure.update_yaxes(autorange="reversed"), 110 + 36 * runs.nunique())


def _panels(names: Sequence[str], columns: int) -> go.Figure:
    titles = [LABELS.get(name, name.replace("_", " ").capitalize()) for name in names]
    figure = make_subplots(-(-len(names) // columns), columns, subplot_titles=titles)
    return figure.update_annotations(font_size=13)


def _places(names: Sequence[str], columns: int) -> Iterator[tuple[str, dict[str, int]]]:
    for position, name in enumerate(names):
        yield name, {"row": position // columns + 1, "col": position % columns + 1}


def _legend_below(figure: go.Figure) -> go.Figure:
    return figure.update_layout(legend={"y": 0, "yanchor": "bottom", "yref": "container"})
