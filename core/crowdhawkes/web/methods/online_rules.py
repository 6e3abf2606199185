"""The parts on the online Hawkes rule, the topic rules and feedback."""

import streamlit as st

from crowdhawkes.figures import methods as figures
from crowdhawkes.methods.convergence import Convergence, converge
from crowdhawkes.methods.feedback import Feedback, feedback_loop
from crowdhawkes.methods.topic_rules import (
    RULES,
    RuleComparison,
    busiest_topics,
    cold_start,
    compare_rules,
)
from crowdhawkes.replay import Replay
from crowdhawkes.web.methods.experiment import experiment, prose, seed_input


def convergence() -> None:
    prose("""
        Mohler and Brantingham write the triggering kernel as a fixed sum of exponentials. The
        intensity can then be carried from one event to the next, and each event nudges the
        parameters, so nothing of the past is kept. This is their Fig. 2: the basis is
        ω = 0.5, 0.1 and 0.05, and the true kernel is not in it.""")
    st.latex(
        r"\lambda(t_i^-) = \mu + \sum_k e^{-\omega_k (t_i - t_{i-1})} F_k(t_{i-1}^+) \qquad (6)"
    )
    st.latex(
        r"\mu \leftarrow \mu + dt \left[\frac{\mu}{\lambda(t_i^-)} - \mu\,(t_i - t_{prev})\right]"
        r"\qquad \theta_k \leftarrow \theta_k + dt \left[\frac{F_k(t_i^-)}{\lambda(t_i^-)}"
        r" - \theta_k\right] \qquad (7, 8)"
    )

    def finding(run: Convergence) -> str:
        return (
            f"Over the second half, μ averages **{run.settled['background_rate']:.3f}** (truly "
            f"{run.background_rate:g}) and Σθ **{run.settled['branching']:.2f}** (truly "
            f"{run.branching:g}). A smaller dt is steadier, and slower to arrive."
        )

    slots = st.columns(5, gap="medium")
    experiment(
        converge, [figures.convergence_figure], finding,
        background_rate=slots[0].slider("True μ", 0.02, 0.5, 0.1, 0.01),
        branching=slots[1].slider("True θ", 0.05, 0.9, 0.5, 0.05),
        decay=slots[2].slider("True ω", 0.05, 1.0, 0.3, 0.05),
        learning_rate=slots[3].select_slider("Learning rate dt", [0.001, 0.003, 0.01, 0.03], 0.01),
        seed=seed_input(slots[4], "convergence"),
    )  # fmt: skip


def topic_rules() -> None:
    prose("""
        A report goes to the topic whose centres are nearest its words (Eq. 9). As published, every
        centre of that topic then moves towards its nearest word in the report (Eq. 10), so centres
        drift to the same few words. By default each word moves only its nearest centre, and only
        from close by. Both run here on the simulated example city.""")
    st.latex(
        r"d(V, W_l) = \frac{1}{m} \sum_{i=1}^m \min_{w \in W_l} \lVert v_i - w \rVert_2"
        r"\qquad w \leftarrow (1 - dt)\,w + dt\,v_i \qquad (9, 10)"
    )

    def finding(comparison: RuleComparison) -> str:
        paper, default = comparison.path.groupby("rule", sort=False).last().itertuples()
        return (
            f"By the end **{paper.collapsed:.0%}** of centres have a twin as published, and "
            f"**{default.collapsed:.0%}** by default. Agreement with the categories is "
            f"{paper.agreement:.2f} and {default.agreement:.2f}."
        )

    slots = st.columns([3, 1], gap="medium")
    comparison = experiment(
        compare_rules, [figures.rules_figure], finding,
        reports=slots[0].slider("Reports", 1_000, 25_000, 10_000, 1_000),
        seed=seed_input(slots[1], "rules"),
    )  # fmt: skip
    st.dataframe(
        comparison.keywords.rename(columns={"topic": "Topic"}), hide_index=True, height="content"
    )


def cold_starting() -> None:
    prose("""
        With no categories to seed from, each of the first posts becomes a topic (§III-D). The paper
        does this with ten of a neighbourhood's 115 posts, and a Hawkes process in time alone. Here
        the posts are simulated, and the four busiest topics are drawn as in its Fig. 5.""")
    st.latex(r"W_l = \{\text{the words of post } l\} \qquad \lambda^l(t) = \mu^l + \sum_k F^l_k(t)")

    def finding(replay: Replay) -> str:
        posts = replay.counts(replay.end_day).sum()
        return (
            f"The four busiest topics hold **{busiest_topics(replay).sum()}** of {posts.sum()} "
            f"posts, and **{posts.iloc[-1]}** fit no topic. Each is named after its first post."
        )

    slots = st.columns(4, gap="medium")
    experiment(
        cold_start, [figures.cold_start_figure], finding,
        posts=slots[0].slider("Posts", 30, 1_000, 115, 5),
        topics=slots[1].slider("Seed posts", 4, 20, 10),
        rule=slots[2].selectbox("Rules", RULES, format_func=RULES.__getitem__),
        seed=seed_input(slots[3], "cold"),
    )  # fmt: skip


def feedback() -> None:
    prose("""
        A forecast learns from reports, and patrols make reports where the forecast sends them. In
        this simulated town, patrols have always gone to an ordinary block in the south-west, while
        most happens in the north-east. Each day four patrols go to the default model's top cells.
        Residents report a share $r$ of incidents everywhere, and a patrol finds a share $p$ of
        those in its cell.""")
    st.latex(
        r"\text{reports}_g = \text{incidents}_g \cdot"
        r" \bigl[1 - (1 - r)(1 - p\,\mathbb{1}_{g \text{ patrolled}})\bigr]"
    )

    def finding(run: Feedback) -> str:
        alone, helped = run.patrols.tail(90).mean()
        return (
            f"In the last 90 days **{alone:.0%}** of patrols reach the busy block when only "
            f"patrols report, and **{helped:.0%}** with residents. "
            "Residents break the loop only if the busy block yields more reports unpatrolled than "
            "the old one does patrolled, and this assumes that they report equally everywhere."
        )

    slots = st.columns(4, gap="medium")
    experiment(
        feedback_loop, [figures.feedback_maps, figures.feedback_figure], finding,
        resident_share=slots[0].slider("Share that residents report, r", 0.0, 1.0, 0.4, 0.05),
        patrol_share=slots[1].slider("Share that a patrol finds, p", 0.1, 1.0, 0.6, 0.05),
        busier=slots[2].slider("How much busier the busy block is", 1.0, 6.0, 4.0, 0.5),
        seed=seed_input(slots[3], "feedback"),
    )  # fmt: skip
