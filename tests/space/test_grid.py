import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from crowdhawkes.errors import InputError
from crowdhawkes.space.earth import strays
from crowdhawkes.space.grid import OUTSIDE
from crowdhawkes.space.study_area import COMFORTABLE_CELLS, grid_around, grid_within

cities = st.tuples(st.floats(-179, 179), st.floats(-70, 70))


def town(lon=-90.2, lat=38.6, count=400, seed=0):
    random = np.random.default_rng(seed)
    return lon + random.uniform(-0.03, 0.03, count), lat + random.uniform(-0.03, 0.03, count)


@given(cities)
def test_every_report_falls_within_the_bounds_of_its_cell(city):
    lon, lat = town(*city)
    grid = grid_around(lon, lat)
    cells = grid.bounds().loc[grid.locate(lon, lat)]
    assert ((cells.west <= lon) & (lon < cells.east)).all()
    assert ((cells.south <= lat) & (lat < cells.north)).all()


@given(cities, st.sampled_from([100, 150, 500]))
def test_cells_have_the_stated_area_on_the_ellipsoid(city, size):
    corners = grid_around(*town(*city), size).bounds().iloc[[0, -1]].to_numpy()
    areas = [Geod(ellps="WGS84").geometry_area_perimeter(shapely.box(*box))[0] for box in corners]
    assert areas == pytest.approx([size**2] * 2, rel=0.01)
    assert areas[0] == pytest.approx(areas[1], rel=1e-4)


def test_the_study_area_reaches_about_450_m_from_a_report():
    grid = grid_around(np.array([10.0]), np.array([50.0]))
    north = 50 + np.array([300, 700]) / 111_200
    assert (grid.locate([10, 10], north) == OUTSIDE).tolist() == [False, True]


@pytest.mark.parametrize("count", [19, 400])
@pytest.mark.parametrize("stray", [(0.0, 0.0), (-90.2, 38.85), (90.2, 38.6)])
def test_one_stray_point_does_not_stretch_the_grid(count, stray):
    lon, lat = town(count=count)
    grid = grid_around(np.append(lon, stray[0]), np.append(lat, stray[1]))
    np.testing.assert_array_equal(grid.mask, grid_around(lon, lat).mask)


def test_a_thin_rural_fringe_is_not_stray():
    lon, lat = town()
    road = np.arange(1, 15) * 0.03
    assert not strays(np.append(lon, -90.2 + road), np.append(lat, 38.6 + 0 * road), 5_000).any()


def test_two_exports_of_one_city_share_their_cell_edges():
    first, second = grid_around(*town(seed=1)), grid_around(*town(seed=2))
    assert len(np.intersect1d(first.lon_edges, second.lon_edges)) >= len(first.lon_edges) - 2


def test_a_world_of_reports_gets_workable_cells_and_small_ones_are_refused():
    random = np.random.default_rng(0)
    lon, lat = random.uniform(-180, 180, 3_000), random.uniform(-89.9, 89.9, 3_000)
    grid = grid_around(lon, lat)
    assert grid.n_cells <= COMFORTABLE_CELLS
    assert (grid.locate(lon, lat) != OUTSIDE).all()
    with pytest.raises(InputError, match=f"Use a cell size of {grid.cell_size:,.0f} m"):
        grid_around(lon, lat, 150)


@given(st.integers(0, 1_000))
def test_a_boundary_keeps_exactly_the_cells_that_touch_it(seed):
    corners = shapely.multipoints(np.column_stack(town(count=8, seed=seed)))
    boundary = shapely.concave_hull(corners, 0.3)
    grid = grid_within(boundary, 400)
    columns, rows = np.meshgrid(*(np.arange(length) for length in grid.mask.shape[::-1]))
    boxes = shapely.box(*grid.rectangles(columns.ravel(), rows.ravel()).to_numpy().T)
    np.testing.assert_array_equal(grid.mask.ravel(), shapely.intersects(boundary, boxes))
