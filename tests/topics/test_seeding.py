import pytest

from crowdhawkes import InputError, Settings
from crowdhawkes.reports.table import Reports
from crowdhawkes.topics.seeding import (
    builtin_topics,
    parse_seed_words,
    seed_topics,
    topics_from_state,
)
from tests.topics.made_up import SEEDS, reports_of

TEXTS = ["bike stolen from rack", "bike lock cut", "loud music", "fence covered in graffiti"]
CATEGORIES = ["Theft", "Theft", "Noise", "Damage"]


def named(model, reports):
    return [model.names[label] for label in model.learn(reports)]


def test_text_is_seeded_from_the_first_thousand_reports_and_later_categories_are_ignored():
    reports = reports_of(TEXTS * 600, CATEGORIES * 250 + ["Later"] * 1400)
    model = seed_topics(reports, Settings())
    assert model.names == ("Theft", "Damage", "Noise", "Other")
    assert named(model, reports)[-4:] == CATEGORIES


def test_categories_left_over_seed_other():
    reports = reports_of(
        ["car stolen overnight"] * 4 + ["car crash, driver hurt"] * 2 + ["loud music"] * 2,
        ["Theft"] * 4 + ["Crash"] * 2 + ["Noise"] * 2,
    )
    model = seed_topics(reports, Settings(topics=1))
    assert model.classify(["car stolen", "car crash"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Someone rummaged through our unlocked car last night, took some coins", "Car break-ins"),
        ("Our camera caught a man walking off with a parcel from the front porch", "Theft"),
        ("A man pointed a pistol at me and demanded my wallet", "Robbery"),
        ("Got a call from a fake bank asking for gift cards", "Fraud and scams"),
        ("Used syringes all over the playground", "Drugs"),
        ("Does anyone have a good recipe for banana bread?", "Other"),
    ],
)
def test_text_without_categories_gets_the_built_in_topics(text, topic):
    reports = reports_of([text])
    model = seed_topics(reports, Settings())
    assert model.names == (*builtin_topics(), "Other")
    assert named(model, reports) == [topic]


def test_the_users_words_come_before_categories_and_need_no_reports():
    for reports in (None, reports_of(TEXTS, CATEGORIES)):
        assert seed_topics(reports, Settings(seed_words=SEEDS)).names == ("Bikes", "Noise", "Other")


def test_each_of_the_first_reports_can_seed_a_topic_named_after_it():
    reports = reports_of(["", "loud music", "loud music", *TEXTS[::3]])
    model = seed_topics(reports, Settings(seed_from="first_reports", topics=2))
    assert model.names == ("Loud, music", "Bike, stolen, rack", "Other")
    assert model.learn(reports).tolist() == [2, 0, 0, 1, 2]


def test_by_category_the_twenty_commonest_are_kept_and_the_rest_are_other():
    categories = [f"c{kind}" for kind in range(25) for _ in range(30 - kind)]
    reports = reports_of(category=[*categories, None, *["OTHER"] * 99])
    model = topics_from_state(seed_topics(reports, Settings()).state())
    assert model.names == (*(f"c{kind}" for kind in range(20)), "Other")
    assert named(model, reports).count("Other") == 10 + 9 + 8 + 7 + 6 + 1 + 99
    assert named(model, reports_of(category=["c3", "never seen"])) == ["c3", "Other"]


def test_regrouping_merges_categories_and_keeps_a_small_group():
    reports = reports_of(category=[*"aaabbbccccd"])
    groups = {"a": "Merged", "b": "Merged", "d": "Rare"}
    model = seed_topics(reports, Settings(topics=1, groups=groups))
    assert named(model, reports) == ["Merged"] * 6 + ["Other"] * 4 + ["Rare"]


def test_a_text_column_of_codes_gives_way_to_categories():
    reports = reports_of(["459PC", "", "10-52", "484"], CATEGORIES)
    assert named(seed_topics(reports, Settings()), reports) == CATEGORIES


def test_with_neither_text_nor_categories_there_is_one_topic():
    reports = Reports(reports_of(TEXTS).table.drop(columns="text"))
    assert named(seed_topics(reports, Settings()), reports) == ["All reports"] * 4


@pytest.mark.parametrize(
    ("reports", "choice", "cause"),
    [
        (reports_of(category=CATEGORIES), {"by": "text"}, "need a text column"),
        (reports_of(category=CATEGORIES), {"seed_words": SEEDS}, "need a text column"),
        (reports_of(TEXTS), {"by": "category"}, "need a category column"),
        (reports_of(TEXTS), {"seed_from": "categories"}, "no categories"),
        (reports_of(TEXTS), {"seed_from": "words"}, "needs some"),
        (reports_of(["", "42"]), {"seed_from": "first_reports"}, "no known words"),
    ],
)
def test_a_choice_that_the_file_cannot_meet_is_refused(reports, choice, cause):
    with pytest.raises(InputError, match=cause):
        seed_topics(reports, Settings(**choice))


def test_seed_words_are_read_from_one_line_or_several():
    assert parse_seed_words("Bikes: bicycle lock rack; Noise: loud, Music,party;") == SEEDS
    assert parse_seed_words("Bikes: bicycle\r\n\ndog bite") == {
        "Bikes": ("bicycle",),
        "Dog": ("dog", "bite"),
    }
    with pytest.raises(InputError, match="no seed words"):
        parse_seed_words("Bikes:")
