"""What the staff pages are showing."""

import streamlit as st

from crowdhawkes.phrases import counted, long_date
from crowdhawkes.web import access, live_source, session
from crowdhawkes.web.markdown import escape


def show(offer_live: bool) -> None:
    """``offer_live`` is for pages that can show the live model in place of the dataset."""
    visit = session.visit()
    with st.sidebar:
        visit.live = live_source.choose() if offer_live else None
        if visit.live is None:
            reports = visit.replay.reports
            st.markdown(f"**{escape(reports.name)}**")
            st.caption(f"{counted(len(reports), 'report')} through {long_date(reports.through)}")
            if session.is_example():
                st.caption("This town is fictional, and so is every report in it.")
            else:
                st.button("Close this dataset", on_click=session.use_example, type="tertiary")
        access.sign_in()
