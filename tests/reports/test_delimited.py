import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.reports import delimited
from crowdhawkes.reports.read import read_reports
from tests.reports.samples import as_csv, assert_same, tidy, upload

TIDY = tidy()
CSV = TIDY.to_csv(index=False)
HEADER, *LINES = CSV.splitlines()

SHAPES = {
    "semicolons and decimal commas": TIDY.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TIDY.to_csv(index=False, decimal=","),
    "bars": TIDY.to_csv(index=False, sep="|"),
    "spaces before quotes": TIDY.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "a title": f"Incidents, January 2024\n\n{CSV}",
    "a title padded with separators": f"Incidents,,,\n,,,\n{CSV}",
    "notes that look like data": f"Exported,2024-03-01,by,records\nRows,40\n{CSV}",
    "names of groups above the header": f"When,Where,,What\n{CSV}",
    "Excel's line for the separator": "sep=;\n" + TIDY.to_csv(index=False, sep=";"),
    "no header": "\n".join(LINES),
    "no header, semicolons": TIDY.to_csv(index=False, header=False, sep=";", decimal=","),
    "blank rows": "\n\n".join([HEADER, *LINES, "   ", ",,,"]),
    "a separator ending each row": "\n".join([HEADER, *(f"{line}," for line in LINES)]),
    "empty cells left off": "\n".join([f"{HEADER},extra", *LINES[:-1], f"{LINES[-1]},x"]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_file_gives_the_same_reports(shape):
    reports = read_reports(upload(SHAPES[shape]))
    assert_same(reports, TIDY)
    assert (reports.rows_read, reports.skipped) == (len(TIDY), {})


@given(st.lists(st.sampled_from(["fine", "short", "long", "two lines", "blank"]), max_size=12))
def test_rows_keep_their_numbers_whatever_comes_between(kinds):
    kinds = [*kinds, *["fine"] * 13]
    endings = {"fine": ",a\n", "short": "\n", "long": ",a,b\n", "two lines": ',"a\nb"\n'}
    rows = [
        ",,,,\n" if kind == "blank" else line + endings[kind]
        for line, kind in zip(LINES, kinds, strict=False)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", 200)
        reports = read_reports(upload(f"{HEADER},extra\n" + "\n".join(rows)))
    used = [row for row, kind in enumerate(kinds) if kind not in ("long", "blank")]
    assert reports.table["row"].tolist() == used
    assert_same(reports, TIDY.iloc[used])
    assert reports.skipped.get("more cells than the header", 0) == kinds.count("long")


@pytest.mark.parametrize("cell", [1, 3])
def test_a_quote_never_closed_is_refused_and_does_not_swallow_rows(cell):
    cells = LINES[30].split(",")
    cells[cell] = '"' + cells[cell]
    with pytest.raises(InputError, match="never closed"):
        read_reports(upload("\n".join([HEADER, *LINES[:30], ",".join(cells), *LINES[31:]])))


def test_bare_decimal_commas_between_commas_are_refused():
    with pytest.raises(InputError, match="rows have 6 cells"):
        read_reports(upload(CSV.replace(".", ",")))


def test_separators_inside_values_are_not_taken_for_the_files_own():
    listed = TIDY.assign(category="Theft; from a car | bus")
    assert_same(read_reports(as_csv(listed)), listed)
    assert_same(
        read_reports(as_csv(TIDY.assign(category="a, b, c"), sep="\t")),
        TIDY.assign(category="a, b, c"),
    )


def test_one_column_of_dates_is_a_time_only_file():
    reports = read_reports(as_csv(TIDY[["time"]]))
    assert (len(reports), reports.has_places) == (len(TIDY), False)
