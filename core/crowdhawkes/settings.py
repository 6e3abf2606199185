"""Every choice that shapes a run, as one versioned object with no reports in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from crowdhawkes.errors import InputError
from crowdhawkes.periods import DEFAULT_SHIFTS, Gap, Shift

FORMAT_VERSION = 1
MAX_TOPICS = 50
OTHER = "Other"
"""The topic of reports that fit no other."""

Rule = Literal["online", "paper"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Columns(_Frozen):
    """Which of a file's columns hold what. ``None`` means find it, and ``""`` means use none."""

    time: str | None = None
    clock: str | None = None
    """The time of day, where it is apart from the date."""
    lon: str | None = None
    lat: str | None = None
    """The same as ``lon`` where one column holds whole points."""
    text: str | None = None
    category: str | None = None
    address: str | None = None


class Area(_Frozen):
    """A named beat or neighbourhood."""

    name: str
    outline: str
    """A polygon as WKT, in longitude and latitude."""
    population: float | None = Field(default=None, ge=0)


class Settings(_Frozen):
    """How to read a file and model it. The defaults suit any city."""

    version: int = FORMAT_VERSION

    columns: Columns = Columns()
    crs: str | None = None
    timezone: str | None = None
    day_first: bool | None = None
    time_only: bool = False

    cell_size: float | None = Field(default=None, ge=10, le=1_000_000)
    """In metres. ``None`` is 150, or more where the area is too large for that."""
    boundary: str | None = None
    """The study area as WKT, in longitude and latitude."""
    areas: tuple[Area, ...] = ()

    by: Literal["text", "category"] | None = None
    topics: int | None = Field(default=None, ge=1, le=MAX_TOPICS)
    """How many, "Other" aside. ``None`` is 10 by text and 20 by category."""
    seed_from: Literal["categories", "words", "first_reports", "builtin"] | None = None
    seed_words: dict[str, tuple[str, ...]] = {}
    vectors: str | None = None
    """The path of a word2vec file to use in place of the built-in word table."""
    groups: dict[str, str] = {}
    """Category → the topic that it counts under."""
    names: dict[str, Annotated[str, Field(min_length=1)]] = {}
    """A topic's own name → the name shown for it."""

    rule: Rule = "online"
    shifts: tuple[Shift, ...] = Field(default=DEFAULT_SHIFTS, min_length=1, max_length=6)
    gaps: tuple[Gap, ...] = ()
    boxes: int | None = Field(default=None, ge=1, le=50)
    """Patrol boxes per area and shift. ``None`` is 3, or 20 where the whole city is one area."""
    patrol_topics: tuple[str, ...] = ()
    """The own names of the topics that patrol boxes aim at; if none, the combined map's."""
    struck: tuple[tuple[float, float], ...] = ()
    """The longitude and latitude of the middle of each patrol box that was struck out."""
    seed: int = Field(default=0, ge=0, lt=2**32)

    tile_style: str = "https://basemaps.cartocdn.com/gl/positron-gl-style/style.json"

    @field_validator("version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError("they were saved by a newer crowdhawkes; upgrade to open them")
        return version

    @field_validator("shifts")
    @classmethod
    def _are_distinct(cls, shifts: tuple[Shift, ...]) -> tuple[Shift, ...]:
        if min(len({s.name for s in shifts}), len({s.start_hour for s in shifts})) < len(shifts):
            raise ValueError("each shift needs its own name and its own starting hour")
        return shifts

    def change(self, **changes: Any) -> Self:
        """A checked copy with some settings changed. A column's role (``time=``) counts as one."""
        columns = {role: changes.pop(role) for role in Columns.model_fields if role in changes}
        with _plain_errors():
            return self.model_validate(
                {**dict(self), "columns": {**dict(self.columns), **columns}, **changes}
            )

    def shown_names(self, own_names: Sequence[str]) -> list[str]:
        """Topics' names after renaming."""
        shown = [self.names.get(name, name) for name in own_names]
        if repeated := [name for name in shown if shown.count(name) > 1]:
            raise InputError(f"Two topics would be called {repeated[0]!r}. Give each its own name.")
        return shown

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)

    @classmethod
    def from_json(cls, saved: bytes) -> Self:
        with _plain_errors():
            return cls.model_validate_json(saved.decode("utf-8-sig", errors="replace"))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_json(Path(path).read_bytes())

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        # Fields are checked in order, so a newer version is named before its unknown fields.
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "the file"
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"These settings cannot be used ({field}): {reason}.") from None
