"""The dashboard, for ``streamlit run app.py``. The ``crowdhawkes`` command shows the same one."""

import streamlit as st

from crowdhawkes.web import navigation, server

app = st.App(navigation.show, **server.local_parts())
