"""The layers of a GeoPackage or shapefile, through GDAL."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.reports import limits
from crowdhawkes.reports.sheet import SAMPLE_ROWS, Rows, Sheet, readable, sheet


def layer_sheets(name: str, source: str | Path | bytes) -> list[Sheet]:
    """A sheet for each layer, in which the shapes are the column ``geometry``."""
    import pyogrio

    def read(layer: str, columns: list[str], **options: Any) -> pd.DataFrame:
        with _gdal():
            return pyogrio.read_dataframe(
                source, layer=layer, columns=columns, datetime_as_string=True, **options
            )

    def load(layer: str, wanted: list[str]) -> Rows:
        cells = pd.DataFrame(read(layer, wanted, read_geometry="geometry" in wanted))
        return Rows(cells, len(cells))

    with _gdal():
        layers = {
            layer: pyogrio.read_info(source, layer=layer)
            for layer, _ in pyogrio.list_layers(source)
        }
    sheets = []
    for layer, about in layers.items():
        limits.check_rows(about["features"])
        sample = pd.DataFrame(read(layer, readable(about["fields"]), max_features=SAMPLE_ROWS))
        title = name if len(layers) == 1 else f'layer "{layer}"'
        sheets.append(sheet(title, sample, partial(load, layer)))
    return sheets


@contextmanager
def _gdal() -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        # GDAL remarks on such things as a GeoPackage in memory having no extension.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (DataSourceError, DataLayerError) as error:
        raise InputError(
            "It is not a whole GeoPackage or shapefile. A shapefile needs its .shp, .shx and .dbf "
            "files together, in one folder or zip."
        ) from error
