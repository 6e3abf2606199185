import pickle
from dataclasses import replace

import numpy as np
import pytest

import crowdhawkes
from crowdhawkes import InputError, Model, Settings, example_city, example_settings, forecast
from crowdhawkes.periods import to_day


@pytest.fixture(scope="module")
def spring():
    return example_city().between(end=to_day("2024-05-01"))


def test_every_public_name_exists():
    assert all(callable(getattr(crowdhawkes, name)) for name in crowdhawkes.__all__)


def test_batches_that_split_a_day_give_the_same_forecast(spring):
    model = Model(spring)
    for start in range(0, len(spring), 777):
        model.learn(spring.take(slice(start, start + 777)))
        model.forecast()
    np.testing.assert_allclose(
        model.forecast().expected, Model.fit(spring).forecast().expected, 1e-5
    )


def test_the_model_keeps_no_history(spring):
    model = Model.fit(spring)
    size = len(pickle.dumps(model))
    model.learn(example_city().between(start=spring.end_day))
    assert len(pickle.dumps(model)) == pytest.approx(size, rel=0.01)


def test_a_forecast_uses_nothing_from_its_start_on(spring):
    whole = forecast(example_city(), start="2024-05-01", days=7)
    assert whole.table().equals(forecast(spring, days=7).table())


def test_days_after_the_data_are_unknown_and_not_calm(spring):
    soon, later = (forecast(spring, start=day, days=7) for day in ("2024-05-01", "2024-08-07"))
    assert later.expected.sum() == pytest.approx(soon.expected.sum(), rel=0.25)


def test_a_confirmed_outage_does_not_lower_the_forecast():
    outage = [{"start": "2025-02-10", "end": "2025-03-03"}]
    unaware, aware = (
        forecast(example_city(), Settings().change(gaps=gaps), "2025-03-03", 7).expected.sum()
        for gaps in ([], outage)
    )
    happened = len(example_city().between(to_day("2025-03-03"), to_day("2025-03-10")))
    assert aware == pytest.approx(happened, rel=0.2)
    assert unaware < 0.6 * aware


def test_reports_without_places_get_one_cell_without_bounds(spring):
    table = forecast(replace(spring, table=spring.table.drop(columns=["lon", "lat"]))).table()
    assert table["topic"].is_unique
    assert table["west"].isna().all()
    assert table["expected"].sum() == pytest.approx(len(spring) / 121, rel=0.3)


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        (example_settings(), {"start": "2020-01-01"}, "nothing to learn from"),
        (example_settings(), {"start": "2090-01-01"}, "end within"),
        (example_settings(), {"start": "next week"}, "not a date"),
        (example_settings(), {"days": 0}, "cover some time"),
        (Settings(boundary="POLYGON ((0 0, 0.1 0, 0.1 0.1, 0 0))"), {}, "inside the boundary"),
        (Settings(boundary="nonsense"), {}, "not a polygon"),
    ],
)
def test_an_impossible_forecast_is_refused_with_the_cause(spring, settings, options, cause):
    with pytest.raises(InputError, match=cause):
        forecast(spring, settings, **options)
