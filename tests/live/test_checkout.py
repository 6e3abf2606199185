import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.live import checkout as module
from crowdhawkes.live.checkout import Checkout
from crowdhawkes.live.word_lists import UNLISTED
from crowdhawkes.topics.sowmd import Sowmd
from crowdhawkes.topics.tokens import tokenise
from tests.live import town


def words_of(text, checkout=None):
    checkout = checkout or town.draft().checkout
    return [checkout.listed[word][1] for word in checkout.read([text]).words]


def test_the_rounded_table_gives_the_topics_of_equation_nine():
    checkout, rng = town.draft().checkout, np.random.default_rng(0)
    texts = [" ".join(rng.choice(topic.words, 5)) for topic in checkout.topics[:-1] * 200]
    exact = Sowmd.from_words(town.SETTINGS.seed_words).classify(texts)
    assert np.mean(checkout.read(texts).topics == exact) > 0.95
    assert checkout.read(["", "12 zzqx", "Bicycle!"]).topics.tolist() == [3, 3, town.BIKES]


def test_a_capitalised_word_inside_a_sentence_is_taken_for_a_name():
    assert words_of("Bicycle taken from the rack") == words_of("BICYCLE TAKEN FROM THE RACK")
    assert "rack" in words_of("bicycle at the rack")
    assert words_of("bicycle at Lock Rack. Bike") == words_of("bicycle bike")


@given(st.lists(st.sampled_from(["bike", "lock", "loud", "car", "Bike", "rack.", "é"]) | st.text()))
def test_words_are_few_different_listed_and_from_the_text(pieces):
    checkout, text = town.draft().checkout, " ".join(pieces)
    words, topic = words_of(text), checkout.read([text]).topics[0]
    assert len(set(words)) == len(words) <= 3
    assert set(words) <= set(checkout.topics[topic].words) & set(tokenise(text))


def test_lists_hold_a_few_hundred_plain_words_and_none_that_brands_a_group():
    *lists, other = (topic.words for topic in town.draft().checkout.topics)
    assert other == ()
    for words in lists:
        assert len(words) == 400
        assert all(word.isalpha() and word.islower() for word in words)
        assert not set(words) & {*UNLISTED, "john", "maria", "chicago", "honda"}


def test_released_words_alone_move_a_topic():
    plan, text = town.draft().plan, "fireworks"
    moved = Checkout.issue(plan, town.MONDAY, [(town.NOISE, {"fireworks": 80})])
    assert town.draft().checkout.read([text]).topics[0] != town.NOISE
    assert moved.read([text]).topics[0] == town.NOISE
    assert Checkout.issue(plan, town.MONDAY).id == town.draft().checkout.id != moved.id


def test_rare_words_are_dropped_to_keep_it_small(monkeypatch):
    monkeypatch.setattr(module, "MAX_BYTES", 50_000)
    small = Checkout.issue(town.draft().plan, town.MONDAY)
    assert len(small.pack()) < 50_100 < len(town.draft().checkout.pack())
    assert words_of("bicycle lock", small) == words_of("bicycle lock")
