import io
import shutil

import geopandas as gpd
import pytest
import shapely

from crowdhawkes.errors import InputError
from crowdhawkes.space.areas import locate_areas, polygon, read_areas, read_boundary, read_streets


def beats(**columns):
    squares = [shapely.box(-122.7 + i / 100, 45.5, -122.69 + i / 100, 45.51) for i in range(3)]
    return gpd.GeoDataFrame(columns, geometry=squares, crs=4326)


def test_a_projected_map_lands_in_the_right_place_under_its_names(tmp_path):
    columns = {"OBJECTID": [1, 2, 3], "City_Name": ["P"] * 3, "BEAT": [10.0, 9.0, 11.0]}
    beats(**columns, Population=[5, 6, None]).to_crs(2913).to_file(tmp_path / "beats.gpkg")
    areas = read_areas(tmp_path / "beats.gpkg")
    assert [(area.name, area.population) for area in areas] == [("9", 6), ("10", 5), ("11", None)]
    assert locate_areas(areas, [-122.695, -122.685, -122.0], [45.505] * 3).tolist() == [1, 0, -1]


def test_polygons_with_one_name_are_one_area_and_uploads_need_no_file():
    upload = io.BytesIO(beats(name=["A", "B", "A"]).to_json().encode())
    first, second = read_areas(upload)
    assert polygon(first.outline).area == pytest.approx(2 * polygon(second.outline).area)
    assert polygon(read_boundary(upload)).geom_type == "Polygon"


@pytest.mark.parametrize("suffix", ["shp", "geojson", "json", "gpkg"])
def test_a_zipped_folder_gives_its_polygons_as_areas_and_its_lines_as_streets(tmp_path, suffix):
    (folder := tmp_path / "GIS" / "City maps").mkdir(parents=True)
    shapes = beats(name=["A", "B", "C"])
    shapes.to_file(folder / f"beats.{suffix}")
    shapes.set_geometry(shapes.boundary).to_file(folder / f"a streets.{suffix}")
    (folder / f"._beats.{suffix}").write_text("What a Mac adds.")
    if suffix != "json":
        (folder / "metadata.json").write_text('{"publisher": "GIS"}')
    packed = shutil.make_archive(tmp_path / "maps", "zip", tmp_path / "GIS")
    upload = io.BytesIO((tmp_path / "maps.zip").read_bytes())
    assert read_areas(packed) == read_areas(upload) == read_areas(folder / f"beats.{suffix}")
    assert len(read_streets(packed)) > 0


def test_a_geopackages_one_layer_of_polygons_is_found_and_two_are_not_guessed_between(tmp_path):
    file, shapes = tmp_path / "city.gpkg", beats(name=["A", "B", "C"])
    shapes.set_geometry(shapes.boundary).to_file(file, layer="streets")
    shapes.to_file(file, layer="beats")
    assert [area.name for area in read_areas(io.BytesIO(file.read_bytes()))] == ["A", "B", "C"]
    shapes.dissolve().to_file(file, layer="limits")
    with pytest.raises(InputError, match="several layers of polygons: beats and limits"):
        read_areas(file)


def test_areas_without_names_are_numbered():
    upload = io.BytesIO(beats().to_json(drop_id=True).encode())
    assert [area.name for area in read_areas(upload)] == ["Area 1", "Area 2", "Area 3"]


@pytest.mark.parametrize(
    ("content", "read", "cause"),
    [
        (b"not a map", read_areas, "cannot be read as a map"),
        (beats().to_json().encode(), read_streets, "has no lines"),
        (beats().to_crs(2913).set_crs(4326, allow_override=True).to_json().encode(), read_areas,
         "not in longitude and latitude"),
    ],
    ids=["junk", "no lines", "no projection"],
)  # fmt: skip
def test_a_wrong_map_is_refused_with_its_cause(content, read, cause):
    with pytest.raises(InputError, match=cause):
        read(io.BytesIO(content))


def test_a_local_coordinate_system_counts_as_none(tmp_path):
    beats().to_crs(2913).to_file(tmp_path / "beats.shp")
    (tmp_path / "beats.prj").write_text('LOCAL_CS["Unknown",UNIT["Meter",1.0]]')
    with pytest.raises(InputError, match="does not say what it is in"):
        read_areas(tmp_path / "beats.shp")
