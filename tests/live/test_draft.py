from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.example.city import example_city, example_settings
from crowdhawkes.live.agency import Added, add_file
from crowdhawkes.live.database import transaction
from crowdhawkes.live.draft import Draft
from crowdhawkes.live.wording import what_changed
from crowdhawkes.periods import Gap, to_date, to_day
from crowdhawkes.settings import Settings
from tests.live import town
from tests.live.town import MONDAY, SETTINGS, Clock, records


@pytest.fixture(scope="module")
def example():
    return Draft.of(example_settings(), example_city(), clock=Clock(int(to_day("2026-01-01"))))


def test_the_example_citys_new_theft_reaches_the_public_keywords(example):
    topic = example.plan.topics.index("Theft from Vehicle")
    assert not {"catalytic", "converter"} & set(example.plan.seed_words[topic])
    assert {"catalytic", "converter"} <= set(example.releases.keywords(topic).words)
    assert "catalytic" in example.public_words()["released words"].iloc[topic]


def test_its_outage_is_not_drawn_as_a_fall(example):
    thin = example.releases.weeks[~example.releases.complete]
    assert [str(to_date(week)) for week in thin] == ["2025-02-10", "2025-02-17", "2025-02-24"]


def test_its_checkout_is_small_and_finds_the_right_topics(example):
    named = np.array(example.plan.topics)[example.topics]
    assert np.mean(named == example.reports.table["category"]) > 0.9
    assert len(example.checkout.pack()) < 450_000


def test_what_is_created_is_what_was_previewed_and_holds_no_report(tmp_path):
    text = "Zebediah Quillfeather lost a bicycle"
    file = records(MONDAY - 30 + np.arange(30) + 0.4321, (-40.0051234, 38.0054321), text)
    draft = Draft.of(SETTINGS, file, clock=Clock())
    store = draft.create(tmp_path)
    assert np.array_equal(store.releases().counts, draft.releases.counts)
    assert "West End" in draft.preview()[1] and "4 past weeks" in draft.preview()[-2]
    words = draft.public_words()
    assert list(words.index) == list(store.plan.topics)
    assert words["seed words"].iloc[0] == ", ".join(store.plan.seed_words[0]) != ""
    assert add_file(store, file) == Added(repeated=30)
    with transaction(store.file) as database:
        keys = database.execute("SELECT kind, owner, day FROM arrays").fetchall()
        arrays = [array for key in keys for array in database.get(*key).values()]
    held = store.file.read_bytes() + store.plan.model_dump_json().encode()
    held += b"".join(array.tobytes() for array in arrays)
    for trace in (
        b"ebediah",
        b"40.00512",
        np.float64(38.0054321).tobytes(),
        file.days[:1].tobytes(),
    ):
        assert trace not in held
    with pytest.raises(InputError, match="already a live model"):
        draft.create(tmp_path)


def test_weeks_that_the_dataset_covers_in_part_or_not_at_all_stay_blank(tmp_path, noiseless):
    gap = Gap.from_days(MONDAY - 49, MONDAY - 45)
    file = records(MONDAY + np.arange(-60, -25))
    store = Draft.of(SETTINGS.change(gaps=[gap]), file, clock=Clock()).create(tmp_path)
    store.today.day += 7
    assert (store.releases().weeks - MONDAY).tolist() == [-56, -42, -35, 0]
    assert store.releases().counts.sum(axis=(1, 2)).tolist() == [7, 7, 7, 0]


def test_a_delay_lets_late_records_count_in_their_own_week(tmp_path, noiseless):
    store = Draft.of(SETTINGS, delay=5, clock=Clock()).create(tmp_path)
    store.today.day += 11
    add_file(store, records([MONDAY + 2, MONDAY + 8]))
    assert len(store.releases().weeks) == 0
    store.today.day += 1
    assert store.releases().counts.sum() == 1


def test_the_preview_names_what_lies_outside_epsilon():
    assert town.draft().caution() is None
    file = records([MONDAY - 2] * 2, [town.WEST, town.EAST])
    file = replace(file, table=file.table.assign(category=pd.Categorical(["Cycles"] * 2)))
    caution = Draft.of(Settings(), file, clock=Clock()).caution()
    assert "the study area; the topics" in caution


def test_a_study_area_from_a_dataset_does_not_point_at_its_one_report():
    maps = [
        Draft.of(
            SETTINGS.change(areas=()), records([MONDAY], (lon, 38.005)), clock=Clock()
        ).plan.map
        for lon in (-40.0050, -40.0070)
    ]
    assert maps[0].grid.locate(-40.0050, 38.005) != maps[0].grid.locate(-40.0070, 38.005)
    assert maps[0].model_dump() == maps[1].model_dump()


def test_by_category_records_keep_their_category_and_residents_get_its_words(noiseless):
    file = records([MONDAY - 7] * 3 + [MONDAY - 1])
    table = file.table.drop(columns="text").assign(
        category=pd.Categorical(["X7"] * 3 + ["Burglary"])
    )
    draft = Draft.of(Settings(areas=SETTINGS.areas), replace(file, table=table), clock=Clock())
    assert draft.plan.topics == ("X7", "Burglary", "Other")
    assert draft.releases.counts.sum(axis=(0, 1)).tolist() == [3, 1, 0]
    assert draft.checkout.read(["a burglar came"]).topics.tolist() == [1]


def test_a_time_only_neighbourhood_of_115_posts_gets_curves_and_seed_words():
    posts = example_city().take(np.arange(len(example_city())) % 55 == 0).take(slice(115))
    settings = Settings(time_only=True, seed_from="first_reports")
    releases = Draft.of(settings, posts, clock=Clock(posts.end_day)).releases
    assert releases.plan.map.area_names == ["Whole area"]
    assert releases.can_compare and releases.table(None)["high"].max() < 10
    assert sum(releases.keywords(topic).are_seeds for topic in range(10)) >= 5
    assert what_changed(releases, None).startswith(("Nothing is rising", "Reports of"))


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        (Settings(), {}, "needs a boundary"),
        (SETTINGS, {"name": " "}, "needs a name"),
        (SETTINGS, {"cap": 0}, "cap at least 1"),
        (SETTINGS.change(timezone="Mars/Olympus"), {}, "not a time zone"),
        (SETTINGS, {"reports": records([MONDAY], (0.5, 0.5))}, "No report is both inside"),
    ],
)
def test_what_cannot_be_drafted_is_explained(settings, options, cause):
    with pytest.raises(InputError, match=cause):
        Draft.of(settings, **options)
