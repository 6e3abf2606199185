from collections import Counter

import numpy as np
import shapely

from crowdhawkes.live.city_map import CityMap, footprint
from crowdhawkes.settings import Area
from crowdhawkes.space.study_area import grid_within
from tests.live import town


def test_the_grid_survives_the_trip_to_a_device():
    grid = grid_within(shapely.Point(-40, 38).buffer(0.01) - shapely.Point(-40, 38).buffer(0.005))
    sent = CityMap.model_validate_json(CityMap.of(grid, ()).model_dump_json())
    assert np.array_equal(sent.grid.mask, grid.mask)
    assert np.array_equal(sent.grid.lat_edges, grid.lat_edges)
    assert shapely.contains_xy(footprint(grid), *grid.centres().to_numpy().T).all()


def test_cells_far_from_every_area_are_elsewhere_and_an_area_off_the_map_is_dropped():
    grid = grid_within(shapely.box(-40.01, 38, -39.96, 38.01))
    far = Area(name="Far", outline=shapely.box(1, 1, 2, 2).wkt)
    city = CityMap.of(grid, [far, town.SETTINGS.areas[0]])
    assert city.area_names == ["West End", "Elsewhere"]
    assert city.cell_areas[grid.locate([-40.005, -39.97], [38.005] * 2)].tolist() == [0, 1]


def test_a_large_city_without_areas_is_divided_by_the_compass():
    grid = grid_within(shapely.box(-40.1, 38, -40, 38.1))
    city = CityMap.of(grid, ())
    assert city.area_names[city.cell_areas[grid.locate(-40.09, 38.09)[0]]] == "North-west"
    assert len(Counter(city.cell_areas)) == 9
