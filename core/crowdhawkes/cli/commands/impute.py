from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from crowdhawkes.cli.options import with_dataset
from crowdhawkes.cli.output import AsJson, Out, emit, progress, say, show, show_json

if TYPE_CHECKING:
    from crowdhawkes.missing.impute import Imputation
    from crowdhawkes.missing.sampler import Progress
    from crowdhawkes.replay import Replay

T = TypeVar("T")

app = typer.Typer()


@app.command()
@with_dataset
def impute(
    replay: "Replay",
    gap: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(metavar="START END", help="END is exclusive. Default: the gaps found."),
    ] = None,
    hide: Annotated[
        list[tuple[str, str]] | None,
        typer.Option(metavar="START END", help="Hold back a period, and check the estimate on it."),
    ] = None,
    only: Annotated[str | None, typer.Option(help="Model just the topic with this name.")] = None,
    background: Annotated[
        Literal["varying", "constant"] | None,
        typer.Option(help="Varying over time and space (the default), or constant as published."),
    ] = None,
    effort: Annotated[float, typer.Option(help="How long to sample before giving up.")] = 1,
    draws: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save the draws as netCDF, for ArviZ.")
    ] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Estimate the reports missing from gaps in the records. --out saves simulated ones."""
    from crowdhawkes.missing.gaps import gap_between
    from crowdhawkes.missing.impute import iter_impute

    gaps = [gap_between(*period) for period in gap] if gap else None
    hidden = [gap_between(*period) for period in hide or []]
    run = iter_impute(replay, gaps, hide=hidden, topic=only, background=background, effort=effort)
    result = _finish(run, "Sampling")
    for note in (*result.notes, result.posterior.verdict):
        say(note)
    if as_json:
        show_json(result.summary())
    else:
        show(_report(result))
    if draws is not None:
        draws.write_bytes(result.posterior.to_netcdf())
    if out is not None:
        emit(result.samples, out)


@app.command()
def validate(
    datasets: Annotated[int, typer.Option(help="For each model and each share missing.")] = 500,
    seed: Annotated[int, typer.Option(min=0, help="For the simulations and the sampler.")] = 0,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Test the missing-events sampler on simulated data (Cook, Gelman and Rubin)."""
    from crowdhawkes.missing.validation import iter_validate

    result = _finish(iter_validate(datasets, seed=seed), "Validating")
    if as_json:
        show_json({"passed": result.passed, "tests": result.tests.to_dict("records")})
    else:
        show(f"{result.tests.to_string(index=False, float_format='{:.3f}'.format)}\n")
        show(result.verdict)
    if out is not None:
        emit(result.quantiles, out)
    raise typer.Exit(0 if result.passed else 1)


def _finish(run: Iterator["Progress[T]"], label: str) -> T:
    from crowdhawkes.missing.sampler import result_of

    with progress(label) as advance:
        return result_of(run, advance)


def _report(result: "Imputation") -> str:
    parts = [result.sentence]
    if len(result.gaps) > 1:
        parts.append(result.gaps.to_string(index=False, float_format="{:.0f}".format))
    parameters = result.posterior.parameters.rename_axis(index=None)
    title = f"A {result.posterior.series.model} model, in days and metres:"
    parts.append(f"{title}\n{parameters.to_string(float_format='{:.4g}'.format)}")
    return "\n\n".join(parts)
