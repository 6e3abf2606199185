import numpy as np

from crowdhawkes.live.agency import add_file
from crowdhawkes.live.source import LiveSource
from crowdhawkes.periods import to_date
from tests.live import town
from tests.live.town import MONDAY, message, records


def test_origins_are_apart_and_add_up_and_today_counts_at_once(store):
    add_file(store, records(MONDAY - np.arange(20, 3, -1)))
    before = store.revision()
    store.receive([message(store, 5, town.NOISE) for _ in range(3)])
    assert store.revision() != before

    agency, resident, both = (
        LiveSource(store, origins) for origins in (["agency"], ["resident"], ["agency", "resident"])
    )
    of_agency, of_residents = agency.forecast(MONDAY), resident.forecast(MONDAY)
    assert of_agency.top_cells(1)["cell"][0] == store.plan.map.grid.locate(*town.WEST)[0]
    assert of_residents.top_cells(1, [town.NOISE])["cell"][0] == 5
    assert np.allclose(both.forecast(MONDAY).expected, of_agency.expected + of_residents.expected)
    assert (agency.through(MONDAY), both.through(MONDAY)) == (to_date(MONDAY - 4), to_date(MONDAY))
    assert store.status().today_reports["resident"] == 3


def test_its_history_is_the_releases(store, noiseless):
    add_file(store, records([MONDAY] * 14))
    store.today.day += 9
    source = LiveSource(store)
    bikes = source.intensity(source.end_day)["Bikes"]
    assert bikes.to_list() == [2] * 7
    assert source.keywords(source.end_day)[town.NOISE][0] == "loud"


def test_one_report_does_not_make_a_hotspot(store):
    store.receive([message(store, 5)])
    for day in (MONDAY, MONDAY + 1):
        store.today.day = day
        assert LiveSource(store).forecast(day, 7).top_cells(1)["expected"][0] < 1
