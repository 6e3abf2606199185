import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.periods import DEFAULT_SHIFTS, Gap, observed_share, shift_of_hour


@given(st.lists(st.tuples(st.integers(0, 240), st.integers(1, 100)), max_size=5))
def test_the_observed_share_counts_each_missing_hour_once(stretches):
    seen = np.ones(400)
    for start, hours in stretches:
        seen[start : start + hours] = 0
    gaps = [Gap.from_days(start / 24, (start + hours) / 24) for start, hours in stretches]
    expected = seen[24:240].reshape(-1, 24).mean(axis=1)
    np.testing.assert_allclose(observed_share(1, 10, gaps), expected, atol=1e-9)


def test_the_night_shift_runs_past_midnight():
    assert shift_of_hour(DEFAULT_SHIFTS).tolist() == [2] * 7 + [0] * 8 + [1] * 8 + [2]
