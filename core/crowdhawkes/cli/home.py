"""The option that says where the live model is."""

from pathlib import Path
from typing import Annotated

import typer

Home = Annotated[
    Path | None,
    typer.Option(
        file_okay=False,
        help="The live model's folder (by default $CROWDHAWKES_HOME, or your data folder).",
        show_default=False,
    ),
]
