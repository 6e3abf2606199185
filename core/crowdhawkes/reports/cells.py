"""Columns of any type as tidy text, labels or numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EMPTY = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "(null)", "<Null>", "NaN", "nan", "NaT")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_GROUPED = r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?"
_DEGREES = (
    r"^(?P<before>[-NSEW]?)\s*(?P<degrees>[\d.]+)[°:\s]*(?:(?P<minutes>\b[\d.]+)['′’:\s]*)?"
    r"(?:(?P<seconds>\b[\d.]+)[\"′”'\s]*)?(?P<after>[NSEW]?)$"
)


def as_text(cells: pd.Series) -> pd.Series:
    """Trimmed text, with ``""`` for every spelling of nothing."""
    if cells.dtype == object or cells.dtype.name == "geometry":
        cells = pd.Series(cells.to_numpy(), cells.index, object, cells.name).map(str, "ignore")
    text = cells.astype("str").fillna("").str.strip()
    return text.mask(text.isin(EMPTY), "")


def as_arrow(text: pd.Series) -> pa.LargeStringArray:
    return pa.chunked_array(pa.array(text, pa.large_string())).combine_chunks()


def as_prose(cells: pd.Series) -> pd.Series:
    """Text in which the same words are always the same characters."""
    composed = pc.utf8_normalize(as_arrow(as_text(cells)), "NFKC")
    return pd.Series(composed, cells.index, "str")


def as_labels(cells: pd.Series) -> pd.Categorical:
    """Labels, where those that differ only in case or spacing take their commonest spelling."""
    cells = as_text(cells) if cells.dtype == object else cells
    codes, spellings = pd.factorize(cells, use_na_sentinel=False)
    tidy = (
        as_prose(pd.Series(spellings)).str.replace(r"[\s\x00-\x1f]+", " ", regex=True).str.strip()
    )
    commonest_first = tidy.iloc[np.argsort(-np.bincount(codes), kind="stable")]
    alike = commonest_first.groupby(commonest_first.str.lower().str.rstrip("."))
    chosen = alike.transform("first").sort_index()
    return pd.Categorical(chosen.mask(chosen == "")).take(codes)


def as_numbers(cells: pd.Series) -> Floats:
    """Numbers, with NaN where a cell has none. Reads decimal commas, and degrees and minutes."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(np.float64, na_value=np.nan, copy=True)
    text = as_text(cells)
    try:
        return text.mask(text == "").astype("float64[pyarrow]").to_numpy(np.float64, True, np.nan)
    except ValueError:
        text = _with_decimal_points(as_prose(text.str.replace("º", "°")).str.replace("−", "-"))
    numbers = _plain_numbers(text)
    if (others := np.isnan(numbers) & text.str.contains(r"[°NSEW]").to_numpy()).any():
        parts = text[others].str.extract(_DEGREES).fillna("")
        degrees, minutes, seconds = (_plain_numbers(parts.iloc[:, i]) for i in (1, 2, 3))
        size = degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
        negative = (parts["before"] + parts["after"]).str.contains("[-SW]")
        numbers[others] = np.where(negative, -size, size)
    return numbers


def _plain_numbers(text: pd.Series) -> Floats:
    numbers = text.where(text.str.fullmatch(_NUMBER)).astype("float64[pyarrow]")
    return numbers.to_numpy(np.float64, True, np.nan)


def _with_decimal_points(text: pd.Series) -> pd.Series:
    """A comma groups thousands if it does so throughout, in numbers too large for degrees."""
    has_comma = text.str.contains(",", regex=False)
    commas = text[has_comma]
    if commas.str.fullmatch(_GROUPED).all():
        whole = _plain_numbers(commas.str.replace(r",\d{3}$", "", regex=True))
        if not (np.abs(whole) <= 180).all():
            return text.str.replace(",", "")
    return text.mask(has_comma, text.str.replace(r"[. \xa0]", "", regex=True).str.replace(",", "."))
