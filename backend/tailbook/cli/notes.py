from typing import Annotated

import typer

from tailbook.cli import output
from tailbook.cli.common import RunId, group, server

app = group("Notes on a run.")


@app.command("add")
def add_note(run: RunId, text: Annotated[str, typer.Argument(metavar="MARKDOWN")]) -> None:
    """Add a note to a run."""
    note = server().post(f"/runs/{run}/notes", {"text": text})
    output.result(note, f"Added note {note['id']} to run {run}.")


@app.command("list")
def list_notes(run: RunId) -> None:
    """Print a run's notes, the oldest first."""
    found = server().get(f"/runs/{run}/notes")
    texts = [f"{n['id']}  {n['author']}, {output.moment(n['created_at'])}\n{n['text']}" for n in found]
    output.result(found, "\n\n".join(texts) or f"Run {run} has no notes.")


@app.command("delete")
def delete_note(note: Annotated[int, typer.Argument(metavar="NOTE", min=0)]) -> None:
    """Delete a note of yours."""
    server().send("DELETE", f"/notes/{note}")
    output.result({"id": note}, f"Deleted note {note}.")
