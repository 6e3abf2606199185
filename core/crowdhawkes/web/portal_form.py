"""The form that loads reports from an open-data portal."""

from datetime import date, timedelta

import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.reports.portals.portal import DAY, EARLIEST, connect
from crowdhawkes.reports.portals.presets import presets
from crowdhawkes.settings import Settings
from crowdhawkes.web import access, session
from crowdhawkes.web.widgets import plain_errors


def portal_form() -> None:
    """Ask for a dataset and dates, and make what is fetched the visit's reports."""
    cities = presets()
    city = st.selectbox(
        "Dataset",
        ["", *cities],
        format_func=lambda name: cities[name].title if name else "Any city, by its address",
        key="portal-city",
    )
    with st.form("portal", border=False):
        if city:
            st.caption(cities[city].about)
        address = city or st.text_input(
            "The dataset's address",
            placeholder="https://data.example.gov/d/abcd-1234",
            help="A Socrata dataset's page, an ArcGIS layer (ending in FeatureServer/0), or an "
            "Open311 server (ending in requests.json).",
        )
        today = date.today()
        first, last = (
            column.date_input(label, day, EARLIEST, today, format="YYYY-MM-DD")
            for column, label, day in zip(
                st.columns(2),
                ("From", "Through"),
                (today - timedelta(days=365), today),
                strict=True,
            )
        )
        with st.expander("Advanced"):
            token = st.text_input(
                "Token",
                type="password",
                autocomplete="off",
                help="Most portals need none. It goes only to this portal, and is not saved.",
            )
            given = {
                "time": st.text_input("Column of dates", placeholder="Found by itself"),
                "timezone": st.text_input("City's time zone", placeholder="Found from the places"),
            }
        pressed = st.form_submit_button("Fetch reports", icon=":material/cloud_download:")
    if pressed:
        with plain_errors():
            changes = {name: text.strip() for name, text in given.items() if text.strip()}
            settings = (session.visit().opened_settings or Settings()).change(**changes)
            _load(address, first, last, settings, token)
            st.rerun()


def _load(address: str, first: date, last: date, settings: Settings, token: str) -> None:
    if not address.strip():
        raise InputError("Paste a dataset's address, or choose a city.")
    bar = st.progress(0, "Contacting the portal…")
    try:
        with connect(address, settings, token, public_only=access.is_served()) as portal:
            rows = portal.fetch(
                first, last + DAY, lambda done: bar.progress(done, f"Downloading… {done:.0%}")
            )
        bar.progress(1.0, f"Learning from {len(rows):,} rows…")
        session.load([rows], portal.settings)
    finally:
        bar.empty()
