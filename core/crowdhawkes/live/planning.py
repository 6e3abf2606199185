"""Making a plan from settings and perhaps a dataset, and noting what the dataset gave to it."""

import shapely

from crowdhawkes.errors import InputError
from crowdhawkes.live.city_map import CityMap, footprint
from crowdhawkes.live.plan import CAP, MAX_DELAY, MAX_NAME, TIME_ONLY_CAP, Plan
from crowdhawkes.live.word_lists import UNLISTED
from crowdhawkes.model import lay_grid
from crowdhawkes.police_found import is_police_found
from crowdhawkes.reports.places import timezone_at
from crowdhawkes.reports.table import Reports
from crowdhawkes.settings import Settings
from crowdhawkes.space.areas import outline, polygon
from crowdhawkes.space.grid import Grid
from crowdhawkes.space.study_area import grid_around, grid_within
from crowdhawkes.topics.categories import CategoryTopics
from crowdhawkes.topics.seeding import TopicModel, builtin_topics, seed_topics
from crowdhawkes.topics.tokens import tokenise
from crowdhawkes.topics.words import WordTable, load_table

SEED_WORDS = 24
"""At most this many are taken from a dataset for each topic."""
BLOCK = 4
"""Without a boundary, the study area is made of blocks this many cells wide."""


def make_plan(
    settings: Settings, reports: Reports | None, name: str, cap: int | None, delay: int
) -> tuple[Plan, list[str]]:
    """The plan, and the public parts of it that were taken from the reports."""
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"The live model needs a name of up to {MAX_NAME} characters.")
    if not 0 <= delay <= MAX_DELAY or (cap is not None and cap < 1):
        raise InputError(f"The delay must be from 0 to {MAX_DELAY} days, and the cap at least 1.")
    grid, table = _grid(settings, reports), load_table(settings.vectors)
    model = seed_topics(reports, settings.change(rule="online"))
    chosen = _chosen_seeds(model, settings)
    plan = Plan(
        name=name,
        timezone=_timezone(settings, reports, grid),
        map=CityMap.of(grid, settings.areas),
        areas=settings.areas if grid.has_places else (),
        topics=tuple(settings.shown_names(model.names)),
        police_found=tuple(at for at, own in enumerate(model.names) if is_police_found(own)),
        seed_words=chosen or _everyday_seeds(model, table),
        categories=model.topic_of if isinstance(model, CategoryTopics) else {},
        vectors=table.path or None,
        cap=cap or (CAP if grid.has_places else TIME_ONLY_CAP),
        delay=delay,
    )
    taken = {
        "the study area": grid.has_places and not (settings.boundary or settings.areas),
        "the topics, with their seed words": not chosen,
        "which weeks it covers": reports is not None,
    }
    return plan, [part for part, is_taken in taken.items() if is_taken]


def _chosen_seeds(model: TopicModel, settings: Settings) -> tuple[tuple[str, ...], ...] | None:
    """The seed words, if all are the user's own or built in."""
    if isinstance(model, CategoryTopics):
        return None
    given = settings.seed_words or builtin_topics()
    for name, seeds in zip(model.names, model.seed_words, strict=True):
        if not set(seeds) <= set(tokenise(" ".join(given.get(name, ())))):
            return None
    return model.seed_words


def _everyday_seeds(model: TopicModel, table: WordTable) -> tuple[tuple[str, ...], ...]:
    """Of a dataset's seeds, or its categories' names, only the everyday words."""
    everyday = {table.words[row] for row in table.everyday} - UNLISTED
    named = [*map(tokenise, model.names[:-1]), []]
    seeds = named if isinstance(model, CategoryTopics) else model.seed_words
    return tuple(tuple(w for w in words if w in everyday)[:SEED_WORDS] for words in seeds)


def _timezone(settings: Settings, reports: Reports | None, grid: Grid) -> str | None:
    known = settings.timezone or (reports.timezone if reports else None)
    if known or not grid.has_places:
        return known
    return timezone_at(*grid.centres().median())


def _grid(settings: Settings, reports: Reports | None) -> Grid:
    if settings.time_only or (reports is not None and not reports.has_places):
        return Grid.time_only()
    if boundary := settings.boundary or (settings.areas and outline(settings.areas)):
        return grid_within(polygon(boundary), settings.cell_size)
    if reports is None:
        raise InputError("A live model needs a boundary, some named areas, or to be time-only.")
    # Cells drawn around the reports themselves would point at each lone one.
    size = lay_grid(reports, settings).cell_size
    lon, lat = reports.table["lon"].to_numpy(), reports.table["lat"].to_numpy()
    blocks = shapely.get_parts(footprint(grid_around(lon, lat, BLOCK * size)))
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(blocks)))
    return grid_within(filled.buffer(-1e-5, join_style="mitre"), size)
