"""Letting go of what people loaded once they have left."""

import gc
import threading
import time

import pyarrow as pa
import streamlit as st
from streamlit import runtime


@st.cache_resource(show_spinner=False)
def start() -> None:
    """Once per server."""
    if runtime.exists():
        threading.Thread(target=_keep_house, name="housekeeping", daemon=True).start()


def _keep_house() -> None:
    # Streamlit keeps a visit for a while in case it reconnects, but only drops an expired one when
    # somebody else leaves, so the last visitor's files would stay in memory for good.
    sessions = runtime.get_instance()._session_mgr
    while True:
        time.sleep(max(1, st.get_option("server.disconnectedSessionTTL") / 6))
        with sessions._storage_lock:  # type: ignore[attr-defined]
            sessions._session_storage._cache.expire()  # type: ignore[attr-defined]
        gc.collect()
        pa.default_memory_pool().release_unused()
