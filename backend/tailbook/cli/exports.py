import codecs
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, Texts, repeated, server
from tailbook.cli.filters import with_filters
from tailbook.cli.streams import save_download
from tailbook.client.api import Json

app = typer.Typer()

Format = Literal["csv", "json", "parquet"]


@app.command()
@with_filters
def export(
    table: Annotated[
        Literal["runs", "trials", "scalars", "series", "histograms"],
        typer.Argument(metavar="runs|trials|scalars|series|histograms"),
    ],
    select: Annotated[
        Texts,
        typer.Argument(metavar="SELECTOR", help="Such as 12 or baseline:fio, in place of filters."),
    ] = None,
    path: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Else standard output.")
    ] = None,
    format: Annotated[Format | None, typer.Option(help="By default FILE's suffix, else csv.")] = None,
    only: Annotated[Texts, repeated("--only", "METRIC", "Of the measurements, only this.")] = None,
    all_trials: Annotated[
        bool, typer.Option("--all-trials", help="Measurements of failed, invalid and excluded trials too.")
    ] = False,
    limit: Annotated[int | None, typer.Option(metavar="N", help="The first N runs; else all.")] = None,
    *,
    filters: Json,
) -> None:
    """Export results as CSV, JSON or Parquet, in base units."""
    chosen = _format(format, path)
    query = filters | {
        "select": select,
        "format": chosen,
        "only": only,
        "all_trials": all_trials,
        "limit": limit,
    }
    with server().download(f"/export/{table}", **query) as pieces:
        if path is None:
            _print(pieces)
        else:
            save_download(pieces, path)


def _print(pieces: Iterator[bytes]) -> None:
    if sys.stdout.isatty():
        for text in codecs.iterdecode(pieces, "utf-8"):
            output.say(text, end="")
    else:
        sys.stdout.buffer.writelines(pieces)


def _format(given: Format | None, path: Path | None) -> str:
    if path:
        suffix = path.suffix[1:].lower()
        return given or (suffix if suffix in get_args(Format) else "csv")
    if output.is_json() and given not in (None, "json"):
        raise BadInput(f"--json and --format {given} both want standard output; give --output FILE.")
    if given == "parquet" and sys.stdout.isatty():
        raise BadInput("Parquet is binary; give --output FILE, or redirect standard output.")
    return given or ("json" if output.is_json() else "csv")
