"""The parts on Lewis's sampler."""

import pandas as pd
import streamlit as st

from crowdhawkes.figures.methods import branching_figure, gap_count_figure, gap_posteriors_figure
from crowdhawkes.figures.posteriors import quantile_histograms, validation_scores
from crowdhawkes.methods.missing_histories import GapStudy, branching, study_gap
from crowdhawkes.missing.validation import MODELS, validate
from crowdhawkes.web.methods.experiment import experiment, prose, seed_input


def branching_structure() -> None:
    prose("""
        A Hawkes process is a forest: background events arrive at rate μ, and each event has α
        offspring on average, after delays of mean 1/β. Given the parents, the likelihood falls
        apart into Poisson processes, and given the parameters, each event's parent is drawn as
        below. Lewis's Gibbs sampler alternates the two.""")
    st.latex(
        r"p(y_i = \text{background}) = \frac{\mu}{\lambda(t_i)} \qquad"
        r" p(y_i = j) = \frac{\alpha\beta\,e^{-\beta (t_i - t_j)}}{\lambda(t_i)}"
    )

    def finding(events: pd.DataFrame) -> str:
        triggered = (events["parent"] >= 0).sum()
        return (
            f"Of {len(events)} simulated events, **{triggered}** were triggered by another. Each "
            "row is a family, begun by the background event with the large dot."
        )

    slots = st.columns(4, gap="medium")
    experiment(
        branching, [branching_figure], finding,
        background_rate=slots[0].slider("Background rate μ", 0.2, 1.0, 0.5, 0.1),
        branching_ratio=slots[1].slider("Offspring α", 0.0, 0.9, 0.6, 0.05),
        decay=slots[2].slider("Decay β", 0.5, 5.0, 2.0, 0.5),
        seed=seed_input(slots[3], "branching"),
    )  # fmt: skip


def missing_data() -> None:
    prose("""
        Read as calm, a gap drags the background rate down and the branching ratio up. The
        missing-data step treats the gap's events as unknowns too, and draws them in turn with the
        parameters. Its posteriors are wider than the complete data's, and in the right place.
        As published, the whole gap is simulated forwards and tested against the later events. By
        default each simulated family is tested alone, and the posterior is the same.""")
    st.latex(
        r"\phi \sim p(\phi \mid t_{obs}, t_{miss}) \qquad"
        r" t_{miss} \sim p(t_{miss} \mid \phi, t_{obs})"
    )

    def finding(study: GapStudy) -> str:
        gap = study.imputing.gaps.iloc[0]
        ignoring, imputing = (
            p.draws["background_rate"].mean() for p in (study.ignoring, study.imputing)
        )
        return (
            f"μ is truly 0.5. Ignoring the gap gives **{ignoring:.2f}**, and the missing-data step "
            f"**{imputing:.2f}**. The gap held **{study.hidden}** events; the 90% range is "
            f"{gap['q05']:.0f}–{gap['q95']:.0f}, which should miss for one seed in ten."
        ) + (f" {study.acceptance:.0%} of proposals for it passed." if study.acceptance else "")

    slots = st.columns(5, gap="medium", vertical_alignment="bottom")
    experiment(
        study_gap, [gap_posteriors_figure, gap_count_figure], finding,
        missing_share=slots[0].slider("Share missing", 0.05, 0.7, 0.3, 0.05),
        branching_ratio=slots[1].slider("True α", 0.1, 0.8, 0.5, 0.05),
        duration=slots[2].slider("Length of the series", 100, 2_000, 500, 100),
        as_published=slots[3].toggle("Steps as published"),
        seed=seed_input(slots[4], "gap"),
    )  # fmt: skip


def validation() -> None:
    prose("""
        Draw parameters from the prior, data from those, and a posterior from the data. If the
        sampler is right, each true value's quantile in its posterior is uniform (Cook, Gelman and
        Rubin). A correct sampler fails one run in twenty. `crowdhawkes validate` runs all three
        models on 500 datasets.""")
    st.latex(r"\chi^2 = \sum_{i=1}^N \Phi^{-1}(q_i)^2 \sim \chi^2_N")
    slots = st.columns(4, gap="medium")
    experiment(
        validate, [quantile_histograms, validation_scores], lambda run: run.verdict,
        datasets=slots[0].slider("Datasets", 10, 500, 30, 10),
        models=(slots[1].selectbox("Model", MODELS),),
        missing_shares=(slots[2].slider("Share missing", 0.0, 0.8, 0.5, 0.1, key="validated"),),
        seed=seed_input(slots[3], "validation"),
    )  # fmt: skip
