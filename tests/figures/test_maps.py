import base64
import io
import json

import numpy as np
import pandas as pd
from PIL import Image

from crowdhawkes.figures.heat import HeatScale, heat_extent, heat_image, mercator
from crowdhawkes.figures.maps import Backdrop, label_layer
from crowdhawkes.space.study_area import grid_around


def tall_grid():
    lat = np.linspace(60, 61, 500)
    return grid_around(np.full_like(lat, 10), lat)


def test_a_hot_cell_is_drawn_where_a_web_map_puts_it():
    grid = tall_grid()
    cell = grid.locate(10, 60.5)[0]
    url = heat_image(grid, (np.arange(grid.n_cells) == cell).astype(float), HeatScale(1))
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    rows, columns = np.nonzero(pixels == pixels.max())
    _, south, _, north = heat_extent(grid)
    down = (mercator(north) - mercator(grid.centres().lat[cell])) / (
        mercator(north) - mercator(south)
    )
    assert abs(rows.mean() + 0.5 - down * len(pixels)) <= 0.6
    assert set(columns) == {grid.columns[cell]}


def test_a_map_names_no_server_until_it_is_given_a_tile_style():
    assert "http" not in Backdrop(tall_grid()).deck().to_json()
    style = "https://tiles.example/style.json"
    assert json.loads(Backdrop(tall_grid(), tile_style=style).deck().to_json())["mapStyle"] == style


def test_a_name_is_never_read_as_a_deck_expression():
    layer = label_layer(pd.DataFrame({"lon": [0], "lat": [0], "text": ["@@=1+1"]}), "names", False)
    assert layer.data[0]["text"] == " @@=1+1"
