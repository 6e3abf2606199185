"""Letting go of what people loaded once they have left."""

import ctypes
import gc
import platform
import sys
import threading
import time
from types import ModuleType
from typing import Any

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.state import SessionState


@st.cache_resource(show_spinner=False)
def start() -> None:
    """Once per server."""
    if runtime.exists():
        threading.Thread(target=_keep_house, name="housekeeping", daemon=True).start()


def _keep_house() -> None:
    # Streamlit keeps a visit for a while in case it reconnects. It only drops an expired one when
    # somebody else leaves, and holds on to the last one served, so an idle server would keep a
    # visitor's files for good. It has no public way to end them.
    sessions: Any = runtime.get_instance()._session_mgr
    while True:
        time.sleep(max(1, st.get_option("server.disconnectedSessionTTL") / 6))
        with sessions._storage_lock:
            expired = sessions._session_storage._cache.expire()
        for _, left in expired:
            left.session.shutdown()
            left.session._session_state = SessionState()
            left.session._fragment_storage.clear()
        if expired:  # The last page that ran is still "__main__", with its variables.
            sys.modules["__main__"] = ModuleType("__main__")
        _return_memory()


def _return_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # It keeps freed arrays in each thread's own heap.
        ctypes.CDLL(None).malloc_trim(0)
