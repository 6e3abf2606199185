import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdhawkes import Replay, example_city, example_settings, forecast
from crowdhawkes.periods import to_date


@pytest.fixture(scope="module")
def replay():
    return Replay(example_city(), example_settings())


@settings(max_examples=6)
@given(st.integers(40, 731))
def test_a_view_on_any_day_is_the_forecast_of_a_model_that_saw_only_earlier_reports(replay, offset):
    day = replay.first_day + offset
    alone = forecast(replay.reports, replay.settings, to_date(day))
    np.testing.assert_allclose(replay.forecast(day).expected, alone.expected, rtol=1e-4)


def test_later_reports_change_no_keyword_curve_or_label(replay):
    day = replay.first_day + 200
    earlier = Replay(replay.reports.between(end=day), replay.settings)
    assert replay.keywords(day) == earlier.keywords(day)
    pd.testing.assert_frame_equal(replay.intensity(day), earlier.intensity(day), rtol=1e-4)
    pd.testing.assert_frame_equal(
        *(r.top_cells(r.forecast(day)) for r in (replay, earlier)), rtol=1e-4
    )


def test_a_cells_curve_is_each_mornings_forecast(replay):
    day = replay.first_day + 300
    cell = int(replay.forecast(day).top_cells()["cell"][0])
    curve = replay.cell_intensity(day + 1, cell)
    assert curve.index[-1].date() == to_date(day)
    np.testing.assert_allclose(curve.iloc[-1], replay.forecast(day).expected[:, cell], rtol=1e-3)


def test_top_cells_carry_their_commonest_address(replay):
    for spot in replay.top_cells(replay.forecast(replay.end_day), 5).itertuples():
        there = replay.reports.table["address"][replay.events.cell == spot.cell].value_counts()
        assert there[spot.place] == there.max()


def test_night_and_day_hotspots_differ(replay):
    day, night = (replay.forecast(replay.end_day, 7, shift).top_cells()["cell"] for shift in (0, 2))
    assert len(set(day) & set(night)) <= 10


def test_renaming_a_topic_rebuilds_nothing_and_a_gap_rebuilds_the_model(replay):
    built = replay.checkpoints
    renamed = replay.with_settings(replay.settings.change(names={replay.names[0]: "First"}))
    assert renamed.checkpoints is built
    assert renamed.forecast(replay.end_day).names[0] == "First"
    gaps = [{"start": "2025-02-10", "end": "2025-03-03"}]
    mended = replay.with_settings(replay.settings.change(gaps=gaps))
    assert mended.topics is replay.topics
    assert mended.checkpoints is not built


def test_the_combined_map_leaves_out_what_police_find(replay):
    left_out = set(replay.names) - {replay.names[topic] for topic in replay.combined_topics}
    assert left_out == {"Drugs"}
