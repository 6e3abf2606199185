"""The form that loads reports from an open-data portal."""

from datetime import date

import streamlit as st

from crowdhawkes.errors import InputError
from crowdhawkes.phrases import counted
from crowdhawkes.reports.portals.portal import DAY, EARLIEST, YEAR, connect
from crowdhawkes.reports.portals.presets import latest_end, presets
from crowdhawkes.settings import Settings
from crowdhawkes.web import access, session
from crowdhawkes.web.widgets import plain_errors

_ADVANCED = {
    "token": ("Token", "Most portals need none"),
    "time": ("Column of dates", "Found by itself"),
    "timezone": ("City's time zone", "Found from the places"),
}


def portal_form() -> None:
    """Ask for a dataset and dates, and make what is fetched the visit's reports."""
    address = _address()
    end = latest_end(address)
    left, right = st.columns(2)
    first = left.date_input("From", end - YEAR, EARLIEST, end - DAY, format="YYYY-MM-DD")
    last = right.date_input("Through", end - DAY, EARLIEST, end - DAY, format="YYYY-MM-DD")
    given = {}
    with st.expander("Advanced"):
        for column, (name, (label, hint)) in zip(st.columns(3), _ADVANCED.items(), strict=True):
            # Keyed by the address, so that one portal's token is not left for the next.
            given[name] = column.text_input(
                label,
                key=f"portal-{name}-{hash(address)}",
                placeholder=hint,
                type="password" if name == "token" else "default",
                autocomplete="off",
            ).strip()
        st.caption("A token goes only to this portal, and is not saved.")
    if st.button("Fetch reports", type="primary", icon=":material/cloud_download:"):
        with st.empty(), plain_errors():
            _load(address, first, last, given.pop("token"), given)
            st.rerun()


def _address() -> str:
    cities = presets()
    city = st.selectbox(
        "Dataset",
        ["", *cities],
        format_func=lambda name: cities[name].title if name else "Any city, by its address",
    )
    if city:
        st.caption(cities[city].about)
    return city or st.text_input(
        "The dataset's address",
        placeholder="https://data.example.gov/d/abcd-1234",
        help="A Socrata dataset's page, an ArcGIS layer (ending in FeatureServer/0), or an "
        "Open311 server (ending in requests.json).",
    )


def _load(address: str, first: date, last: date, token: str, reading: dict[str, str]) -> None:
    if not address.strip():
        raise InputError("Paste a dataset's address, or choose a city.")
    changes = {name: text for name, text in reading.items() if text}
    settings = (session.visit().opened_settings or Settings()).change(**changes)
    bar = st.progress(0, "Contacting the portal…")
    with connect(address, settings, token, public_only=access.is_served()) as portal:
        rows = portal.fetch(
            first, last + DAY, lambda done: bar.progress(done, f"Downloading… {done:.0%}")
        )
    bar.progress(1.0, f"Learning from {counted(len(rows), 'row')}…")
    session.load([rows], portal.settings)
