"""Cities whose datasets can be fetched by name."""

import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from crowdhawkes.bundled import DATA


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    address: str
    columns: dict[str, str]
    """The fields to fetch → the plain names that they are given."""
    end: date | None = None
    """The day after its last, if it is no longer added to."""


@cache
def presets() -> dict[str, Preset]:
    listed = tomllib.loads((DATA / "portals.toml").read_text(encoding="utf-8"))
    return {name: Preset(**fields) for name, fields in listed.items()}


def preset_for(address: str) -> Preset | None:
    return presets().get("-".join(address.lower().split()))


def latest_end(address: str) -> date:
    """The day after the last that a dataset can have."""
    preset = preset_for(address)
    return (preset and preset.end) or date.today() + timedelta(days=1)
