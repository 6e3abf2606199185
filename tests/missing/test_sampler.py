import io

import numpy as np
import pandas as pd
import pytest
import shapely
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.missing import surface
from crowdhawkes.missing.priors import Gamma, Priors, prior_for
from crowdhawkes.missing.sampler import iter_sample, sample
from crowdhawkes.missing.series import Series
from crowdhawkes.missing.simulate import simulate_branching
from crowdhawkes.missing.validation import REGION

GAPS = [(0, 15), (100, 160), (380, 400)]


@pytest.fixture(scope="module")
def events():
    return simulate_branching(1, 0.5, 2, 400, mark_shares=[0.7, 0.3], region=REGION, spread=0.1)


def known(events, gaps=GAPS):
    return events[np.searchsorted(np.ravel(gaps), events["time"], "right") % 2 == 0]


def series_of(events, hours=1, metres=1, region=REGION):
    events, gaps = known(events), np.multiply(GAPS, hours)
    region = shapely.transform(region, lambda points: points * metres)
    places = events[["x", "y"]] * metres
    time, marks = events["time"] * hours, events["mark"]
    return Series(time, (0, 400 * hours), gaps, marks=marks, places=places, region=region)


@pytest.fixture(scope="module")
def posterior(events):
    return sample(series_of(events), "constant")


def assert_recovers(posterior, sds=3, **truth):
    table = posterior.parameters.loc[list(truth)]
    assert np.all(np.abs(table["mean"] - list(truth.values())) < sds * table["sd"]), table


def test_the_truth_is_recovered_with_gaps_at_the_start_the_middle_and_the_end(events, posterior):
    missing = len(events) - len(known(events))
    assert_recovers(
        posterior, background_rate=1, branching_ratio=0.5, decay=2, spread=0.1, missing=missing
    )
    assert posterior.verdict.startswith("Converged")
    assert posterior.at_limit == []
    assert posterior.marks["q05"][0] < 0.7 < posterior.marks["q95"][0]


def test_triggered_events_are_told_from_background_ones(events, posterior):
    is_background = known(events)["parent"].to_numpy() < 0
    chance = posterior.background_probability
    assert chance[is_background].mean() > 0.75
    assert chance[~is_background].mean() < 0.3
    links = posterior.branching.query("parent >= 0")
    assert np.all(posterior.branching["time"][links["parent"]].to_numpy() < links["time"])


def test_ignoring_the_gaps_understates_the_background(posterior, run_chain):
    naive = run_chain(posterior.series.ignoring_gaps(), 100)
    ratio = naive.draws["background_rate"].mean() / posterior.draws["background_rate"].mean()
    assert ratio < 0.8  # A quarter of the period is missing.


def test_ignoring_the_gaps_changes_no_default_prior(posterior):
    priors = (
        prior_for(series, Priors(), varying=True)
        for series in (posterior.series, posterior.series.ignoring_gaps())
    )
    np.testing.assert_equal(*map(tuple, priors))


def test_the_cumulative_band_opens_across_its_gap_to_that_gaps_posterior(posterior):
    curve, gap = posterior.cumulative(1), posterior.gaps.loc[1]
    missing = curve[["mean", "q05", "q95"]].sub(curve["known"], axis=0)
    assert not missing[curve["time"] <= 100].any(axis=None)
    np.testing.assert_allclose(missing.iloc[-1], gap[["mean", "q05", "q95"]])


def test_saved_draws_open_in_arviz(posterior):
    import arviz_stats

    tree = xr.open_datatree(io.BytesIO(posterior.to_netcdf()), engine="h5netcdf")
    assert tree["posterior"]["mark_share"].dims == ("chain", "draw", "mark")
    r_hat = float(arviz_stats.rhat(tree, var_names=["decay"])["decay"])
    assert r_hat == pytest.approx(posterior.parameters["r_hat"]["decay"])


@pytest.mark.parametrize("background", ["constant", "varying"])
def test_the_units_of_time_and_length_change_nothing(events, run_chain, background):
    days = run_chain(series_of(events), 20, background).parameters["mean"]
    seconds = run_chain(series_of(events, 65_536, 1024), 20, background).parameters["mean"]
    seconds[["background_rate", "decay"]] *= 65_536
    seconds["spread"] /= 1024
    np.testing.assert_allclose(seconds, days, 1e-3)


def test_imputed_events_lie_inside_the_gaps_and_the_polygon(posterior):
    samples = posterior.samples
    assert len(samples) > 10_000
    assert known(samples).empty
    assert shapely.contains_xy(REGION, samples["x"], samples["y"]).all()


def test_no_generation_of_offspring_is_dropped(run_chain):
    priors = Priors(Gamma(1e6, 1e6), Gamma(8e5, 1e6), Gamma(2e6, 1e6))
    posterior = run_chain(Series([0.01], (0, 420), [(20, 420)]), priors=priors)
    # μ / (1 − α) a unit of time, less what is lost while the process builds up from nothing.
    assert posterior.gaps["mean"][0] == pytest.approx(5 * (400 - 0.8 / 0.2 / 2), rel=0.02)


def test_the_polygons_orientation_does_not_matter(events, run_chain):
    one, other = (run_chain(series_of(events, region=r), 20) for r in (REGION, REGION.reverse()))
    np.testing.assert_allclose(one.draws["spread"], other.draws["spread"], 1e-6)


def test_a_seed_reproduces_a_run_and_another_does_not(events):
    first, again, other = (sample(series_of(events), seed=s, effort=0.001) for s in (1, 1, 2))
    pd.testing.assert_frame_equal(first.samples, again.samples)
    assert not np.array_equal(first.draws["decay"], other.draws["decay"])


def test_a_run_that_is_cut_short_says_that_it_has_not_converged(events):
    *earlier, last = iter_sample(series_of(events), effort=0.001)
    shares = [progress.share for progress in (*earlier, last)]
    assert shares == sorted(shares)
    assert [progress.result for progress in earlier] == [None] * len(earlier)
    assert last.result.verdict.startswith("Not converged")


@pytest.mark.parametrize(
    ("duration", "means", "sds"),
    [
        (500, [0.4989, 0.5140, 2.1285], [0.0469, 0.0463, 0.295]),
        (3000, [0.4896, 0.5203, 2.0522], [0.0196, 0.0196, 0.1311]),
    ],
)
def test_posteriors_match_quadrature(real_data, run_chain, duration, means, sds):
    times = pd.read_csv(real_data / "sampler" / f"temporal_{duration}.csv")["t"]
    vague = Gamma(0.1, 0.1)
    table = run_chain(Series(times, (0, duration)), 3000, priors=Priors(*[vague] * 3)).parameters
    assert np.all(np.abs(table["mean"] - means) < 0.08 * np.array(sds))
    np.testing.assert_allclose(table["sd"], sds, 0.06)


def test_recovered_events_are_not_imputed_again(events, run_chain):
    inside = events["time"].between(100, 300)
    kept = events[~inside | (np.random.default_rng(0).random(len(events)) < 0.3)]
    series = Series(kept["time"], (0, 400), [(100, 300)], places=kept[["x", "y"]], region=REGION)
    posterior = run_chain(series)
    assert posterior.gaps["recovered"][0] == kept["time"].between(100, 300).sum()
    assert_recovers(posterior, missing=len(events) - len(kept), branching_ratio=0.5, decay=2)


def test_rounded_times_and_snapped_places_do_not_shrink_the_kernel(events, run_chain):
    places = (events[["x", "y"]] // 0.15 + 0.5) * 0.15
    coarse = {"time_resolution": 1, "place_resolution": 0.15, "region": REGION.buffer(0.01)}
    posterior = run_chain(Series(np.floor(events["time"]), (0, 400), places=places, **coarse))
    exact = run_chain(Series(events["time"], (0, 400), places=events[["x", "y"]], region=REGION))
    assert_recovers(posterior, sds=1.5, **exact.parameters["mean"])


def test_duplicate_rows_are_one_event_and_missing_events_repeat_too(events, posterior, run_chain):
    doubled = run_chain(series_of(pd.concat([events, events[::2]])), 200)
    assert_recovers(doubled, branching_ratio=0.5, decay=2, spread=0.1)
    assert doubled.missing.mean() / posterior.missing.mean() == pytest.approx(1.5, abs=0.08)


def test_a_varying_background_follows_the_season_and_does_not_call_it_triggering(run_chain):
    days, rng = np.arange(730), np.random.default_rng(0)
    rates = 4 * np.exp(0.7 * np.sin(2 * np.pi * days / 365.25)) * np.where(days % 7 < 2, 1.5, 0.8)
    time = np.repeat(days, rng.poisson(rates)) + 0.0
    time += rng.random(len(time))
    series = Series(time[(time < 430) | (time >= 490)], (0, 730), [(430, 490)], day=1)
    varying, constant = run_chain(series, 200, "varying"), run_chain(series, 100)
    assert varying.missing.mean() == pytest.approx(rates[430:490].sum(), rel=0.1)
    assert varying.draws["branching_ratio"].mean() < 0.2
    assert constant.draws["branching_ratio"].mean() > 0.6


@pytest.fixture(scope="module")
def with_a_hotspot(events):
    rng = np.random.default_rng(0)
    busy = {"time": rng.uniform(0, 400, 300), "x": rng.normal(1.5, 0.03, 300), "y": 0.5, "mark": 0}
    return series_of(pd.concat([events, pd.DataFrame(busy)]))


def test_missing_events_fall_where_the_background_is_busy(with_a_hotspot, run_chain):
    samples = run_chain(with_a_hotspot, 100, "varying").samples
    assert (np.hypot(samples["x"] - 1.5, samples["y"] - 0.5) < 0.25).mean() > 0.25


def test_dragging_the_surface_leaves_the_posterior_as_it_is(with_a_hotspot, run_chain, monkeypatch):
    dragged = run_chain(with_a_hotspot, 700, "varying").parameters
    monkeypatch.setattr(surface.Surface, "adapt", lambda *_: None)
    plain = run_chain(with_a_hotspot, 700, "varying").parameters
    error = np.sqrt(sum(table["sd"] ** 2 / table["ess"] for table in (dragged, plain)))
    assert np.all(np.abs(dragged["mean"] - plain["mean"]) < 4 * error)


@given(
    st.lists(st.tuples(*[st.integers(0, 40) | st.floats(0, 40)] * 3), min_size=1, max_size=30),
    st.sampled_from([[], [(0, 10)], [(5, 6), (6, 39)], [(30, 40)]]),
    st.sampled_from(["constant", "varying"]),
    st.sampled_from([None, shapely.box(0, 0, 40, 40)]),
    st.sampled_from([None, 1, 100]),
)
def test_any_small_series_gives_finite_draws(run_chain, rows, gaps, background, region, day):
    rows = np.array([(20 if gaps == [(0, 10)] else 1, 3, 3), *rows])
    places = rows[:, 1:] if region else None
    series = Series(rows[:, 0], (0, 40), gaps, places=places, region=region, day=day)
    posterior = run_chain(series, 10, background)
    assert all(np.isfinite(draws).all() for draws in posterior.traces.values())
    assert known(posterior.samples, gaps).empty


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"time": []}, "Nothing was recorded"),
        ({"time": [1, np.nan]}, "finite"),
        ({"time": ["a"]}, "finite"),
        ({"time": [11]}, "in the period"),
        ({"period": (10, 0)}, "end after"),
        ({"gaps": [(5, 4)]}, "end after"),
        ({"gaps": [(4, 6), (5, 7)]}, "overlap"),
        ({"gaps": [(0, 10)]}, "Nothing was recorded"),
        ({"period": (0, 1e9), "gaps": [(10, 1e9)]}, "limit"),
        ({"marks": ["a"]}, "one mark for each"),
        ({"places": [[0, 0]]}, "x and y"),
        ({"places": [[0, 0], [1, 1], [9, 9]], "region": REGION}, "outside the region"),
        ({"time_resolution": -1}, "0 or more"),
        ({"day": 1e-9}, "at most"),
    ],
)
def test_a_series_that_cannot_be_used_is_refused_plainly(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        Series(**{"time": [1, 2, 3], "period": (0, 10), **arguments})
