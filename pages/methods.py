import streamlit as st

from crowdhawkes.web.methods import missing_histories, online_rules, protocols
from crowdhawkes.web.widgets import heading

PARTS = {
    "Online Hawkes": online_rules.convergence,
    "Algorithm 1": protocols.protocols,
    "Topic rules": online_rules.topic_rules,
    "Cold start": online_rules.cold_starting,
    "Branching": missing_histories.branching_structure,
    "Missing data": missing_histories.missing_data,
    "Validation": missing_histories.validation,
    "Feedback": online_rules.feedback,
}

heading("Methods", "The published ideas, each on simulated data that you can change.")
for tab, show in zip(
    st.tabs(list(PARTS), key="part", on_change="rerun"), PARTS.values(), strict=True
):
    if tab.open:
        with tab:
            show()
st.caption(
    "Mohler and Brantingham, *Privacy preserving, crowd sourced crime Hawkes processes*. Lewis, "
    "Tucker, Shand et al., *Bayesian modeling of self-exciting marked point processes with missing "
    "histories*."
)
