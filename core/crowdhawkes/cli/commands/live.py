"""``crowdhawkes live``: creating, feeding and looking after the live model."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crowdhawkes.cli.follow import follow
from crowdhawkes.cli.home import Home
from crowdhawkes.cli.options import read, with_inputs
from crowdhawkes.cli.output import AsJson, Out, emit, say, show, show_json
from crowdhawkes.errors import InputError

if TYPE_CHECKING:
    from crowdhawkes.settings import Settings

Inputs = tuple[list[Path], "Settings"]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

live = typer.Typer(
    help="The live model, which residents and feeds report to.", no_args_is_help=True
)
app = typer.Typer()
app.add_typer(live, name="live")


@live.command()
@with_inputs
def init(
    inputs: Inputs,
    home: Home = None,
    name: Annotated[str | None, typer.Option(help="Shown to the public.")] = None,
    cap: Annotated[
        int | None,
        typer.Option(help="Most anonymous reports that count per day, cell and topic (3)."),
    ] = None,
    delay: Annotated[
        int, typer.Option(help="Days to wait for an agency's records before releasing a week.")
    ] = 0,
    yes: Yes = False,
) -> None:
    """Create the live model from FILE, or empty from --boundary, --areas or --time-only."""
    from crowdhawkes.example.city import example_city, example_settings
    from crowdhawkes.live.draft import NAME, Draft, refuse_if_present

    refuse_if_present(home)
    files, settings = inputs
    if files or settings.boundary or settings.areas or settings.time_only:
        reports = read(files, settings) if files else None
    else:
        say("No file or boundary given, so this is the simulated example city.")
        reports, town = example_city(), example_settings()
        settings, name = (
            settings.change(boundary=town.boundary, areas=town.areas),
            name or reports.name,
        )
    draft = Draft.of(settings, reports, name=name or NAME, cap=cap, delay=delay)
    show("\n- ".join(["Once this model is served, all of this is public:", *draft.preview()]))
    for topic, words in draft.public_words().iterrows():
        lines = [f"{kind}: {text}" for kind, text in words.items() if text]
        show("\n  ".join([str(topic), *lines]))
    if caution := draft.caution():
        show(caution)
    _confirm("Create it?", yes)
    say(f"Created {draft.create(home).file}. Start the public server with `crowdhawkes serve`.")


@live.command()
@with_inputs
def add(
    inputs: Inputs,
    home: Home = None,
    feed: Annotated[
        str, typer.Option(help="A name for another series of files that covers the same days.")
    ] = "files",
) -> None:
    """Add an agency's own records. Rows that were added before are passed over."""
    from crowdhawkes.live.agency import add_file
    from crowdhawkes.live.store import Store

    files, settings = inputs
    store = Store.open(home)
    if not files:
        raise InputError("Name the file to add.")
    own = store.plan.settings
    settings = settings.change(timezone=settings.timezone or own.timezone, time_only=own.time_only)
    added = add_file(store, read(files, settings), feed)
    show(added.sentence())
    if added.too_late:
        say("Late rows need record ids, which `live follow` uses. For other records, use --feed.")


live.command()(follow)


@live.command()
def status(home: Home = None, as_json: AsJson = False) -> None:
    """Check the file, and say what it has learned and released."""
    from crowdhawkes.live.store import Store

    store = Store.open(home)
    store.check()
    if as_json:
        found = store.status()
        show_json({**asdict(found), "running_pai": store.running_pai().to_dict("records")})
    else:
        show("\n".join(store.status().sentences()))


@live.command()
def forecast(
    home: Home = None,
    origin: Literal["agency", "resident", "both"] = "both",
    days: Annotated[float, typer.Option(min=0.01, max=366, help="How many, from today.")] = 1,
    out: Out = None,
) -> None:
    """Expected reports per topic and cell. This is for staff: it has no privacy noise."""
    from crowdhawkes.live.plan import ORIGINS
    from crowdhawkes.live.source import LiveSource
    from crowdhawkes.live.store import Store

    source = LiveSource(Store.open(home), ORIGINS if origin == "both" else [origin])
    emit(source.forecast(source.end_day, days).table(), out)


@live.command()
def backup(file: Path, home: Home = None) -> None:
    """Copy the live model to FILE. The server may keep running."""
    from crowdhawkes.live.backup import back_up
    from crowdhawkes.live.store import Store

    back_up(Store.open(home), file)
    say(f"Wrote {file}. Keep it as private as the live model itself.")


@live.command()
def restore(file: Path, home: Home = None, yes: Yes = False) -> None:
    """Put a backup in the live model's place. Stop the server first."""
    from crowdhawkes.live import backup, database

    if database.exists(home):
        _confirm("Replace the live model with this backup?", yes)
    replaced = backup.restore(file, home)
    say(
        f"Restored {file}." + (f" The file that it replaces is now {replaced}." if replaced else "")
    )


@live.command()
def reset(origin: Literal["agency", "resident"], home: Home = None, yes: Yes = False) -> None:
    """Forget all that one origin has taught the model, as after a spam campaign."""
    from crowdhawkes.live.store import Store

    store = Store.open(home)
    _confirm(f"Forget every {origin} report? This cannot be undone.", yes)
    store.reset(origin)
    say(f"Every {origin} report is forgotten. Releases that were already made stay as they are.")


def _confirm(question: str, yes: bool) -> None:
    if not yes and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
        raise InputError("Nothing was changed. To go ahead without being asked, add --yes.")
