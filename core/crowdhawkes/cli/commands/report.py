"""``crowdhawkes report``: the reporter form, for a terminal."""

import sys
from typing import Annotated

import typer

from crowdhawkes.cli.output import say, show_json

app = typer.Typer()


@app.command()
def report(
    text: Annotated[str, typer.Argument(help="What happened; - reads it from stdin. Never sent.")],
    server: Annotated[str, typer.Option(help="The server's address.")] = "http://127.0.0.1:8000",
    lon: Annotated[float | None, typer.Option(help="With --lat, where. Never sent.")] = None,
    lat: float | None = None,
    area: Annotated[str | None, typer.Option(help="A neighbourhood, in place of a point.")] = None,
    topic: Annotated[
        str | None, typer.Option(help="A topic, in place of the suggested one.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(help="A word to leave out. May be repeated.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the message only.")] = False,
) -> None:
    """Send a cell, a topic and up to three common words. This is not an emergency line."""
    from crowdhawkes.live.client import Reporter

    reporter = Reporter.connect(server)
    message = reporter.compose(sys.stdin.read() if text == "-" else text, lon, lat, area, topic)
    unwanted = {word.lower() for word in without or []}
    message = message.model_copy(update={"words": [w for w in message.words if w not in unwanted]})
    show_json(message)
    name = reporter.checkout.topics[message.topic].name
    if dry_run:
        say(f"This would be sent, under {name}. Nothing was.")
    else:
        reporter.send(message)
        say(f"Received, under {name}. This is not an emergency line: nobody will come or reply.")
