"""The parts of the Missing events page."""

import copy
from collections.abc import Hashable
from typing import Any

import pandas as pd
import streamlit as st

from crowdhawkes.figures import missing as figures
from crowdhawkes.figures.maps import point_layer, rgba
from crowdhawkes.figures.posteriors import LABELS, parameter_densities, trace_lines
from crowdhawkes.figures.style import WARM, topic_colours
from crowdhawkes.missing.gaps import gap_in_words
from crowdhawkes.missing.impute import Imputation, iter_impute
from crowdhawkes.missing.posterior import MAX_R_HAT, MIN_ESS
from crowdhawkes.missing.sampler import result_of
from crowdhawkes.periods import Gap
from crowdhawkes.phrases import counted
from crowdhawkes.replay import Replay
from crowdhawkes.web import map_view, session
from crowdhawkes.web.widgets import chart, downloads, table

MOST_POINTS = 10_000
_RANGE = {"mean": "Mean", "q05": "5%", "q95": "95%"}


def key_of(options: dict[str, Any]) -> Hashable:
    return "imputation", *sorted(options.items())


def sampled(replay: Replay, options: dict[str, Any], label: str = "Sampling") -> Imputation:
    """The imputation with these options, sampled under a progress bar unless it already was."""

    def run() -> Imputation:
        bar = st.progress(0.0, f"{label} until the chains agree…")
        try:
            return result_of(
                iter_impute(replay, **options),
                lambda share: bar.progress(share, f"{label} until the chains agree… {share:.0%}"),
            )
        finally:
            bar.empty()

    return session.remember(key_of(options), run)


def count(result: Imputation) -> None:
    gap = _chosen_gap(result)
    row = result.gaps.loc[gap]
    curve, histogram = st.columns([3, 2])
    with curve:
        chart(figures.cumulative_band(result.cumulative(gap), row["start"], row["end"]))
    with histogram:
        chart(
            figures.count_histogram(result.posterior.missing[..., gap], row.get("hidden") or None)
        )
    dates = {"start": "From", "end": "Until"}
    counts = {**_RANGE, "mean": "Missing", "recovered": "Recorded", "hidden": "Hidden"}
    columns = {
        **{name: st.column_config.DateColumn(label) for name, label in dates.items()},
        **_numbers(counts, "%.0f"),
    }
    table(result.gaps.drop(columns="sd"), "missing-counts", column_config=columns)


def places(replay: Replay, result: Imputation) -> None:
    shown = replay
    if result.recording.grid is not replay.grid:
        shown = copy.copy(replay)
        shown.grid = result.recording.grid
    single, mean = st.columns(2)
    with single:
        _one_sample(shown, result)
    with mean:
        st.markdown("**Where they were likely to be**, on average over the samples.")
        unit = "missing reports per cell"
        map_view.show_map(shown, replay.end_day, "missing-mean", result.density(), unit, height=440)
        map_view.tile_switch(replay)
    st.caption("Every simulated report of every sample:")
    downloads(result.samples, "simulated-missing-reports")


@st.fragment
def _one_sample(replay: Replay, result: Imputation) -> None:
    number = min(st.session_state.get("missing-sample", 1), result.posterior.sample_count)
    events = result.samples[result.samples["sample"] == number - 1]
    st.markdown(
        f":orange-badge[Simulated] **{counted(len(events), 'report')}**, none real, in all gaps."
    )
    points = events.sample(min(len(events), MOST_POINTS), random_state=0)
    points["tooltip"] = "Simulated: " + points["time"].dt.strftime("%Y-%m-%d %H:%M")
    if "topic" in points:
        points["tooltip"] += ", " + points["topic"].astype(str)
    layer = point_layer(points, "simulated", rgba(WARM, 0.8))
    map_view.show_map(replay, replay.end_day, "missing-sample-map", layers=[layer], height=440)
    st.number_input(
        f"Sample, of {result.posterior.sample_count}", 1, result.posterior.sample_count,
        key="missing-sample", width=200, help="Each is one way that the gaps could be filled.",
    )  # fmt: skip


def types(replay: Replay, marks: pd.DataFrame) -> None:
    chart(figures.mark_bars(marks, topic_colours(replay.names)))
    rows = marks.drop(columns="sd").sort_values("mean", ascending=False).reset_index(names="topic")
    columns = _numbers({**_RANGE, "mean": "Chance"}, "percent") | _numbers(
        {"missing": "Missing"}, "%.1f"
    )
    table(rows, "missing-types", column_config={"topic": "Topic", **columns})


def parameters(replay: Replay, result: Imputation, options: dict[str, Any]) -> None:
    posteriors, place = {"With the missing reports": result.posterior}, st.empty()
    with place:
        chart(parameter_densities(posteriors))
    st.caption(
        "μ is reports a day that nothing triggered, α the reports that each one triggers, "
        "1/β their mean delay in days, and σ their distance in metres."
    )
    if len(result.gaps):
        naive = sampled(replay, {**options, "ignore_gaps": True}, "Ignoring the gaps, sampling")
        with place:
            chart(parameter_densities({**posteriors, "Ignoring the gaps": naive.posterior}))
        if not naive.posterior.converged:
            st.caption("The chains that ignore the gaps have not converged.")


def links(result: Imputation) -> None:
    triggered = 1 - result.posterior.background_probability.mean()
    st.markdown(
        f"About {triggered:.0%} of the recorded reports follow on from an earlier one. Each row "
        "below is a family from one sample: a guess at the links, not evidence of any."
    )
    around = result.gaps["end"][_chosen_gap(result)] if len(result.gaps) else None
    chart(figures.family_trees(result.branching, around))
    st.caption("Each recorded report's chance of being background, and not triggered:")
    downloads(result.reports, "background-probabilities")


def checks(result: Imputation) -> None:
    posterior = result.posterior
    st.markdown(
        f"{posterior.verdict} Agreement means an R-hat of at most {MAX_R_HAT}, and at least "
        f"{MIN_ESS} effective samples, for everything below."
    )
    rows = posterior.parameters.drop(columns="sd").rename(LABELS).reset_index()
    columns = _numbers(_RANGE, "%.4g") | _numbers({"r_hat": "R-hat"}, "%.3f")
    columns |= _numbers({"ess": "Effective samples"}, "%.0f")
    table(rows, "parameters", column_config={"parameter": "", **columns}, height="content")
    st.download_button(
        "Draws for ArviZ",
        posterior.to_netcdf,
        "draws.nc",
        icon=":material/download:",
        on_click="ignore",
    )
    chart(trace_lines(posterior))


def _chosen_gap(result: Imputation) -> int:
    gaps = result.gaps
    if len(gaps) == 1:
        return 0
    names = [gap_in_words(Gap(start=row.start, end=row.end)) for row in gaps.itertuples()]
    first = int(gaps.get("hidden", gaps["mean"]).argmax())
    return st.selectbox("Gap", range(len(gaps)), first, names.__getitem__, width=380)


def _numbers(labels: dict[str, str], form: str) -> dict[str, Any]:
    return {
        name: st.column_config.NumberColumn(label, format=form) for name, label in labels.items()
    }
