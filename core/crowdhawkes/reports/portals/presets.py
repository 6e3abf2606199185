"""Cities whose datasets can be fetched by name."""

import tomllib
from dataclasses import dataclass
from functools import cache

from crowdhawkes.bundled import DATA


@dataclass(frozen=True)
class Preset:
    title: str
    about: str
    address: str
    columns: dict[str, str]
    """The fields to fetch → the plain names that they are given."""


@cache
def presets() -> dict[str, Preset]:
    listed = tomllib.loads((DATA / "portals.toml").read_text(encoding="utf-8"))
    return {name: Preset(**fields) for name, fields in listed.items()}
