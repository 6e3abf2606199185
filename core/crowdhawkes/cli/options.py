"""The options that every command on a dataset shares."""

import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from crowdhawkes.cli.output import say
from crowdhawkes.errors import InputError

if TYPE_CHECKING:
    from crowdhawkes.replay import Replay
    from crowdhawkes.reports.table import Reports
    from crowdhawkes.settings import Settings

Command = Callable[..., None]

HOW_TO_CONFIRM = "Confirm gaps in the dashboard, and pass its file with --settings."
_OUTPUTS = ("out", "draws", "changes", "hotspots", "shares")
_INPUTS = ("files", "settings_file", "boundary", "areas", "streets")


def _option(panel: str, name: str, kind: Any, text: str, flag: str = "") -> inspect.Parameter:
    flag = flag or f"--{name.replace('_', '-')}"
    option = typer.Option(flag, help=text, rich_help_panel=panel, show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


_reading = functools.partial(_option, "Reading (columns are found by themselves where clear)")
_modelling = functools.partial(_option, "Modelling")
_Seeding = Literal["categories", "words", "first_reports", "builtin"]

_FILES = inspect.Parameter(
    "files",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Reports. Without any, the simulated city."),
    ],
)
_READING = (
    _reading("time", str, "The column of dates, or of dates and times."),
    _reading("clock", str, "The column of times of day, if apart from the date."),
    _reading("lon", str, "The column of longitudes, eastings or whole points."),
    _reading("lat", str, "The column of latitudes or northings."),
    _reading("text", str, "The column of narratives; '' for none."),
    _reading("category", str, "The column of categories; '' for none."),
    _reading("address", str, "The column of block addresses; '' for none."),
    _reading("crs", str, "The coordinate system of projected places, such as EPSG:2913."),
    _reading("timezone", str, "The city's zone, such as America/Chicago."),
    _reading("day_first", bool, "How to read 01/02/2024.", "--day-first/--month-first"),
    _reading("time_only", bool, "Ignore places."),
    _reading("settings_file", Path, "Saved settings; other options override them.", "--settings"),
)
_MODELLING = (
    _modelling("boundary", Path, "A map file of the study area."),
    _modelling("areas", Path, "A map file of beats or neighbourhoods."),
    _modelling("cell_size", float, "The side of a cell in metres (150)."),
    _modelling("by", Literal["text", "category"], "Where topics come from (text, if any)."),
    _modelling("topics", int, "How many topics (10 by text, 20 by category, 15 built in)."),
    _modelling("seed_from", _Seeding, "What starts the topics."),
    _modelling(
        "seed_words", str, "'Bikes: bicycle lock; Noise: loud music', or a file of such lines."
    ),
    _modelling("vectors", str, "A word2vec file to use in place of the built-in words."),
    _modelling("rule", Literal["online", "paper"], "The default rules, or M&B's as published."),
    _modelling("seed", int, "For anything random."),
)


def with_dataset(command: Command) -> Command:
    """Give a command FILE and the shared options, in place of its first parameter, a ``Replay``."""
    return _with_shared(command, (_FILES, *_READING, *_MODELLING), _replay)


def with_inputs(command: Command) -> Command:
    """The same, for a command that reads for itself. It gets ``(files, settings)`` first."""
    return _with_shared(command, (_FILES, *_READING, *_MODELLING), _inputs)


def with_reading(command: Command) -> Command:
    """Only the reading options, and no FILE. The command gets them first, for ``settings_from``."""
    return _with_shared(command, _READING, dict)


def _inputs(options: dict[str, Any]) -> tuple[list[Path], "Settings"]:
    return options.pop("files") or [], settings_from(options)


def read(files: list[Path], settings: "Settings") -> "Reports":
    """Read files, and say what was skipped."""
    from crowdhawkes.reports.read import read_reports

    reports = read_reports(list(files), settings)
    if reports.skipped:
        reasons = "; ".join(f"{count:,} with {reason}" for reason, count in reports.skipped.items())
        say(f"Using {len(reports):,} of {reports.rows_read:,} rows. Skipped: {reasons}.")
    return reports


def warn_of_outage(replay: "Replay", day: float) -> None:
    """Say so if a forecast from this day is held down by a gap that nobody has confirmed."""
    from crowdhawkes.missing.gaps import find_gaps, forecast_caution

    if caution := forecast_caution(find_gaps(replay.reports), replay.gaps, day):
        say(f"{caution} {HOW_TO_CONFIRM}")


def _replay(options: dict[str, Any]) -> "Replay":
    from crowdhawkes.example.city import example_city, example_settings
    from crowdhawkes.replay import Replay

    if files := options.pop("files"):
        settings = settings_from(options)
        return Replay(read(files, settings), settings)
    say("No file given, so this is the simulated example city.")
    return Replay(example_city(), settings_from(options, example_settings()))


def settings_from(options: dict[str, Any], base: "Settings | None" = None) -> "Settings":
    """The saved settings, or ``base``, with each option that was given laid over them."""
    from crowdhawkes.settings import Settings
    from crowdhawkes.space.areas import read_areas, read_boundary

    given = {name: value for name, value in options.items() if value is not None}
    saved = given.pop("settings_file", None)
    readers: dict[str, Callable] = {
        "boundary": read_boundary,
        "areas": read_areas,
        "seed_words": _seed_words,
    }
    given |= {name: parse(given[name]) for name, parse in readers.items() if name in given}
    return (Settings.load(saved) if saved else base or Settings()).change(**given)


def _seed_words(text: str) -> dict[str, tuple[str, ...]]:
    from crowdhawkes.topics.seeding import parse_seed_words

    is_file = len(text) < 250 and Path(text).is_file()
    return parse_seed_words(Path(text).read_text("utf-8-sig", "replace") if is_file else text)


def _existing_files(options: dict[str, Any], names: Sequence[str]) -> list[Path]:
    given = [options.get(name) or [] for name in names]
    paths = [path for one in given for path in (one if isinstance(one, list) else [one])]
    return [path for path in paths if path.exists()]


def _with_shared(
    command: Command, shared: Sequence[inspect.Parameter], prepare: Callable[[dict], object]
) -> Command:
    @functools.wraps(command)
    def run(**options: Any) -> None:
        for output in _existing_files(options, _OUTPUTS):
            if any(map(output.samefile, _existing_files(options, _INPUTS))):
                raise InputError(f"{output} is also an input. Save the result under another name.")
        command(
            prepare({parameter.name: options.pop(parameter.name) for parameter in shared}),
            **options,
        )

    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [*(p.replace(kind=p.KEYWORD_ONLY) for p in own), *shared]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del run.__wrapped__
    return run
