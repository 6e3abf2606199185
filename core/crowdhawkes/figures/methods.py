"""Figures for the experiments in ``crowdhawkes.methods``."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from crowdhawkes.figures.intensity import intensity_panels
from crowdhawkes.figures.missing import count_histogram, family_trees
from crowdhawkes.figures.posteriors import parameter_densities
from crowdhawkes.figures.style import ACCENT, GREY, WARM, finish, topic_colours
from crowdhawkes.methods.convergence import Convergence
from crowdhawkes.methods.feedback import Feedback
from crowdhawkes.methods.missing_histories import GapStudy
from crowdhawkes.methods.protocols import Walkthrough
from crowdhawkes.methods.topic_rules import RuleComparison, busiest_topics
from crowdhawkes.replay import Replay

_FIRST = {"color": WARM, "dash": "dash"}
_SECOND = {"color": ACCENT}
_TRUTH = {"color": GREY, "dash": "dot"}


def convergence_figure(run: Convergence) -> go.Figure:
    """M&B Fig. 2."""
    figure = _panels("Background rate μ", "Σθ", "Kernel's L2 error", "Kernel at the end")
    events = run.path["events"]
    for column, name in enumerate(["background_rate", "branching", "kernel_error"], start=1):
        line = {**_SECOND, "width": 1.2}
        figure.add_scatter(
            x=events, y=run.path[name], line=line, showlegend=False, name="", row=1, col=column
        )
        figure.update_xaxes(title="events", row=1, col=column)
    for column, truth in enumerate([run.background_rate, run.branching], start=1):
        figure.add_hline(truth, line=_TRUTH, row=1, col=column)
    for name, style in (("learned", _SECOND), ("true", _TRUTH)):
        figure.add_scatter(
            x=run.kernel["lag"], y=run.kernel[name], line=style, name=name, row=1, col=4
        )
    return figure.update_xaxes(title="lag", row=1, col=4)


def release_figure(run: Walkthrough) -> go.Figure:
    """What the public may see of one week, with and without the report."""
    likely = run.release[run.release.max(axis=1) > 0.002]
    figure = go.Figure()
    for name, colour, pattern in (("without", GREY, "/"), ("with", ACCENT, "")):
        marker = {"color": colour, "pattern": {"shape": pattern}}
        figure.add_bar(x=likely.index, y=likely[name], name=f"{name} the report", marker=marker)
    figure.update_xaxes(title="released count").update_yaxes(title="chance", tickformat=".0%")
    return finish(figure, 220)


def rules_figure(comparison: RuleComparison) -> go.Figure:
    figure = _panels("Centres collapsed onto a twin", "Agreement with categories (NMI)")
    by_rule = comparison.path.groupby("rule", sort=False)
    for (rule, path), line in zip(by_rule, (_FIRST, _SECOND), strict=True):
        for column, name in enumerate(["collapsed", "agreement"], start=1):
            figure.add_scatter(
                x=path["reports"], y=path[name], name=rule, line=line, showlegend=column == 1,
                row=1, col=column,
            )  # fmt: skip
    figure.update_yaxes(range=[-0.02, 1.02]).update_yaxes(tickformat=".0%", row=1, col=1)
    return figure.update_xaxes(title="reports")


def cold_start_figure(replay: Replay) -> go.Figure:
    """M&B Fig. 5: the four busiest topics."""
    counts = replay.counts(replay.end_day)
    busiest = busiest_topics(replay).index
    keywords = dict(zip(replay.names, replay.keywords(replay.end_day), strict=True))
    intensity = replay.intensity(replay.end_day)[busiest]
    return intensity_panels(intensity, topic_colours(replay.names), keywords, counts[busiest])


def feedback_figure(run: Feedback) -> go.Figure:
    weekly = run.patrols.rolling(7, min_periods=1).mean()
    lines = zip(weekly.items(), (_FIRST, _SECOND), strict=True)
    figure = go.Figure([go.Scatter(y=share, name=name, line=line) for (name, share), line in lines])
    figure.update_xaxes(title="day")
    figure.update_yaxes(
        title="Patrols in the truly busy block", tickformat=".0%", range=[-0.03, 1.03]
    )
    return finish(figure, 280)


def feedback_maps(run: Feedback) -> go.Figure:
    maps = {"What really happens": run.true_rates}
    maps |= {f"Forecast: {name.lower()}": forecast for name, forecast in run.forecasts.items()}
    figure = _panels(*maps)
    for column, values in enumerate(maps.values(), start=1):
        hover = "%{z:.1%} of the total<extra></extra>"
        figure.add_heatmap(
            z=values / values.sum(), coloraxis="coloraxis", hovertemplate=hover, row=1, col=column
        )
        figure.update_yaxes(scaleanchor=f"x{column if column > 1 else ''}", row=1, col=column)
    bar = {"title": "Share of the total", "tickformat": ".0%", "thickness": 12}
    figure.update_layout(
        coloraxis={"colorscale": "YlOrRd", "cmin": 0, "cmax": 0.05, "colorbar": bar}
    )
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)


def branching_figure(events: pd.DataFrame) -> go.Figure:
    """Every family, a row each. Its large dot is the background event that began it."""
    figure = family_trees(events, count=len(events), smallest=1)
    return figure.update_layout(showlegend=False, xaxis_title="time")


def gap_posteriors_figure(study: GapStudy) -> go.Figure:
    ways = {
        "With the missing-data step": study.imputing,
        "Ignoring the gap": study.ignoring,
        "Complete data": study.complete,
    }
    return parameter_densities(ways, study.truth)


def gap_count_figure(study: GapStudy) -> go.Figure:
    return count_histogram(study.imputing.missing.ravel(), study.hidden)


def _panels(*titles: str, height: int = 320) -> go.Figure:
    """Titled panels in a row, with the legend under them."""
    figure = finish(make_subplots(1, len(titles), subplot_titles=titles), height)
    figure.update_annotations(font_size=14).update_yaxes(rangemode="tozero")
    return figure.update_layout(legend={"y": -0.28, "yanchor": "top"})
