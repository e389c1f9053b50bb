"""Keeping history in order: stars, labels, the trash, baselines and saved views."""

from typing import Annotated
from urllib.parse import urlencode

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, RunId, Texts, group, pairs, repeated, server
from tailbook.cli.filters import find_view, with_filters
from tailbook.client.api import Json, segment

app = typer.Typer()
baselines = group("The run that baseline:EXPERIMENT selects.")
views = group("Filters, columns and an order, saved under a name.")

RunIds = Annotated[list[int], typer.Argument(metavar="RUN")]


def _change(run_ids: list[int], done: str, **change: object) -> None:
    runs = server().send("PATCH", "/runs", json={"ids": run_ids, **change})
    output.result(
        runs, done.format(f"run {runs[0]['id']}" if len(runs) == 1 else output.counted(len(runs), "run"))
    )


@app.command()
def star(run_ids: RunIds) -> None:
    """Star runs, for the whole team."""
    _change(run_ids, "Starred {}.", starred=True)


@app.command()
def unstar(run_ids: RunIds) -> None:
    """Take the stars off runs."""
    _change(run_ids, "Unstarred {}.", starred=False)


@app.command()
def label(
    run_ids: RunIds,
    added: Annotated[Texts, repeated("--set", "K=V", "Add or change this label.")] = None,
    removed: Annotated[Texts, repeated("--remove", "K", "Remove this label.")] = None,
) -> None:
    """Set or remove labels on runs. Their other labels stay."""
    if not (added or removed):
        raise BadInput("Give --set K=V or --remove K.")
    _change(run_ids, "Labelled {}.", set_labels=pairs("--set", added), remove_labels=removed or [])


@app.command()
def trash(run_ids: RunIds) -> None:
    """Put runs in the trash."""
    _change(run_ids, "Put {} in the trash; `tailbook untrash` undoes that.", trashed=True)


@app.command()
def untrash(run_ids: RunIds) -> None:
    """Take runs out of the trash."""
    _change(run_ids, "Restored {}.", trashed=False)


@baselines.command()
def pin(run_id: RunId) -> None:
    """Make a run its experiment's baseline, in place of any other."""
    pinned = server().post("/baselines", {"run_id": run_id})
    output.result(pinned, f"{pinned['selector']} now selects run {run_id}.")


@baselines.command()
def unpin(experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT")]) -> None:
    """Leave an experiment without a baseline."""
    server().send("DELETE", f"/baselines/{segment(experiment)}")
    output.result({"experiment": experiment}, f"{experiment} has no baseline now.")


@baselines.command("list")
def list_baselines() -> None:
    """List the experiments that have a baseline."""
    output.listing(
        server().get("/baselines"),
        {
            "EXPERIMENT": lambda one: one["run"]["experiment"],
            "RUN": lambda one: f"{one['run']['id']}{' (in the trash)' if one['run']['trashed_at'] else ''}",
            "TITLE": lambda one: one["run"]["title"],
            "PINNED": lambda one: output.moment(one["pinned_at"]),
            "BY": lambda one: one["pinned_by"],
        },
        "No experiment has a baseline; `tailbook baseline pin RUN` sets one.",
    )


def _page(view: Json) -> str:
    query = {name: "true" if value is True else value for name, value in view["query"].items()}
    return f"{server().url}/history?{urlencode(query, doseq=True)}"


@views.command()
@with_filters
def save(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    filters: Json,
    shared: Annotated[bool, typer.Option("--shared", help="Let the whole team see it.")] = False,
) -> None:
    """Save a view, in place of your own of that name."""
    view = server().post("/views", {"name": name, "query": filters, "shared": shared})
    output.result(view, f"Saved {view['name']}: {_page(view)}")


@views.command("list")
def list_views() -> None:
    """List your views, and those that others share."""
    output.listing(
        server().get("/views"),
        {
            "ID": lambda view: view["id"],
            "NAME": lambda view: view["name"],
            "OWNER": lambda view: view["owner"],
            "SHARED": lambda view: view["shared"],
            "QUERY": lambda view: view["query"],
        },
        "There are no views; `tailbook view save NAME` takes the options of `tailbook runs`.",
    )


@views.command()
def delete(view: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Delete a view."""
    found = find_view(view)
    server().send("DELETE", f"/views/{found['id']}")
    output.result(found, f"Deleted {found['name']}.")
