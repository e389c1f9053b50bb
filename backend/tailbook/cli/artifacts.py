import sys
from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli import follow, output
from tailbook.cli.common import BadInput, RunId, group, server
from tailbook.cli.streams import save_download
from tailbook.measure.units import format_value

app = group("Raw outputs, as the tools wrote them.")


@app.command("list")
def list_artifacts(run_id: RunId) -> None:
    """List what a run's steps printed and collected, or what was imported."""
    artifacts = [
        {**artifact, "trial_id": job["trial_id"], "step": job["name"], "host": job["host"]}
        for job in server().jobs(run_id)
        for artifact in job["artifacts"]
    ]
    if not artifacts:
        of_import = server().get(f"/runs/{run_id}/artifacts")
        artifacts = [{**artifact, "trial_id": None, "step": None, "host": None} for artifact in of_import]
    numbers = follow.trial_numbers(run_id)
    output.listing(
        artifacts,
        {
            "ID": lambda artifact: artifact["id"],
            "TRIAL": lambda artifact: numbers.get(artifact["trial_id"]),
            "STEP": lambda artifact: artifact["step"],
            "HOST": lambda artifact: artifact["host"],
            "NAME": lambda artifact: artifact["name"],
            "SIZE": lambda artifact: format_value(artifact["size"], "B"),
        },
        f"Run {run_id} has no artifacts.",
    )


@app.command()
def download(
    artifact_id: Annotated[int, typer.Argument(metavar="ID")],
    path: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Else standard output.")
    ] = None,
) -> None:
    """Write an artifact's exact bytes."""
    if path is None and (output.is_json() or sys.stdout.isatty()):
        raise BadInput("An artifact may be binary; give --output FILE, or redirect standard output.")
    with server().download(f"/artifacts/{artifact_id}") as pieces:
        if path is None:
            sys.stdout.buffer.writelines(pieces)
        else:
            save_download(pieces, path, id=artifact_id)
