from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.paper import PaperHawkes
from crowdhawkes.live.algorithm1 import OpenState, eavesdrop
from crowdhawkes.topics.sowmd import Sowmd
from tests.live import town


def test_two_checkouts_give_away_the_cell_the_time_and_the_words():
    domain = Domain(town.draft().plan.map.grid, 4, town.MONDAY)
    start = OpenState(PaperHawkes(domain), Sowmd.from_words(town.SETTINGS.seed_words, rule="paper"))
    before = start.after(town.MONDAY + 0.25, 3, "loud music all night")
    time = town.MONDAY + (14 * 3600 + 7 * 60 + 31) / 86_400

    heard = eavesdrop(before, before.after(time, 41, "the padlock on my bicycle at the shelf"))

    assert abs(heard.time - time) < 0.001 / 86_400
    assert (heard.cell, heard.topic) == (41, town.BIKES)
    assert {"bicycle", "padlock"} <= set(heard.words) <= {"bicycle", "padlock", "shelf"}
