from functools import partial

import streamlit as st

from crowdhawkes.figures.intensity import intensity_panels
from crowdhawkes.figures.style import topic_colours
from crowdhawkes.periods import to_date
from crowdhawkes.phrases import listed, long_date, reports_amount
from crowdhawkes.replay import Replay
from crowdhawkes.settings import OTHER
from crowdhawkes.uncertainty import likely_range
from crowdhawkes.web import session, topic_settings, topic_views, widgets
from crowdhawkes.web.markdown import escape

widgets.heading("Topics", "What people report, how often, and in which words.")
source = session.source()
history = source.topics if isinstance(source, Replay) else None
has_words = history is not None and history.has_words
names = source.names

slots = st.columns([1, 1, 2], vertical_alignment="bottom")
with slots[0]:
    day = widgets.date_cursor(source)
ranking = topic_views.ranking_choice(slots[1]) if has_words else "frequency"

expected = source.forecast(day, 7).expected.sum(axis=1)
busiest = max(range(len(names)), key=lambda topic: (names[topic] != OTHER, expected[topic]))
spread = likely_range(expected[busiest], source.dispersion(day, 7, [busiest]))
sentence = (
    f"{f'The busiest topic is **{escape(names[busiest])}**, with about' if names[1:] else 'About'} "
    f"**{reports_amount(expected[busiest])}** expected in the 7 days from "
    f"{long_date(to_date(day))} (90% range {spread})."
)
if history and has_words and len(rising := history.rising_words(day)):
    sentence += f" Words on the rise: {listed([f'**{escape(w)}**' for w in rising['word'][:3]])}."
widgets.answer(sentence)
widgets.outage_caution(source, day)


def over_time() -> None:
    intensity, counts = source.intensity(day), source.counts(day)
    keywords = history.keywords(day, ranking=ranking) if history else source.keywords(day)
    if intensity.empty:
        st.info("There is no past to draw yet.")
        return
    past = history.summary(day) if history else None
    if history:
        topic_views.drift_note(history, names, past)
    shown = [name for name in names if counts is None or counts[name].any()] or names
    by_name = dict(zip(names, keywords, strict=True))
    widgets.chart(
        intensity_panels(
            intensity[shown], topic_colours(names), by_name,
            None if counts is None else counts[shown], source.gaps,
        )
    )  # fmt: skip
    st.caption(
        (
            "Topics here are the file's categories. "
            if history and not history.by_text and has_words
            else ""
        )
        + "Lines are each topic's Hawkes intensity: the reports that the model expected each day."
        + ("" if counts is None else " Grey bars are what was reported.")
    )
    topic_views.topic_table(names, expected, keywords, past)


views = {"Over time": over_time}
if history and has_words:
    views |= topic_views.word_views(history, names, day, ranking)
if history:
    views["Edit topics"] = partial(topic_settings.show, history)
for tab, view in zip(
    st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True
):
    if tab.open:
        with tab:
            view()
if not has_words:
    st.caption(
        "Rising words and the word map need past narratives, "
        + ("and these reports have none." if history else "which the live model does not keep.")
    )
