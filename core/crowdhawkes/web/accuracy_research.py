"""The Accuracy page's views for researchers: the paper's comparison, and one series' fit."""

import numpy as np
import streamlit as st

from crowdhawkes.evaluation.backtest import published_comparison
from crowdhawkes.figures.accuracy import published_figure, rescaling_figure
from crowdhawkes.hawkes.series import fit_reports
from crowdhawkes.replay import Replay
from crowdhawkes.web import session, widgets
from crowdhawkes.web.long_run import long_run

KERNELS = {"One decay, fitted": None, "The paper's fixed basis": (0.5, 0.1, 0.05)}


def published(replay: Replay, test_days: int | None, coverage: float) -> None:
    st.markdown(
        "This is Fig. 3 of Mohler and Brantingham, on these reports. **It cannot show which model "
        "forecasts better**, because its halves are scored on different sets of reports: a topic "
        "that is more concentrated gets a higher PAI from any model."
    )
    run = long_run(
        ("published", test_days, coverage),
        "Running the paper's comparison…",
        lambda: published_comparison(replay.reports, replay.settings, test_days, coverage),
        lambda halves: halves[0].done,
    )
    if run.latest is not None:
        widgets.chart(published_figure(*(half.results for half in run.latest)))


def series_fit(replay: Replay) -> None:
    left, right = st.columns(2)
    topic = left.selectbox("Topic", replay.names, None, placeholder="All topics", key="series")
    decay = KERNELS[right.selectbox("Kernel", KERNELS)]
    labels = replay.topics.labels
    chosen = np.full(len(labels), True) if topic is None else labels == replay.names.index(topic)
    fit = session.remember(
        ("series", topic, decay), lambda: fit_reports(replay.reports, chosen, replay.gaps, decay)
    )
    unit = "month" if replay.reports.resolution == "month" else "day"
    lasting = f", on average {1 / fit.decay[0]:.3g} {unit}s later" if fit.free_decay else ""
    check = "rejects" if fit.p_value < 0.05 else "does not reject"
    p_value = "p < 0.001" if fit.p_value < 0.001 else f"p = {fit.p_value:.2g}"
    st.markdown(
        f"Citywide, this fit has **{fit.background_rate:.3g} background reports a {unit}**, and "
        f"each report is followed by **{fit.branching.sum():.2f} more**"
        f"{lasting if fit.branching.any() else ''}. Time rescaling {check} the fit ({p_value})."
    )
    widgets.chart(rescaling_figure(fit))
    st.caption(
        f"λ(t) = μ + Σ θω·exp(−ωΔt), per {unit}, with gaps cut out and each report put at random "
        f"within its {unit}, which makes the check lenient for busy topics. The background is "
        "constant, so seasons, trends and outages also raise θ: it does not show that one report "
        "caused another."
    )
    widgets.table(fit.parameters(), "fit")
