"""Every tab of every page gives a result or a plain message, whatever the data lacks."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from crowdhawkes import Replay, example_city, read_reports
from crowdhawkes.bundled import ROOT
from crowdhawkes.web.session import Visit

PAGES = ["reports", "topics", "hotspots", "briefing", "accuracy", "missing_events", "community"]


def spring(table):
    return table[table["time"] < "2024-04-15"].iloc[::4]


SHAPES = {
    "one row": lambda table: table.head(1),
    "20 rows": lambda table: table.iloc[::150].head(20),
    "one topic": lambda table: spring(table).drop(columns=["text", "category"]),
    "no places": lambda table: spring(table).drop(columns=["lon", "lat"]),
    "one place": lambda table: spring(table).assign(lon=-90.2, lat=38.6),
    "months": lambda table: table.iloc[::40].assign(time=lambda t: t["time"].dt.strftime("%Y-%m")),
}


def show_page(path):
    import runpy

    from crowdhawkes.web.widgets import plain_errors

    with plain_errors():
        runpy.run_path(path)


@pytest.fixture(scope="module", params=SHAPES)
def dataset(request):
    table = SHAPES[request.param](example_city().table.drop(columns="row"))
    return Replay(read_reports(table)), [table]


@pytest.mark.parametrize("page", PAGES)
def test_no_tab_fails(dataset, page, monkeypatch, tmp_path):
    monkeypatch.setenv("CROWDHAWKES_HOME", str(tmp_path))
    monkeypatch.setattr(st, "page_link", lambda page: None)  # It needs the navigation.
    monkeypatch.setattr(type(st.tabs(["any"])[0]), "open", True)
    app = AppTest.from_function(show_page, args=(str(ROOT / "pages" / f"{page}.py"),))
    app.session_state["visit"] = Visit(*dataset)
    app.run(timeout=300)
    assert [problem.stack_trace for problem in app.exception] == []
    assert app.title
    assert app.markdown or app.info or app.error
