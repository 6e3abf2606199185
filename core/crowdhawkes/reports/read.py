"""Files and data frames in, one checked table of reports out."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from crowdhawkes.errors import InputError
from crowdhawkes.reports.table import Reports, Resolution
from crowdhawkes.settings import Columns, Settings

Input = str | Path | BinaryIO | pd.DataFrame
DEFAULTS = Settings()


def read_reports(
    source: Input | Sequence[Input], settings: Settings = DEFAULTS, *, outliers: bool = True
) -> Reports:
    """Read reports from files, uploads or data frames."""
    frame = _load(source)
    roles = {role: role if name is None else name for role, name in settings.columns}
    roles = {role: name for role, name in roles.items() if name in frame}
    if settings.time_only:
        roles = {role: name for role, name in roles.items() if role not in ("lon", "lat")}
    if "time" not in roles:
        raise InputError("No column of times was found. Name it with --time.")
    table = pd.DataFrame({role: frame[name] for role, name in roles.items()})
    table.insert(0, "row", np.arange(len(table)))
    table["time"] = pd.to_datetime(table["time"], errors="coerce").astype("datetime64[s]")
    for role in {"lon", "lat"} & set(roles):
        table[role] = pd.to_numeric(table[role], errors="coerce")
    for role in {"category", "address"} & set(roles):
        table[role] = table[role].astype("str").astype("category")
    if "text" in roles:
        table["text"] = table["text"].astype("str").fillna("")
    table = table.dropna(subset=[role for role in ("time", "lon", "lat") if role in roles])
    table = table.sort_values("time", kind="stable", ignore_index=True)
    resolution: Resolution = "minute" if table["time"].dt.hour.any() else "day"
    skipped = {"no time or place": len(frame) - len(table)} if len(table) < len(frame) else {}
    name = Path(getattr(source, "name", source if isinstance(source, str) else "reports")).name
    return Reports(table, resolution, name, len(frame), skipped, Columns(**roles), tuple(frame))


def preview(source: Input | Sequence[Input]) -> pd.DataFrame:
    """The first rows, as text."""
    return _load(source).head(20).astype("str")


def _load(source: Input | Sequence[Input]) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    if isinstance(source, list | tuple):
        return pd.concat(map(_load, source), ignore_index=True)
    if hasattr(source, "seek"):
        source.seek(0)
    parquet = str(getattr(source, "name", source)).endswith(".parquet")
    return pd.read_parquet(source) if parquet else pd.read_csv(source)
