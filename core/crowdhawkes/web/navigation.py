"""The dashboard's pages, and what stands beside every one of them."""

import streamlit as st

from crowdhawkes.bundled import DATA, ROOT
from crowdhawkes.errors import InputError
from crowdhawkes.web.markdown import escape

ICON, LOGO = str(DATA / "icon.svg"), str(DATA / "logo.svg")

_PAGES = {
    "Forecast": {
        "reports": ("Reports", "upload_file"),
        "topics": ("Topics", "forum"),
        "hotspots": ("Hotspots", "location_on"),
        "briefing": ("Briefing", "assignment"),
    },
    "Check": {
        "accuracy": ("Accuracy", "target"),
        "missing_events": ("Missing events", "event_busy"),
    },
    "Residents": {
        "community": ("Community", "groups"),
        "live_model": ("Live model", "sensors"),
    },
    "Learn": {"methods": ("Methods", "function")},
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3rem 2.5rem 4rem; max-width: 88rem }
@media (max-width: 640px) { [data-testid="stMainBlockContainer"] { padding: 3rem 1rem } }
h1 { padding: .25rem 0 0 !important }
.st-key-answer p { font-size: 1.2rem; line-height: 1.45 }
</style>"""


def page(name: str) -> st.Page:
    """A page by its file's name, for links."""
    title, icon = next(group[name] for group in _PAGES.values() if name in group)
    return st.Page(ROOT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:")


def show() -> None:
    """Run the page that the visitor asked for."""
    st.set_page_config(
        page_title="crowdhawkes", page_icon=ICON, layout="wide", initial_sidebar_state=230
    )
    st.logo(LOGO, icon_image=ICON, size="large")
    st.html(_STYLE)
    pages = {
        group: [page(name) for name in names if (ROOT / "pages" / f"{name}.py").exists()]
        for group, names in _PAGES.items()
    }
    chosen = st.navigation({group: found for group, found in pages.items() if found})
    try:
        from crowdhawkes.web import sidebar

        sidebar.show()
        chosen.run()
    except InputError as error:
        st.error(escape(str(error)), icon=":material/error:")
