"""What is fixed when a live model is created."""

from functools import cached_property

from pydantic import Field

from crowdhawkes.hawkes.forecaster import Domain
from crowdhawkes.live.city_map import CityMap
from crowdhawkes.live.database import Database
from crowdhawkes.live.stored import Stored
from crowdhawkes.settings import Area, Settings

AGENCY, RESIDENT = ORIGINS = ("agency", "resident")

CAP = 3
TIME_ONLY_CAP = 50
MAX_DELAY = 60
MAX_NAME = 80


class Plan(Stored):
    name: str = Field(min_length=1, max_length=MAX_NAME)
    timezone: str | None
    """``None`` is the server's own."""
    map: CityMap
    areas: tuple[Area, ...]
    """As they were given, for the staff's maps."""
    topics: tuple[str, ...]
    """The last takes whatever fits no other."""
    police_found: tuple[int, ...]
    """The topics that do not steer the others' forecasts."""
    seed_words: tuple[tuple[str, ...], ...]
    categories: dict[str, int]
    """An agency's category → its topic. Where this is empty, records go by their text."""
    vectors: str | None
    cap: int = Field(ge=1)
    """The most anonymous reports that count in one day, cell and topic."""
    delay: int = Field(ge=0, le=MAX_DELAY)
    """Days between the end of a week and its release, for an agency's records to arrive in."""

    @classmethod
    def of(cls, database: Database) -> "Plan":
        return cls.unpack(database.execute("SELECT body FROM plan").fetchone()[0])

    @cached_property
    def settings(self) -> Settings:
        """For reading records, and for the staff's pages."""
        return Settings().change(
            timezone=self.timezone, time_only=not self.map.grid.has_places, areas=self.areas
        )

    def domain(self, first_day: int) -> Domain:
        return Domain(self.map.grid, len(self.topics), first_day, "day", unshared=self.police_found)
