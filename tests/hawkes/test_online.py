from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from crowdhawkes.evaluation.trial import Trial
from crowdhawkes.hawkes.events import Events
from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.hawkes.online import OnlineHawkes
from crowdhawkes.hawkes.simulate import simulate_hawkes
from crowdhawkes.periods import Gap
from crowdhawkes.reports.read import read_reports
from crowdhawkes.settings import Settings
from crowdhawkes.space.grid import Grid
from tests.hawkes.towns import FIRST, TOWN, at, joined, scattered, square

DOMAIN = Domain(TOWN, 3, FIRST)
SERIES = Domain(Grid.time_only(), 1, FIRST)


def taught(events, days, domain=DOMAIN, gaps=()):
    model = OnlineHawkes(domain)
    model.learn(events, FIRST + days, gaps)
    return model


def ahead(model, days=1, shift=None):
    return model.predict(model.day, model.day + days, shift)


def series(days):
    return Events.in_cells(FIRST + np.sort(days), days * 0, days * 0, SERIES.grid)


def anywhere(n, days, side, seed=0):
    random = np.random.default_rng(seed)
    return at(random.uniform(0, days, n), *random.uniform(0, side, (2, n)), grid=square(side))


def test_counts_are_decayed_rightly_across_many_epochs():
    events = scattered(400, 3_000)
    state, inside = taught(events, 3_000).state(), events[events.cell >= 0]
    half_lives, counts = state["tally.half_lives"][:4], state["tally.counts"][-1, : TOWN.n_cells]
    expected = np.zeros((TOWN.n_cells, 4))
    np.add.at(
        expected, inside.cell, 0.5 ** ((FIRST + 3_000 - inside.time // 1)[:, None] / half_lives)
    )
    left = 0.5 ** ((FIRST + 3_000 - state["tally.epoch"]) / half_lives)
    found = (counts[:, :4] + counts[:, 4:]) * left
    # A second report in a cell on one day may count for less.
    assert_allclose(found, expected, rtol=0.03, atol=1e-9)


def test_it_learns_near_repeats_where_there_are_some():
    random, grid = np.random.default_rng(0), square(40)
    first = anywhere(1_500, 1_000, 40)
    x, y = random.normal([first.x, first.y], 1)
    echoes = at(first.time - FIRST + 1 + random.exponential(2, 1_500), x, y, grid=grid)

    def lift(events):
        domain, cell = Domain(grid, 1, FIRST), grid.numbers[20, 21]
        before = taught(events, 1_000, domain).explain(FIRST + 1_000, FIRST + 1_001, cell)
        after = taught(joined(events, at(999.5, 20.5, 20.5, grid=grid)), 1_000, domain)
        return (after.explain(FIRST + 1_000, FIRST + 1_001, cell) - before)[0, 2]

    assert lift(joined(first, echoes)) > 5 * lift(anywhere(3_000, 1_000, 40)) > 0


def test_one_busy_address_does_not_make_its_neighbours_hot():
    grid = square(40)
    events = joined(anywhere(3_000, 600, 40), at(np.arange(600), 20.5, 20.5, grid=grid))
    expected = grid.raster(ahead(taught(events, 600, Domain(grid, 1, FIRST)))[0])
    assert expected[20, 20] == pytest.approx(1, rel=0.2)
    assert expected[20, 21] < 2 * np.median(expected)


def test_a_bulk_entry_does_not_take_over_the_map_or_the_week():
    events = joined(scattered(2_000, 200), at(np.full(3_000, 100.0), 10.5, 2.5))
    model = taught(joined(events, scattered(4_000, 400, 1).between(FIRST + 200)), 400)
    days = [model.predict(day, day + 1)[0] for day in range(model.day, model.day + 7)]
    assert days[0][TOWN.numbers[2, 10]] < 0.02 * days[0].sum()
    assert np.ptp(np.sum(days, axis=1)) < 0.5 * np.sum(days) / 7


def test_a_hotspot_that_moves_is_followed_and_called_recent():
    moves = [at(np.arange(60) + 60 * i, 1.5 + i, 10.5) for i in range(9)]
    model = taught(joined(scattered(500, 495), *moves), 495)
    new, old = TOWN.numbers[10, 9], TOWN.numbers[10, 7]
    assert ahead(model)[0, new] > 5 * ahead(model)[0, old]
    assert model.explain(model.day, model.day + 1, new)[0].argmax() == 1


def test_a_topic_never_seen_is_expected_rarely_and_where_the_others_are():
    expected = ahead(taught(scattered(2_000, 200), 200))
    assert expected[2].sum() < 0.01
    assert expected[2].argmax() == TOWN.numbers[6, 6]


def test_an_unshared_topic_leaves_no_trace_in_the_others_but_learns_from_them():
    domain, events = replace(DOMAIN, unshared=(2,)), scattered(2_000, 200)
    found = at(np.arange(0, 200, 0.2), 9.2, 2.2, topic=2)
    alone, beside = taught(events, 200, domain), taught(joined(events, found), 200, domain)
    assert_allclose(ahead(beside, shift=2)[:2], ahead(alone, shift=2)[:2], rtol=1e-5)
    assert ahead(alone)[2].argmax() == TOWN.numbers[6, 6]
    assert ahead(beside)[2, TOWN.numbers[2, 9]] == pytest.approx(5, rel=0.1)


def test_night_and_day_have_their_own_hotspots_and_hours():
    days = np.arange(200)
    model = taught(joined(at(days + 7 / 24, 3.5, 9.5), at(days + 23 / 24, 9.5, 3.5)), 200)
    by_day, by_evening, by_night = (ahead(model, shift=shift)[0] for shift in range(3))
    assert (by_day.argmax(), by_night.argmax()) == (TOWN.numbers[9, 3], TOWN.numbers[3, 9])
    assert by_evening.sum() < 0.05 * by_day.sum()
    assert model.predict(model.day + 7 / 24, model.day + 8 / 24)[0].sum() > 0.8 * by_day.sum()


def test_weekends_are_learned():
    days = np.arange(700)
    model = taught(series(days.repeat(np.where(days % 7 < 5, 10, 20))), 700, SERIES)
    week = [model.predict(day, day + 1).item() for day in range(model.day, model.day + 7)]
    assert_allclose(week, [10] * 5 + [20] * 2, rtol=0.06)


def test_a_burst_raises_the_next_days_and_then_fades():
    times = np.append(simulate_hawkes(1, 0.6, 0.3, 2_000), np.linspace(1_998, 1_999.9, 25))
    model = taught(series(times), 2_000, SERIES)
    weeks = [model.predict(day, day + 7).item() / 7 for day in model.day + np.array([0, 7, 200])]
    assert weeks[0] > weeks[1] > weeks[2]
    assert weeks[2] == pytest.approx(2.5, rel=0.25)
    chronic, recent, nearby = model.explain(model.day, model.day + 1, 0)[0]
    assert recent > chronic > nearby == 0
    assert chronic + recent == pytest.approx(ahead(model).item(), rel=1e-5)


def test_a_few_posts_give_a_curve_that_rises_after_each_cluster():
    days = np.concatenate([np.arange(0, 150, 5.0), np.full(8, 60.0), np.full(8, 110.0)])
    curve = OnlineHawkes(SERIES).learn(series(days), FIRST + 150)[:, 0]
    assert curve[10:].sum() == pytest.approx((days >= 10).sum(), rel=0.2)
    assert min(curve[61] / curve[60], curve[111] / curve[110]) > 1.5


def test_monthly_reports_give_an_even_rate_through_the_month():
    months = np.arange("2024-01", "2026-01", dtype="M8[M]").astype("M8[D]").astype(int) - FIRST
    model = OnlineHawkes(replace(SERIES, resolution="month"))
    curve = model.learn(series(months.repeat(300)), FIRST + 731)
    assert_allclose(curve[31:], 300 / 30.4, rtol=0.1)
    assert ahead(model, 31).item() == pytest.approx(300, rel=0.05)


def test_strays_in_a_long_gap_before_the_data_do_not_dilute_the_rate():
    days = np.append(0, 9_000 + np.arange(0, 30, 0.1))
    model = taught(series(days), 9_030, SERIES, [Gap.from_days(FIRST, FIRST + 9_000)])
    assert ahead(model, 7).item() == pytest.approx(70, rel=0.05)


def test_a_backfill_from_before_observation_began_does_not_inflate_the_rate():
    model = taught(series(np.arange(-300, 10, 0.5)), 10, SERIES)
    assert ahead(model).item() == pytest.approx(2, rel=0.05)


def test_late_reports_give_nearly_the_forecast_that_prompt_ones_would():
    events = scattered(2_000, 200)
    late = (np.arange(len(events)) % 2 == 0) & (events.time > FIRST + 197)
    model = taught(events[~late], 200)
    model.learn(events[late], model.day)
    assert_allclose(ahead(model)[:2, 75], ahead(taught(events, 200))[:2, 75], rtol=0.05)


def test_st_louis_totals_are_within_five_per_cent(real_data):
    reports = read_reports(real_data / "cities" / "st_louis.parquet")
    trial = Trial.of(reports, Settings(by="category"), 180)
    expected = OnlineHawkes(trial.domain).learn(trial.events, reports.end_day)[-180:].sum(axis=0)
    happened = np.bincount(trial.events.between(reports.end_day - 180).topic)
    commonest = np.argsort(-happened)[:7]  # "Other" is one of them.
    assert_allclose(expected[commonest], happened[commonest], rtol=0.05)
