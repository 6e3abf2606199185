"""The dashboard's pages, and what stands beside every one of them."""

import streamlit as st

from crowdhawkes.bundled import DATA, ROOT
from crowdhawkes.web import access, housekeeping
from crowdhawkes.web.widgets import plain_errors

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
_READ_A_SOURCE = ("topics", "hotspots", "accuracy")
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
    """Run the page that was asked for. Anyone who is not staff gets Community, whatever the URL."""
    st.set_page_config("crowdhawkes", ICON, "wide", initial_sidebar_state=230)
    st.html(_STYLE)
    housekeeping.start()
    with plain_errors():
        if access.is_staff():
            _show_to_staff()
        else:
            _show_to_visitor()


def _show_to_staff() -> None:
    from crowdhawkes.web import sidebar

    st.logo(LOGO, icon_image=ICON, size="large")
    chosen = st.navigation({group: list(map(page, names)) for group, names in _PAGES.items()})
    sidebar.show(offer_live=chosen.url_path in _READ_A_SOURCE)
    chosen.run()


def _show_to_visitor() -> None:
    community = ROOT / "pages" / "community.py"
    home = st.Page(community, title="Community", url_path="home", default=True)
    st.navigation([home, st.Page(community, title="Community")], position="hidden").run()
    access.sign_in()
