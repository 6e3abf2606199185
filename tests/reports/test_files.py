import gzip
import io
import json
import zipfile

import geopandas as gpd
import pandas as pd
import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits
from crowdhawkes.reports.read import preview, read_reports
from tests.reports.samples import as_csv, assert_same, tidy, upload

TIDY = tidy()
CSV = TIDY.to_csv(index=False)


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def layer(crs=3435):
    points = gpd.points_from_xy(TIDY["lon"], TIDY["lat"], crs=4326)
    shapes = gpd.GeoDataFrame(TIDY[["time", "category"]].astype("str"), geometry=points)
    return shapes.to_crs(crs)


def shapefile(path, without=""):
    layer().to_file(path.with_suffix(".shp"))
    parts = [part for part in path.parent.iterdir() if part.suffix != without]
    path.write_bytes(zipped({f"export/{part.name}": part.read_bytes() for part in parts}))


def arcgis_json(path):
    features = [
        {"attributes": {"time": row.time, "category": row.category},
         "geometry": {"x": row.geometry.x, "y": row.geometry.y}}
        for row in layer(3857).itertuples()
    ]  # fmt: skip
    path.write_text(json.dumps({"spatialReference": {"wkid": 3857}, "features": features}))


WRITERS = {
    "a.csv": lambda path: path.write_text(CSV),
    "a.tsv": lambda path: TIDY.to_csv(path, sep="\t", index=False),
    "a.csv.gz": lambda path: TIDY.to_csv(path, index=False),
    "a.zip": lambda path: path.write_bytes(zipped({"a/b.CSV": CSV, "README.txt": "Read me"})),
    "a.xlsx": lambda path: TIDY.to_excel(path, index=False, startrow=3, startcol=1),
    "a.parquet": TIDY.to_parquet,
    "indexed.parquet": TIDY.set_index("time").to_parquet,
    "geo.parquet": lambda path: layer().to_parquet(path),
    "a.jsonl": lambda path: TIDY.to_json(path, orient="records", lines=True, date_format="iso"),
    "a.json": lambda path: TIDY.to_json(path, orient="records", indent=2, date_format="iso"),
    "arcgis.json": arcgis_json,
    "a.geojson": lambda path: layer(4326).to_file(path),
    "projected.geojson": lambda path: layer().to_file(path),
    "a.gpkg": lambda path: layer().to_file(path),
    "shapefile.zip": shapefile,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_reports_from_disk_and_from_memory(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    for source in (path, upload(path.read_bytes(), name)):
        reports = read_reports(source)
        assert_same(reports, TIDY)
        assert (reports.name, reports.table["row"].tolist()) == (name, list(range(len(TIDY))))


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(("sv", "jsonl"))])
def test_a_file_cut_short_is_refused_by_name(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    with pytest.raises(InputError, match=name):
        read_reports(upload(path.read_bytes()[: path.stat().st_size // 2], name))


@pytest.mark.parametrize("frame", [TIDY, TIDY.astype("str"), TIDY.set_index("time"), layer()])
def test_data_frames_are_read_and_left_as_they_were(frame):
    before = frame.copy()
    assert_same(read_reports(frame), TIDY)
    assert frame.equals(before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive_each_encoding(encoding):
    accented = TIDY.assign(category=TIDY["category"].replace("Theft", "Vol à l’étalage"))
    assert_same(read_reports(upload(accented.to_csv(index=False).encode(encoding))), accented)


def test_a_workbooks_sheets_of_reports_are_joined_and_its_others_left_out(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Notes": ["Simulated"]}).to_excel(book, sheet_name="About", index=False)
        TIDY[:25].to_excel(book, sheet_name="First", index=False)
        TIDY[25:].to_excel(book, sheet_name="Second", index=False)
        TIDY[["time"]].assign(total=1).to_excel(book, sheet_name="Totals", index=False)
    reports = read_reports(path)
    assert_same(reports, TIDY)
    assert 'sheet "First", sheet "Second".' in reports.notes[0]


def test_a_line_of_json_cut_short_is_counted_and_keeps_its_number():
    lines = TIDY.to_json(orient="records", lines=True, date_format="iso").splitlines()
    lines[1] = lines[1][:20]
    reports = read_reports(upload("\n".join(lines), "a.jsonl"))
    assert reports.skipped == {"invalid JSON": 1}
    assert reports.table["row"].tolist()[:2] == [0, 2]


def test_a_shapefile_without_its_projection_asks_for_it(tmp_path):
    shapefile(path := tmp_path / "a.zip", without=".prj")
    with pytest.raises(InputError, match="--crs"):
        read_reports(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"time,lon,lat\n", "no rows"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "no format"),
        (b'{"error": "Not found"}', "no column of dates"),
        (zipped({"a.pdf": "%PDF"}), "holds no"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "inside another"),
    ],
)
def test_what_is_no_table_of_reports_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_reports(upload(content))


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_reports(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_reports(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_the_limit_on_bytes_counts_them_unpacked(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="over the limit"):
        preview(upload(pack(CSV.encode() * 100)))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl", "a.gpkg"])
def test_the_limit_on_rows_holds_for_each_format(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "MAX_ROWS", 30)
    with pytest.raises(InputError, match="more than 30 rows"):
        read_reports(tmp_path / name)


def test_the_limit_on_rows_holds_for_several_files_together(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 60)
    with pytest.raises(InputError, match="more than 60 rows"):
        read_reports([as_csv(TIDY), as_csv(TIDY)])
