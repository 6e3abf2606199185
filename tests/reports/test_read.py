import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.reports.cautions import cautions
from crowdhawkes.reports.errors import NoUsableRows, SettingNeeded
from crowdhawkes.reports.read import preview, read_reports
from crowdhawkes.settings import Settings
from tests.reports.samples import as_csv, assert_same, tidy

TIDY = tidy()


def test_every_row_is_used_or_counted_with_its_reason():
    frame = TIDY.astype("str").sample(frac=1, random_state=0)
    flaws = [("time", ""), ("time", "1900-01-01"), ("time", "soon")]
    flaws += [("lon", "NULL"), ("lat", "#REF!"), ("lat", "418.7")]
    for position, (column, value) in enumerate(flaws):
        frame.loc[frame.index[position], column] = value
    reports = read_reports(frame)
    assert reports.skipped == {
        "no time": 2,
        "an unreadable time": 1,
        "empty coordinates": 1,
        "unreadable coordinates": 1,
        "coordinates off the map": 1,
    }
    assert (reports.rows_read, len(reports)) == (40, 34)
    assert_same(reports, TIDY.loc[frame.index[reports.table["row"]]])


def test_several_files_may_spell_their_columns_and_values_differently():
    later = TIDY[25:].assign(category=TIDY["category"].str.upper() + " ")
    later.columns = ["OCCURRED_ON", "Longitude", "Latitude", "Offense Type"]
    reports = read_reports([as_csv(later, "b.csv", date_format="%d %b %Y %H:%M"), TIDY[:25]])
    assert reports.table["category"].nunique() == TIDY["category"].nunique()
    assert reports.table["time"].tolist() == TIDY["time"].tolist()
    assert reports.table["row"].tolist() == [*range(15, 40), *range(15)]
    assert reports.name == "b.csv and 1 more"


@given(st.integers(5, 40), st.integers(0, 35), st.booleans())
def test_overlapping_exports_count_each_report_once_and_keep_their_own_duplicates(end, start, swap):
    whole = TIDY.iloc[np.sort([*range(36), 3, 3, 20, 30])]
    start = min(start, end - 5)
    files = [whole[:end], whole[start:]][:: -1 if swap else 1]
    reports = read_reports(files)
    assert reports.table["time"].tolist() == whole["time"].tolist()
    assert reports.skipped == {"a copy in an earlier file": end - start}
    assert not any("skipped" in caution for caution in cautions(reports, Settings()))


def test_files_that_share_days_but_few_reports_are_not_taken_to_overlap():
    other = pd.concat([TIDY[:6], TIDY[6:].assign(lon=TIDY["lon"] + 0.01)])
    assert len(read_reports([TIDY, other])) == 2 * len(TIDY)
    alike = TIDY[["time", "category"]]
    assert len(read_reports([alike, alike])) == 2 * len(TIDY)


def test_a_short_file_takes_its_order_of_day_and_month_from_its_fellows():
    files = [as_csv(part, date_format="%d/%m/%Y %H:%M") for part in (TIDY[:4], TIDY[4:])]
    with pytest.raises(SettingNeeded):
        read_reports(files[0])
    assert_same(read_reports(files), TIDY)


def test_a_file_without_places_among_files_with_them_is_counted():
    reports = read_reports([TIDY, TIDY[["time"]]])
    assert reports.skipped == {"empty coordinates": len(TIDY)}


def test_empty_coordinates_are_refused_with_time_only_offered():
    file = as_csv(TIDY.assign(lon=None, lat=None))
    with pytest.raises(
        NoUsableRows, match=r"all 40 rows have empty coordinates.*--time-only"
    ) as no:
        read_reports(file)
    assert (no.value.setting, no.value.skipped) == ("time_only", {"empty coordinates": 40})
    reports = read_reports(file, Settings(time_only=True))
    assert (len(reports), reports.has_places, reports.columns.lon) == (40, False, None)


def test_chosen_columns_win_and_an_empty_name_means_none():
    frame = TIDY.assign(**{"Closed On": TIDY["time"] + pd.Timedelta(days=1)})
    reports = read_reports(frame, Settings().change(time="closed_on", category=""))
    assert reports.table["time"].tolist() == frame["Closed On"].tolist()
    assert not reports.has_categories


@pytest.mark.parametrize(
    ("changes", "setting", "message"),
    [
        ({"category": "categry"}, "category", 'Did you mean "category"'),
        ({"category": "Victim Race"}, "category", "never read"),
        ({"time": "lon"}, "time", "unreadable time"),
        ({"timezone": "Chicago"}, "timezone", "not a time zone"),
    ],
)
def test_a_refusal_says_which_setting_cures_it(changes, setting, message):
    with pytest.raises(SettingNeeded, match=message) as refusal:
        read_reports(TIDY.assign(**{"Victim Race": "x"}), Settings().change(**changes))
    assert refusal.value.setting == setting


def test_a_refused_file_can_be_previewed_without_its_demographic_columns():
    file = as_csv(TIDY.drop(columns="time").assign(VictAge=30, perp_sex="F", Ethnicity="x"))
    with pytest.raises(SettingNeeded, match="--time"):
        read_reports(file)
    rows = preview(file)
    assert list(rows) == ["lon", "lat", "category"]
    assert rows["category"].tolist() == TIDY["category"].tolist()[:20]
