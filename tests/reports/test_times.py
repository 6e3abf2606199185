from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.reports.errors import SettingNeeded
from crowdhawkes.reports.read import read_reports
from crowdhawkes.reports.times import read_clock, read_times
from crowdhawkes.settings import Settings
from tests.reports.samples import as_csv, assert_same, tidy

TIDY = tidy()
TIME = TIDY["time"].dt
LOCAL = TIME.tz_localize("America/Chicago")
UTC = LOCAL.dt.tz_convert("UTC")
EPOCH = UTC.dt.tz_localize(None).astype("int64")
MILITARY = TIME.hour * 100 + TIME.minute
FORMATS = [
    "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f", "%Y/%m/%d %I:%M:%S %p", "%m/%d/%Y %H:%M",
    "%m/%d/%y %I:%M%p", "%m-%d-%Y, %H:%M", "%d %B %Y %Hh%M", "%b %d, %Y at %I:%M %p",
    "%d-%b-%y %H:%M", "%a %b %d %H:%M:%S %Y", "%A, %B %d, %Y %H:%M", "%d%b%Y:%H:%M:%S",
    "%H:%M %m/%d/%Y", "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%Y-%m-%d %H%M",
]  # fmt: skip


def parse(*cells, day_first=None):
    seconds = read_times(pd.Series(cells), day_first).seconds
    return [None if np.isnan(s) else np.datetime64(int(s), "s").item() for s in seconds]


moments = st.datetimes(datetime(1970, 1, 2), datetime(2060, 1, 1)).map(
    lambda moment: moment.replace(second=0, microsecond=0)
)


@given(st.lists(st.tuples(moments, st.sampled_from(FORMATS)), min_size=1, max_size=30))
def test_any_mix_of_spellings_in_one_column_is_read(pairs):
    spelled = [moment.strftime(form) for moment, form in pairs]
    assert parse(*spelled, day_first=False) == [moment for moment, _ in pairs]


@given(st.lists(st.text("0123456789-/:. TZapm+e,", max_size=22) | st.text(max_size=8), min_size=1))
def test_any_text_gives_a_time_or_none(cells):
    assert len(parse(*cells, day_first=True)) == len(cells)
    clocks = read_clock(pd.Series(cells))
    assert not ((clocks < 0) | (clocks > 86_400)).any()


@pytest.mark.parametrize(
    "cell", ["2023-02-29", "2024-13-01", "2024-01-05 25:00", "2024-01-05 soon", "14:30", "1/5"]
)
def test_what_is_no_date_is_not_rounded_to_one(cell):
    assert parse(cell) == [None]


WAYS = {
    "day first": {"time": TIME.strftime("%d.%m.%Y %H:%M")},
    "short year first": {"time": TIME.strftime("%y-%m-%d %H:%M")},
    "apart": {"date": TIME.strftime("%m/%d/%Y 12:00:00 AM"), "time": TIME.strftime("%I:%M %p")},
    "military": {"date": TIME.date, "time": MILITARY},
    "military, grouped": {"date": TIME.date, "time": MILITARY.map("{:,}".format)},
    "military with seconds": {"date": TIME.strftime("%Y%m%d"), "time": TIME.strftime("%H%M%S")},
    "clock with a dummy date": {"date": TIME.date, "time": TIME.strftime("1899-12-30 %H:%M")},
    "clock dated today": {"date": TIME.date, "time": TIME.strftime("2024-06-30 %H:%M")},
    "fraction of a day": {"date": TIME.date, "time": (TIME.hour * 60 + TIME.minute) / 1440},
    "parts": {"year": TIME.year, "month": TIME.month_name(), "day": TIME.day,
              "hour": TIME.hour, "minute": TIME.minute},
    "spreadsheet serial": {"date": TIDY["time"].astype("int64") / 86_400 + 25_569},
    "epoch seconds": {"timestamp": EPOCH},
    "epoch milliseconds": {"timestamp": EPOCH * 1000},
    "UTC": {"time": UTC.dt.strftime("%Y-%m-%dT%H:%M:%SZ")},
    "another offset": {"time": LOCAL.dt.tz_convert("Asia/Kolkata")},
    "a zone's name": {"time": LOCAL.dt.tz_convert("America/New_York").dt.strftime("%F %T %Z")},
    "local midnight in UTC": {"date": LOCAL.dt.floor("D").dt.tz_convert("UTC"), "time": TIME.time},
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_giving_times_gives_the_wall_clock_and_columns_that_read_it_again(way):
    file = as_csv(TIDY.drop(columns="time").assign(**WAYS[way]))
    reports = read_reports(file)
    assert_same(reports, TIDY)
    assert_same(read_reports(file, Settings(columns=reports.columns)), TIDY)


def test_an_unclear_order_of_day_and_month_is_asked_for():
    with pytest.raises(SettingNeeded, match=r"01/02/2024.*--day-first") as refusal:
        parse("01/01/2024", "01/02/2024")
    assert refusal.value.setting == "day_first"
    assert parse("01/02/2024", day_first=True) == [datetime(2024, 2, 1)]
    assert parse("02/02/2024") == [datetime(2024, 2, 2)]


def test_a_column_with_both_orders_is_refused_unless_one_is_a_rare_typo():
    with pytest.raises(SettingNeeded, match="has both"):
        parse("13/01/2024", "01/13/2024")
    assert parse("13/01/2024", *["01/13/2024"] * 99)[:2] == [None, datetime(2024, 1, 13)]


def test_utc_without_places_asks_for_the_zone_and_other_offsets_are_local():
    with pytest.raises(SettingNeeded, match="--timezone"):
        read_reports(pd.DataFrame({"time": UTC}))
    for reports in (
        read_reports(pd.DataFrame({"time": UTC}), Settings(timezone="America/Chicago")),
        read_reports(pd.DataFrame({"time": LOCAL})),
        read_reports(TIDY.assign(time=UTC), Settings(time_only=True)),
    ):
        assert reports.table["time"].tolist() == TIDY["time"].tolist()


def test_dates_stamped_midnight_utc_keep_their_day():
    reports = read_reports(TIDY.assign(time=TIME.strftime("%Y-%m-%dT00:00:00Z")))
    assert reports.table["time"].tolist() == TIME.floor("D").tolist()


def test_the_hour_that_daylight_saving_skips_is_kept_as_written():
    skipped_hour = TIDY.head(1).assign(time="2024-03-10 02:30")
    reports = read_reports(skipped_hour, Settings(timezone="America/Chicago"))
    assert reports.table["time"].tolist() == [datetime(2024, 3, 10, 2, 30)]


@pytest.mark.parametrize(
    ("form", "resolution"),
    [
        ("%F %H:%M", "minute"), ("%F %H:00", "hour"), ("%F", "day"), ("%F 12:00", "day"),
        ("%Y-%m", "month"), ("%B %Y", "month"), ("%Y%m", "month"), ("%Y-%m-01", "month"),
    ],
)  # fmt: skip
def test_the_resolution_is_what_the_times_show(form, resolution):
    assert read_reports(TIDY.assign(time=TIME.strftime(form))).resolution == resolution


def test_bare_clock_numbers_are_settled_by_their_column():
    assert read_clock(pd.Series(["5", "23"])).tolist() == [5 * 3600, 23 * 3600]
    assert read_clock(pd.Series(["5", "2300"])).tolist() == [5 * 60, 23 * 3600]
    assert read_clock(pd.Series(["0005"])).tolist() == [5 * 60]
    assert read_clock(pd.Series(["14.30"])).tolist() == [14.5 * 3600]
