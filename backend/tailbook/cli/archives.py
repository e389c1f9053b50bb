from typing import Annotated

import typer

from tailbook.cli import follow, output, progress
from tailbook.cli.common import RunId, given, group, server
from tailbook.cli.files import STANDARD_INPUT
from tailbook.cli.streams import opened, written_whole
from tailbook.measure.units import format_value

app = group("A run as one file that another Tailbook imports.")


@app.command()
def export(
    run_id: RunId,
    name: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Else run-N.tailbook; - is standard output."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Write a run's archive."""
    name = name or f"run-{run_id}.tailbook"
    with (
        written_whole(name, force=force) as file,
        server().download(f"/runs/{run_id}/archive") as pieces,
        progress.transfer(name, None) as advance,
    ):
        size = sum(map(file.write, progress.counted(pieces, advance)))
    if name != STANDARD_INPUT:
        document = {"id": run_id, "path": name, "size": size}
        output.result(document, f"Wrote run {run_id} to {name} ({format_value(size, 'B')}).")


@app.command("import")
def import_archive(
    name: Annotated[str, typer.Argument(metavar="FILE", help="- is standard input.")],
    experiment: Annotated[
        str | None, typer.Option(metavar="NAME", help="File it here, and not under the name that it has.")
    ] = None,
) -> None:
    """Make a run of an archive, and wait until it is parsed."""
    with opened(name) as pieces:
        options = given(experiment=experiment, wait=0)
        reply = server().send("POST", "/archives", content=pieces, params=options, timeout=None)
    follow.until_parsed(run_id := reply["run"]["id"])
    run = server().get(f"/runs/{run_id}", measurements="none")
    said = f"Imported as run {run['id']}" if reply["created"] else f"It is here already, as run {run['id']}"
    warnings = [one["message"] for one in run["findings"] if one["code"] == "differs-from-archive"]
    output.result(reply | {"run": run}, "\n".join([f"{said}: {server().url}/runs/{run['id']}", *warnings]))
