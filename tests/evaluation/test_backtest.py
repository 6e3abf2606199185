from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pytest

from crowdhawkes import Gap, InputError, Settings, backtest, example_city, read_reports
from crowdhawkes.evaluation.backtest import MODELS, iter_backtest, published_comparison
from crowdhawkes.evaluation.sentences import headline
from crowdhawkes.evaluation.trial import Trial, caught
from crowdhawkes.periods import to_day, to_times
from crowdhawkes.reports.table import Reports

START = int(to_day("2024-01-01"))


def town(days=120, count=2400, seed=0):
    """Reports at forty addresses, of which a few are busy."""
    rng = np.random.default_rng(seed)
    address = rng.zipf(1.3, count) % 40
    table = {
        "row": np.arange(count),
        "time": to_times(START + np.linspace(0, days, count, endpoint=False)),
        "lon": rng.uniform(10, 10.03, 40)[address],
        "lat": rng.uniform(50, 50.02, 40)[address],
        "category": pd.Categorical(rng.choice(["Theft", "Noise"], count, p=[0.7, 0.3])),
    }
    return Reports(pd.DataFrame(table))


def altered(reports, since, **columns):
    table = reports.table.copy()
    for name, value in columns.items():
        table[name] = table[name].astype(object).mask(reports.days >= since, value).infer_objects()
    return replace(reports, table=table.astype({"category": "category"}))


@pytest.fixture(scope="module")
def result():
    return backtest(town(), test_days=40)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("unchanged_days", [0, 33])
def test_changing_later_events_changes_no_earlier_forecast(model, unchanged_days):
    reports, since = town(), START + 80 + unchanged_days
    forecasts = []
    for version in (reports, altered(reports, since, lon=10.045, category="Arson")):
        trial = Trial.of(version, test_days=40)
        forecasts.append(list(trial.forecasts(MODELS[model](trial))))
    same = [np.array_equal(*pair) for pair in zip(*forecasts, strict=True)]
    assert all(same[: unchanged_days + 1])
    assert not same[-1]


def test_later_text_and_places_change_no_earlier_topic_or_box():
    reports = example_city().take(slice(1500))
    since = reports.end_day - 5
    changed = altered(reports, since, text="a loud party with music", lon=reports.table["lon"][0])
    days = [
        backtest(version, test_days=15, models=["online"]).daily for version in (reports, changed)
    ]
    earlier = days[0]["date"] < to_times(since)
    pd.testing.assert_frame_equal(days[0][earlier], days[1][earlier])
    assert not days[0].equals(days[1])


def test_reports_outside_the_training_area_are_misses():
    found = backtest(altered(town(), START + 110, lon=10.1), test_days=10)
    assert found.outside == 200
    assert found.overall[["reports", "hits", "box_pai"]].iloc[0].tolist() == [200, 0, 0]


def test_every_model_is_scored_on_the_same_reports_and_finds_the_busy_addresses(result):
    assert result.results["model"].tolist() == [*MODELS] * 2
    assert (result.results.groupby("topic")["reports"].nunique() == 1).all()
    assert (result.overall["reports"] == 800).all()
    assert (result.overall["pai"] > 20).all()
    assert result.results.eval("pai_low < pai < pai_high").all()


def test_every_view_agrees_with_the_overall_scores(result):
    overall = result.overall.set_index("model")
    curves = result.hit_curves()
    assert curves.loc[result.trial.area].to_dict() == pytest.approx(overall["hit_rate"].to_dict())
    assert (curves.diff().dropna() >= 0).all(axis=None)
    lead = overall.loc["online", "pai"] - overall.loc["paper", "pai"]
    assert result.compare("paper", pooled=True)["difference"].item() == pytest.approx(lead)
    gains = result.gains("paper", pooled=True).iloc[0]
    together = overall.loc["online", "box_pai"] / overall.loc["paper", "pai"]
    assert gains["model"] * gains["placement"] == pytest.approx(together)
    last = result.daily.query("model == 'kde'").tail(28 * 3)
    recent = last["hits"].sum() / last["reports"].sum() / result.trial.area
    assert result.rolling_pai()["kde"].iloc[-1] == pytest.approx(recent)


@pytest.mark.parametrize(("boxes", "column"), [(False, "hits"), (True, "box_hits")])
def test_the_flags_on_the_map_are_those_that_were_scored(result, boxes, column):
    trial = result.trial
    theft = trial.events[trial.events.topic == 0]
    flags = zip(trial.flags(MODELS["online"](trial), 0, boxes), trial.steps, strict=True)
    hits = [caught(flagged, theft.between(*step)).sum() for flagged, step in flags]
    assert hits == result.daily.query("model == 'online' and topic == 'Theft'")[column].tolist()


def test_stopping_early_gives_the_days_so_far(result):
    *_, tenth = islice(iter_backtest(town(), test_days=40), 10)
    assert tenth.done == 0.25
    first_days = result.daily[result.daily["date"].dt.date <= tenth.last]
    pd.testing.assert_frame_equal(tenth.daily, first_days.reset_index(drop=True))


def test_days_in_gaps_are_not_scored_and_a_ragged_end_is_not_part_of_the_test():
    reports = replace(town(), unobserved=(Gap.from_days(START + 110, START + 120),))
    settings = Settings(gaps=(Gap.from_days(START + 100.5, START + 105),))
    steps = Trial.of(reports, settings, test_days=20).steps[:, 0] - START
    assert steps.tolist() == [*range(90, 100), *range(105, 110)]


@pytest.mark.parametrize(("days", "tested"), [(2, 1), (121, 60), (500, 180)])
def test_a_short_file_is_tested_on_its_later_half(days, tested):
    assert len(Trial.of(town(days)).steps) == tested


@pytest.mark.parametrize(("days", "count"), [(2, 2), (30, 20), (400, 20)])
def test_a_handful_of_reports_gives_no_verdict(days, count):
    assert "no clear difference** between" in headline(backtest(town(days, count)), "counts", "**")


def test_without_places_models_are_compared_by_log_likelihood():
    reports = town(210, 8000)
    weekly = reports.take((reports.days % 7 < 2) | (reports.table["row"] % 4 == 0).to_numpy())
    found = backtest(weekly, Settings(time_only=True), test_days=70)
    assert found.results["pai"].isna().all()
    assert found.compare("counts").iloc[0][["measure", "verdict"]].tolist() == [
        "log_likelihood",
        "better",
    ]
    assert "better than past counts at forecasting each day's" in headline(found, "counts")


def test_monthly_reports_are_tested_by_the_month():
    table = town(731).table
    months = table["time"].to_numpy().astype("datetime64[M]").astype("datetime64[s]")
    found = backtest(Reports(table.assign(time=months), "month"))
    assert (str(found.first), str(found.last), len(found.steps)) == ("2025-07-01", "2025-12-31", 6)
    strong = found.overall[found.overall["model"] != "paper"]
    np.testing.assert_allclose(strong["expected"], strong["reports"], rtol=0.1)


def test_the_papers_comparison_scores_topics_against_categories():
    reports = example_city().take(slice(1500))
    *_, (by_text, by_category) = published_comparison(reports, Settings(), test_days=10)
    assert (by_text.models, by_category.models) == (["paper"], ["offline"])
    assert by_text.overall["reports"].item() == by_category.overall["reports"].item()
    assert by_text.results["reports"].tolist() != by_category.results["reports"].tolist()
    with pytest.raises(InputError, match="text, categories and places"):
        published_comparison(town(), Settings())


@pytest.mark.parametrize(
    ("days", "options", "message"),
    [
        (1, {}, "covers more time"),
        (120, {"test_days": 180}, "Test on 60 days or fewer"),
        (120, {"test_days": 0}, "from 1 to"),
        (120, {"coverage": 1}, "For 1%, use 0.01"),
        (120, {"coverage": np.nan}, "For 1%, use 0.01"),
        (120, {"models": ["magic"]}, "Choose among"),
    ],
)
def test_impossible_backtests_are_refused(days, options, message):
    with pytest.raises(InputError, match=message):
        backtest(town(days), **options)


def test_on_real_records_the_online_rule_is_likeliest(real_data):
    reports = read_reports(real_data / "cities" / "west_los_angeles.parquet")
    found = backtest(reports, test_days=160, boxes=())
    verdicts = [found.compare(m, "log_likelihood", True)["verdict"].item() for m in found.models]
    assert verdicts == ["no clear difference", *["better"] * 4]
