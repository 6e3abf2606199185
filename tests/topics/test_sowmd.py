import copy
import io
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes import InputError, Settings, example_city
from crowdhawkes.topics.seeding import seed_topics, topics_from_state
from crowdhawkes.topics.sowmd import LONGEST_ROUND, Sowmd
from crowdhawkes.topics.tokens import tokenise
from tests.topics.made_up import SEEDS, reports_of

RULES = ["online", "paper"]


@pytest.fixture(scope="module")
def reports():
    return example_city().take(slice(1500))


def stored_and_read(model):
    file = io.BytesIO()
    np.savez(file, **model.state())
    file.seek(0)
    return topics_from_state(np.load(file, allow_pickle=False))


def twins(model):
    """How many centres have another of their topic almost on top of them."""
    count = 0
    for points, weights in zip(model.centres.points, model.centres.weights, strict=True):
        used = points[weights > 0]
        count += (((used[:, None] - used) ** 2).sum(axis=2) < 0.05**2).sum(axis=1).clip(max=2).sum()
        count -= len(used)
    return count


def test_the_paper_rule_is_equations_9_and_10_line_by_line(reports):
    model = seed_topics(reports, Settings(rule="paper"))
    vector = dict(zip(model.table.words, model.table.vectors, strict=True))
    topics = [[vector[word].astype(float) for word in words] for words in model.seed_words[:-1]]
    assert [len(centres) for centres in topics] == [10] * 10
    dt, expected, some = 0.01, [], reports.take(slice(250))
    for text in some.table["text"]:
        bag = [vector[word] for word in tokenise(text) if word in vector]
        distances = [
            sum(min(np.linalg.norm(v - w) for w in centres) for v in bag) / len(bag)  # Eq. 9
            for centres in topics
        ]
        expected.append(int(np.argmin(distances)))
        centres = topics[expected[-1]]
        for k, w in enumerate(centres):
            v = bag[np.argmin([np.linalg.norm(v - w) for v in bag])]
            centres[k] = (1 - dt) * w + dt * v  # Eq. 10
    assert model.learn(some).tolist() == expected
    np.testing.assert_allclose(model.centres.points, topics, atol=1e-5)


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=5)
@given(cuts=st.lists(st.integers(0, 1500), max_size=6))
def test_chunking_and_storing_change_neither_labels_nor_state(reports, rule, cuts):
    whole = seed_topics(reports, Settings(rule=rule))
    chunked, labels = copy.deepcopy(whole), []
    for first, end in pairwise([0, *sorted(cuts), 1500]):
        labels += chunked.learn(reports.take(slice(first, end))).tolist()
        chunked = stored_and_read(chunked)
    assert labels == whole.learn(reports).tolist()
    np.testing.assert_equal(chunked.state(), whole.state())


@pytest.mark.parametrize("rule", RULES)
def test_classifying_is_look_up_sum_argmin_and_teaches_nothing(reports, rule):
    model = seed_topics(reports, Settings(rule=rule, topics=6))
    model.learn(reports)
    before, table, index = model.state(), model.distances(), model.table.index
    texts = [*reports.table["text"][:300], "quantum philosophy"]
    sums = [sum(table[index[w]].astype(float) for w in tokenise(t) if w in index) for t in texts]
    assert model.classify(texts).tolist() == np.argmin(sums, axis=1).tolist()
    np.testing.assert_equal(model.state(), before)


@pytest.mark.parametrize("rule", RULES)
def test_a_report_that_fits_no_topic_or_has_no_known_word_is_other(rule):
    texts = ["Bike stolen", "noisy neighbours' music", "quantum philosophy", "", "Smith 42 the"]
    model = Sowmd.from_words(SEEDS, rule=rule)
    assert model.names == ("Bikes", "Noise", "Other")
    assert model.classify(texts).tolist() == [0, 1, 2, 2, 2]
    assert model.learn(reports_of(texts)).tolist() == [0, 1, 2, 2, 2]


def test_a_word_moves_only_its_nearest_centre_and_only_from_close_by():
    model = Sowmd.from_words(SEEDS)
    before = model.centres.points.copy()
    model.learn_words(0, {"bike": 10, "philosophy": 1, "Unknown": 5, "loud": -3})
    assert np.argwhere((model.centres.points != before).any(axis=2)).tolist() == [[0, 0]]
    bicycle, bike = model.table.vectors[[model.table.index[w] for w in ("bicycle", "bike")]]
    np.testing.assert_allclose(model.centres.points[0, 0], (3 * bicycle + bike) / 4, atol=1e-6)


def test_a_topic_takes_on_a_new_word_that_keeps_coming_up():
    model = Sowmd.from_words(SEEDS)
    assert model.classify(["fireworks"]) == [2]
    model.learn(reports_of(["loud party with fireworks"] * 30))
    assert model.classify(["fireworks"]) == [1]
    assert "fireworks" in model.nearest_words(5)[1]


def test_centres_collapse_under_the_paper_rule_and_not_the_default():
    city = example_city().take(slice(20_000))
    models = {rule: seed_topics(city, Settings(rule=rule)) for rule in RULES}
    for model in models.values():
        model.learn(city)
    assert twins(models["online"]) == 0
    assert twins(models["paper"]) > 20


def test_the_state_does_not_grow_with_the_number_of_reports():
    model, sizes = Sowmd.from_words(SEEDS), []
    for _ in range(3):
        model.learn(reports_of(["bike lock cut", "loud music"] * LONGEST_ROUND * 2))
        sizes.append(sum(array.nbytes for array in model.state().values()))
    assert len(set(sizes)) == 1


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ({}, "between 1 and 50"),
        ({str(topic): ["car"] for topic in range(51)}, "between 1 and 50"),
        ({"Cars": ["Toyota", "42"]}, '"Cars" has no seed word'),
        ({"other": ["car"]}, "kept for the rest"),
    ],
)
def test_unusable_seeds_are_refused_with_the_cause(seeds, cause):
    with pytest.raises(InputError, match=cause):
        Sowmd.from_words(seeds)
