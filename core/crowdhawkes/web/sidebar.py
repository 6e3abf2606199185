"""What the staff pages are showing."""

import streamlit as st

from crowdhawkes.phrases import counted, long_date
from crowdhawkes.web import session
from crowdhawkes.web.markdown import escape


def show() -> None:
    reports = session.replay().reports
    with st.sidebar:
        st.markdown(f"**{escape(reports.name)}**")
        st.caption(f"{counted(len(reports), 'report')} through {long_date(reports.through)}")
        if session.is_example():
            st.caption("This town is fictional, and so is every report in it.")
