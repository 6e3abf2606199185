"""``crowdhawkes serve``: the public server."""

from pathlib import Path
from typing import Annotated

import typer

from crowdhawkes.cli.home import Home
from crowdhawkes.cli.output import say

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    home: Home = None,
    proxy: Annotated[
        list[str] | None,
        typer.Option(help="The address or network of your HTTPS proxy. May be repeated."),
    ] = None,
    rate: Annotated[str, typer.Option(help="Reports allowed per sender.")] = "20/hour; 40/day",
    secrets: Annotated[
        Path | None,
        typer.Option(help="Staff sign-in settings (secrets.toml beside the live model)."),
    ] = None,
) -> None:
    """Serve the Community page, the reporter form and their API to a network."""
    from crowdhawkes.live.store import Store
    from crowdhawkes.web import public
    from crowdhawkes.web.access import Staff

    store = Store.open(home)
    store.check()
    file = secrets or store.file.with_name("secrets.toml")
    staff = Staff.load(file) if secrets or file.exists() else Staff()
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    say(f"Community: {url}/\nReporter form: {url}/report/\nAPI: {url}/api/docs")
    say(
        "Staff pages need a sign-in." if staff.auth else f"Staff pages are off: there is no {file}."
    )
    if not proxy:
        say("Behind a proxy, name it with --proxy, or all visitors will share one rate limit.")
    public.serve(store, host, port, staff, proxy or [], rate)
