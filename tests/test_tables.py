import csv
import io

import geopandas as gpd
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdhawkes.errors import InputError
from crowdhawkes.tables import to_csv, write_table


@given(st.text("=+-@\t\r\n ,\"'aé", min_size=1), st.sampled_from(["str", "category", "object"]))
def test_text_survives_csv_and_never_starts_a_formula(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype), "number": ["-1.5"]})
    header, row = csv.reader(io.StringIO(to_csv(frame).decode(), newline=""))
    for cell in (header[0], row[0]):
        assert cell in (text, f"'{text}")
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert row[1] == "-1.5"


@pytest.mark.parametrize("extension", [".geojson", ".gpkg"])
def test_a_map_export_opens_in_the_right_place(tmp_path, extension):
    box = {"west": -90.2, "south": 38.6, "east": -90.1, "north": 38.7}
    write_table(pd.DataFrame([box]), tmp_path / f"cells{extension}")
    shapes = gpd.read_file(tmp_path / f"cells{extension}")
    assert shapes.crs.to_epsg() == 4326
    assert shapes.total_bounds.tolist() == pytest.approx(list(box.values()))


@pytest.mark.parametrize(("name", "cause"), [("a.docx", "end its name"), ("a.gpkg", "no places")])
def test_a_format_that_cannot_be_written_leaves_an_existing_file_alone(tmp_path, name, cause):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=cause):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"
