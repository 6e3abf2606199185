"""Filling each role that the user left open. No column gets two."""

from collections.abc import Callable

import pandas as pd

from crowdhawkes.reports.columns import what, when, where
from crowdhawkes.settings import Columns


def find_columns(sample: pd.DataFrame, given: Columns) -> Columns:
    """The given columns and those found. A role that has none is ``None``."""
    roles: dict[str, str | None] = dict(given)

    def without(*taken: str | None) -> pd.DataFrame:
        return sample.drop(columns=[name for name in taken if name])

    def fill(role: str, find: Callable[[pd.DataFrame], str | None]) -> None:
        if roles[role] is None:
            roles[role] = find(without(*roles.values()))

    fill("time", when.find_time)
    if time := roles["time"]:
        fill("clock", lambda free: when.find_clock(free, time, when.try_dates(sample, time)))
    if "" in (given.lon, given.lat):
        roles["lon"] = roles["lat"] = ""
    elif not (given.lon and given.lat):
        free = without(roles["time"], roles["clock"])
        roles["lon"], roles["lat"] = where.find_place(free, given.lon, given.lat)
    fill("text", what.find_text)
    fill("category", what.find_category)
    fill("address", what.find_address)
    return Columns(**{role: name or None for role, name in roles.items()})
