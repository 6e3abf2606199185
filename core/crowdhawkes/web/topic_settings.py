"""Renaming topics, regrouping categories, and choosing where topics start."""

from typing import Any

import pandas as pd
import streamlit as st

from crowdhawkes.settings import MAX_TOPICS, OTHER
from crowdhawkes.topics.history import TopicHistory
from crowdhawkes.topics.seeding import parse_seed_words
from crowdhawkes.web import session, widgets

MAX_CATEGORIES = 1000

_BY = {None: "Automatic", "text": "Text", "category": "Categories"}
_SEEDS = {
    None: "Automatic",
    "categories": "The commonest categories",
    "builtin": "Built-in public-safety topics",
    "words": "My own words",
    "first_reports": "The first reports, one topic each",
}
_RULES = {"online": "Default", "paper": "As published"}


def show(history: TopicHistory) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _rename(history)
    if history.reports.has_categories:
        with right:
            _regroup(history)
    with st.expander("Advanced"):
        _seed(history)


def _rename(history: TopicHistory) -> None:
    st.subheader("Rename", anchor=False)
    st.caption("Double-click a name to change it on every page. Empty it to go back.")
    settings = session.replay().settings
    own = [name for name in history.names if name != OTHER]
    with widgets.settings_form("rename") as changes:
        shown = _edit({"Topic": own, "Shown as": [settings.names.get(name, name) for name in own]})
        changes["names"] = {name: new for name, new in shown.items() if new not in ("", name)}


def _regroup(history: TopicHistory) -> None:
    st.subheader("Regroup categories", anchor=False)
    st.caption(
        f'Give categories one name to merge them, or "{OTHER}" to set them aside.'
        if not history.by_text
        else "Give categories one name, and they seed one topic together."
    )
    groups = session.replay().settings.groups
    sizes = history.reports.table["category"].value_counts().head(MAX_CATEGORIES)
    categories = [str(category) for category in sizes.index]
    with widgets.settings_form("regroup") as changes:
        typed = _edit(
            {
                "Category": categories,
                "Reports": sizes.to_list(),
                "Group": [groups.get(category, "") for category in categories],
            }
        )
        changes["groups"] = {name: group for name, group in (groups | typed).items() if group}


def _edit(columns: dict[str, list[Any]]) -> dict[str, str]:
    """A table whose last column can be typed in. Gives its first column → its last."""
    first, *_, last = columns
    table = pd.DataFrame(columns).astype({first: "str", last: "str"})
    edited = st.data_editor(
        table, hide_index=True, disabled=list(columns)[:-1], height=min(35 * len(table) + 38, 500),
        column_config={last: st.column_config.TextColumn(max_chars=80)},
    )  # fmt: skip
    return dict(zip(edited[first], edited[last].fillna("").str.strip(), strict=True))


def _seed(history: TopicHistory) -> None:
    settings, no_text = session.replay().settings, not history.has_text

    def choose(label: str, options: dict[Any, str], chosen: str | None, **more: Any) -> Any:
        labels = list(options.values())
        picked = st.selectbox(label, labels, list(options).index(chosen), **more)
        return list(options)[labels.index(picked)]

    with st.form("seeding", border=False):
        left, right = st.columns(2, gap="large")
        with left:
            by = choose("Topics from", _BY, settings.by, disabled=no_text)
            seed_from = choose(
                "Start from", _SEEDS, settings.seed_from, disabled=no_text,
                help="Automatic takes your own words if you give any, or else the categories of "
                "the first 1,000 reports, or else the built-in topics.",
            )  # fmt: skip
            count = st.number_input(
                "Number of topics", 1, MAX_TOPICS, settings.topics, placeholder="Automatic"
            )
            rule = choose(
                "Learning rule", _RULES, settings.rule,
                help="Mohler and Brantingham's own rules, for both topics and forecasts.",
            )  # fmt: skip
        typed = right.text_area(
            "My own words",
            "\n".join(f"{name}: {' '.join(words)}" for name, words in settings.seed_words.items()),
            placeholder="Bikes: bicycle lock rack\nNoise: loud music party",
            help="One topic a line: its name, a colon, and some ordinary words.",
            height=290,
            disabled=no_text,
        )
        if st.form_submit_button("Learn again", type="primary"):
            with widgets.plain_errors(), st.spinner("Learning again…"):
                words = parse_seed_words(typed)
                session.change_settings(
                    by=by, seed_from=seed_from, topics=count, rule=rule, seed_words=words
                )
                st.rerun()
