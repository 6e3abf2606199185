from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes import Settings, example_city
from crowdhawkes.figures.words import keyword_change_figure, rising_words_figure, word_map_figure
from crowdhawkes.periods import to_day
from crowdhawkes.topics.history import CHECKPOINTS, TopicHistory
from crowdhawkes.topics.quality import topic_quality
from crowdhawkes.topics.seeding import seed_topics
from tests.topics.made_up import SEEDS, reports_of


@pytest.fixture(scope="module")
def city():
    return TopicHistory(example_city(), Settings())


def test_the_new_theft_rises_after_it_starts_and_not_before(city):
    for day in (to_day("2025-05-01"), city.reports.end_day):
        assert {"catalytic", "converter"} <= set(city.rising_words(day)["word"][:5])
    assert "catalytic" not in set(city.rising_words(to_day("2025-01-01"))["word"])


def test_the_new_theft_shows_in_keyword_change_and_gains_a_centre(city):
    topic = city.rising_words()["topic"][0]
    shares = city.keyword_change(np.inf, topic).query("word == 'catalytic'")["share"]
    assert shares.iloc[0] == 0
    assert shares.iloc[-1] > 0.2
    centres = city.word_map().centres
    assert centres["time"].nunique() <= CHECKPOINTS
    assert centres.query("word == 'catalytic'")["time"].min().year == 2025


def test_checkpoints_leave_the_labels_as_the_model_alone_gives_them(city):
    assert (city.labels == seed_topics(city.reports, Settings()).learn(city.reports)).all()


def test_later_reports_change_no_earlier_view(city):
    day, table = to_day("2024-09-01"), city.reports.table
    changed = table.assign(text=table["text"].where(city.reports.days < day, "zebra stampede"))
    other = TopicHistory(replace(city.reports, table=changed), Settings())
    assert other.keywords() != city.keywords()
    assert other.keywords(day, ranking="distinctiveness") == city.keywords(
        day, 10, "distinctiveness"
    )
    for view in (
        lambda history: history.summary(day),
        lambda history: history.rising_words(day),
        lambda history: history.keyword_change(day, 2),
        lambda history: history.word_map(day).centres,
        lambda history: topic_quality(history, day).topics,
    ):
        pd.testing.assert_frame_equal(view(other), view(city))


def test_the_map_gives_each_word_its_own_place_near_its_like(city):
    words = city.word_map().words
    places = words[["x", "y"]].to_numpy()
    vectors = city.table.vectors[[city.table.index[word] for word in words["word"]]]
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    likest = np.argsort(vectors @ vectors.T)[:, -2]
    assert not words.duplicated(["x", "y"]).any()
    assert np.median(apart[np.arange(len(words)), likest]) < 0.4 * np.median(apart)


def test_by_category_keywords_still_come_from_the_text():
    reports = reports_of(["bike bike bike lock", "lock", "music", "party"], [*"aabb"])
    history = TopicHistory(reports, Settings(by="category"))
    assert history.keywords(count=1)[0] == ["lock"]
    assert history.keywords(days=1) == [[], ["party"], []]
    assert history.word_map() is None


def test_a_topic_that_fills_with_another_category_is_found_to_have_drifted():
    texts = ["driver arrested with drugs", "loud music"] * 500 + ["driver arrested"] * 600
    reports = reports_of(texts, ["Drugs", "Noise"] * 500 + ["Traffic"] * 600)
    history = TopicHistory(reports, Settings())
    assert history.drifted(history.summary(reports.days[1200])) == []
    assert history.drifted(history.summary()) == [0]
    assert history.summary().loc[0].tolist() == [1100, "Traffic", 6 / 11]


def test_without_text_there_are_no_keywords():
    history = TopicHistory(reports_of(category=[*"aab"]), Settings())
    assert (history.has_words, history.keywords()) == (False, [[], [], []])
    assert history.rising_words().empty


@settings(max_examples=15)
@given(
    texts=st.lists(st.sampled_from(["", "42", "bike", "loud music", "bike lock"]), min_size=1),
    choice=st.sampled_from([{}, {"rule": "paper"}, {"seed_words": {"A": ("bike",)}}]),
    per_day=st.sampled_from([1, 100]),
    days=st.integers(0, 5),
)
def test_every_view_and_figure_copes_with_a_handful_of_reports(texts, choice, per_day, days):
    history = TopicHistory(reports_of(texts, per_day=per_day), Settings(**choice))
    day = history.reports.first_day + days
    assert history.summary(day)["reports"].sum() == min(days * per_day, len(texts))
    assert len(history.keywords(day)) == len(history.names)
    rising_words_figure(history.rising_words(day, 1), history.names)
    assert word_map_figure(history.word_map(day), history.names).frames
    if len(change := history.keyword_change(day, history.labels[0])):
        assert change["share"].dropna().between(0, 1).all()
        keyword_change_figure(change, "#000000")


def test_a_topics_name_stays_text_in_figures():
    history = TopicHistory(
        reports_of(["bike"] * 200 + ["loud music"] * 20), Settings(seed_words=SEEDS)
    )
    names = ["Bikes", "<a href='x'>%{x}</a>", "Other"]
    for figure in (
        rising_words_figure(history.rising_words(days=20), names),
        word_map_figure(history.word_map(), names),
    ):
        assert "&lt;a href='x'&gt;%&#123;x}&lt;/a&gt;" in [trace.name for trace in figure.data]
