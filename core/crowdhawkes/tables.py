"""Tables out: CSV that is safe to open in a spreadsheet, and other formats by extension."""

import io
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from crowdhawkes.errors import InputError

BOUNDS = ["west", "south", "east", "north"]

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV in which text that a spreadsheet would run as a formula has a leading quote."""
    inert = frame.apply(_inert) if len(frame) else frame
    inert = inert.set_axis(_inert(frame.columns.to_series().astype(str)).to_list(), axis="columns")
    buffer = io.BytesIO()
    pyarrow.csv.write_csv(
        pa.Table.from_pandas(inert, preserve_index=False),
        buffer,
        pyarrow.csv.WriteOptions(quoting_header=_header_quoting(inert)),
    )
    return buffer.getvalue()


def to_json(frame: pd.DataFrame) -> bytes:
    return frame.to_json(orient="records", date_format="iso", double_precision=15).encode()


def to_parquet(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(index=False)


def to_geojson(frame: pd.DataFrame, layer: str = "crowdhawkes") -> bytes:
    return _to_map(frame, "GeoJSON", layer)


def to_geopackage(frame: pd.DataFrame, layer: str = "crowdhawkes") -> bytes:
    return _to_map(frame, "GPKG", layer)


FORMATS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".json": to_json,
    ".parquet": to_parquet,
    ".geojson": to_geojson,
    ".gpkg": to_geopackage,
}


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Save a table in the format that the file's extension names."""
    path = Path(path)
    if path.suffix.lower() not in FORMATS:
        raise InputError(
            f"Cannot write {path.name}: end its name with one of {', '.join(FORMATS)}."
        )
    path.write_bytes(FORMATS[path.suffix.lower()](frame))


def _inert(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = _inert(column.cat.categories.to_series())
        return column.map(categories)
    if column.dtype.kind == "M":
        return column.dt.as_unit("s")
    if column.dtype.kind != "O":
        return column
    text = column.astype("string")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)


def _header_quoting(frame: pd.DataFrame) -> str:
    return "needed" if frame.columns.str.contains(r'[",\r\n]').any() else "none"


def _to_map(frame: pd.DataFrame, driver: str, layer: str) -> bytes:
    import geopandas as gpd
    import shapely

    if "geometry" in frame:
        shapes = frame["geometry"]
    elif set(BOUNDS) <= set(frame) and frame[BOUNDS].notna().all(axis=None):
        shapes = shapely.box(*frame[BOUNDS].to_numpy().T)
    elif {"lon", "lat"} <= set(frame):
        shapes = shapely.points(frame[["lon", "lat"]].to_numpy())
    else:
        raise InputError("This table has no places, so it cannot be a map. Save it as .csv.")
    buffer = io.BytesIO()
    gpd.GeoDataFrame(frame, geometry=shapes, crs=4326).to_file(buffer, driver=driver, layer=layer)
    return buffer.getvalue()
