from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.briefing.windows import Windows
from crowdhawkes.periods import Gap, to_date, to_day


@given(st.integers(-2_000, 30_000), st.booleans())
def test_windows_tile_the_past_and_last_year_ends_on_the_same_date(end, monthly):
    windows = Windows.ending(end, -9_999, (), monthly)
    chain = [*windows.history, windows.recent]
    assert [window.end for window in chain[:-1]] == [window.start for window in chain[1:]]
    assert windows.usual.end == windows.previous.end == windows.recent.start
    now, then = to_date(windows.recent.end), to_date(windows.last_year.end)
    assert (then.year + 1, then.month) == (now.year, now.month)
    assert then.day == now.day or (now.month, now.day) == (2, 29)
    assert (now.day == 1 and windows.recent.end <= end) if monthly else windows.recent.end == end


def test_a_day_that_a_gap_touches_is_set_aside():
    end = int(to_day("2025-03-01"))
    windows = Windows.ending(end, end - 38, [Gap.from_days(end - 3.5, end - 2)])
    assert (windows.recent.days, windows.previous.days, windows.last_year.days) == (26, 10, 0)
    assert windows.recent.is_usable
    assert not windows.previous.is_usable
