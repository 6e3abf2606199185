"""The Topics page's table, and its views of past narratives."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from crowdhawkes.figures.style import topic_colours
from crowdhawkes.figures.words import keyword_change_figure, rising_words_figure, word_map_figure
from crowdhawkes.phrases import listed
from crowdhawkes.topics.history import RISING_DAYS, TopicHistory
from crowdhawkes.topics.keywords import Ranking
from crowdhawkes.topics.quality import MAX_REPORTS, topic_quality
from crowdhawkes.web import session, widgets
from crowdhawkes.web.markdown import escape

RISING_DRAWN = 15

_number = st.column_config.NumberColumn
_QUALITY_COLUMNS = {
    "model": "Model",
    "ranking": "Keywords by",
    "topic": "Topic",
    "reports": _number("Reports", format="localized"),
    "keywords": st.column_config.TextColumn("Keywords", width="large"),
    "uci": _number("UCI", format="%.2f"),
    "npmi": _number("NPMI", format="%.2f"),
    "diversity": _number("Diversity", format="%.2f"),
    "nmi": _number("Agreement (NMI)", format="%.2f"),
}


def ranking_choice(slot: DeltaGenerator) -> Ranking:
    return slot.selectbox(
        "Keywords by", get_args(Ranking), format_func=str.capitalize, key="keywords-by",
        persist_state="session",
        help="Frequency lists a topic's commonest words; distinctiveness, those that set it apart.",
    )  # fmt: skip


def drift_note(history: TopicHistory, names: Sequence[str], past: pd.DataFrame) -> None:
    """Say which names no longer fit, unless the user has already changed them."""
    notes = [
        f"**{escape(names[topic])}** (most often filed as {escape(past['filed_as'][topic])})"
        for topic in history.drifted(past)
        if names[topic] == history.names[topic]
    ]
    if notes:
        st.info(
            f"Topics follow the text, and these have outgrown their names: {listed(notes)}. "
            "Under Edit topics you can rename them, or go by category."
        )


def topic_table(
    names: Sequence[str], expected: NDArray, keywords: list[list[str]], past: pd.DataFrame | None
) -> None:
    table = pd.DataFrame({"topic": names, "expected": expected})
    if past is not None:
        table = table.join(past)
    if any(keywords):
        table["keywords"] = [", ".join(words) for words in keywords]
    columns = {
        "topic": "Topic",
        "expected": _number("Expected in 7 days", format="%.1f"),
        "reports": _number("Reports so far", format="localized"),
        "filed_as": st.column_config.TextColumn(
            "Most often filed as",
            help="Topics follow the text and can drift from their names. Rename any that has.",
        ),
        "share": _number("Filed so", format="percent", step=0.01),
        "keywords": "Keywords",
    }
    widgets.table(table, "topics", column_config=columns, height="content")


def word_views(
    history: TopicHistory, names: Sequence[str], day: int, ranking: Ranking
) -> dict[str, Callable[[], None]]:
    """Each view by its title, to be drawn only when it is open."""
    views: dict[str, Callable[[], None]] = {
        "Keyword change": partial(_keyword_change, history, names, day),
        "Rising words": partial(_rising_words, history, names, day),
        "Word map": partial(_word_map, history, names, day),
        "Quality": partial(_quality, history, names, day, ranking),
    }
    if not history.by_text:
        del views["Word map"]
    return views


def _keyword_change(history: TopicHistory, names: Sequence[str], day: int) -> None:
    changing = history.rising_words(day)["topic"].get(0, 0)
    name = st.selectbox("Topic", names, int(changing), key="changing", width=320)
    change = history.keyword_change(day, names.index(name))
    if change.empty:
        st.info("This topic has no words before this date.")
        return
    widgets.chart(keyword_change_figure(change, topic_colours(names)[name]))
    st.caption(
        "The topic's commonest words and those that changed most, from early ones at the top to "
        "late ones at the bottom. Periods with few reports are noisy; point at one to see how many."
    )
    widgets.downloads(change, "keyword-change")


def _rising_words(history: TopicHistory, names: Sequence[str], day: int) -> None:
    days = st.selectbox(
        "In the last", (28, RISING_DAYS, 365), 1, "{} days".format, key="rising", width=320
    )
    rising = history.rising_words(day, days)
    if day - days <= history.reports.first_day:
        st.info(f"There are no reports before those {days} days to compare them with.")
    elif rising.empty:
        st.info(f"No word has risen beyond noise in the last {days} days.")
    else:
        widgets.chart(rising_words_figure(rising.head(RISING_DRAWN), names))
        columns = {
            "word": "Word",
            "topic": "Mostly in",
            "recent": _number("Reports", format="localized"),
            "expected": _number("Expected from before", format="%.1f"),
            "ratio": _number("Times as common", format="%.1f"),
            "p": None,
        }
        named = rising.assign(topic=[names[topic] for topic in rising["topic"]])
        widgets.table(named, "rising-words", column_config=columns)
    st.caption(
        "A word is rising if it is at least twice as common as in the two years before, by more "
        "than chance explains among so many words. Seasons and new ways of writing count too."
    )


def _word_map(history: TopicHistory, names: Sequence[str], day: int) -> None:
    if word_map := history.word_map(day):
        widgets.chart(word_map_figure(word_map, names))
    st.caption(
        "Words of like meaning lie close together. Circles are each topic's most used centres, "
        "larger where more of its words go. Drag the slider to see them move, grow and appear, "
        "and double-click a topic in the legend to see it alone."
    )


def _quality(history: TopicHistory, names: Sequence[str], day: int, ranking: Ranking) -> None:
    quality = session.recall(("lda", day))
    if not quality and st.button("Compare with LDA", help="Fits gensim's LDA to the same words."):
        with st.spinner("Fitting LDA…", show_time=True), widgets.plain_errors():
            session.keep(("lda", day), topic_quality(history, day, lda=True))
            st.rerun()
    with widgets.plain_errors():
        quality = quality or session.remember(
            ("quality", day), partial(topic_quality, history, day)
        )
        widgets.table(quality.models, "topic-quality", column_config=_QUALITY_COLUMNS)
        st.caption(
            "Higher is better. UCI and NPMI: whether a topic's ten keywords occur together. "
            "Diversity: the share of keywords that are not repeats. Agreement: how well topics "
            f"match the file's categories, from 0 to 1. The latest {MAX_REPORTS:,} reports "
            "are scored. Two keywords that never meet pull UCI far down, so compare models on one "
            "dataset only. LDA's scores vary with its seed."
        )
        topics = quality.topics[quality.topics["ranking"] == ranking].drop(columns="ranking")
        topics["topic"] = [
            names[row.topic] if row.model == quality.own_model else f"{row.topic + 1}"
            for row in topics.itertuples()
        ]
        widgets.table(topics, "topic-coherence", column_config=_QUALITY_COLUMNS)
