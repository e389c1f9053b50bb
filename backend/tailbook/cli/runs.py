"""Finding, reading and managing runs that exist."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from tailbook.cli import follow, output
from tailbook.cli.common import BadInput, RunId, Texts, pairs, repeated, server
from tailbook.cli.filters import with_filters
from tailbook.cli.run_view import get_run, print_run, value_range
from tailbook.client.api import Json

app = typer.Typer()

_RUN_COLUMNS: dict[str, Callable[[Json], object]] = {
    "RUN": lambda run: f"{run['id']}{' ★' * run['starred']}{' baseline' * run['baseline']}",
    "EXPERIMENT": lambda run: run["experiment"],
    "STATE": lambda run: run["state"],
    "STARTED": lambda run: output.moment(run["started_at"] or run["created_at"]),
    "TITLE AND LABELS": lambda run: f"{run['title']} {output.spelled(run['labels'])}".strip(),
}
_QUEUE_COLUMNS: dict[str, Callable[[Json], object]] = {
    "RUN": lambda entry: entry["run"]["id"],
    "EXPERIMENT": lambda entry: entry["run"]["experiment"],
    "STAGE": lambda entry: entry["stage"],
    "HOSTS": lambda entry: entry["hosts"],
    "TRIALS": lambda entry: f"{entry['finished_trials']} of {entry['trials']}",
    "TIME LEFT": lambda entry: output.duration(entry["seconds_left"]),
    "WAITING FOR": lambda entry: follow.waiting_for(entry["waiting_for"]),
}
_EMPTY_QUEUE = "Nothing is running or waiting."


@app.command()
@with_filters
def runs(
    filters: Json,
    limit: Annotated[int, typer.Option(metavar="N")] = 50,
    cursor: Annotated[str | None, typer.Option(help="Go on where the last page ended.")] = None,
) -> None:
    """List runs, newest first."""
    page = server().get("/runs", **filters, limit=limit, cursor=cursor)
    chosen = {column["name"]: partial(_cell, column) for column in page["columns"]}
    columns = _RUN_COLUMNS | chosen if chosen else _WITH_RESULT
    output.listing(page["runs"], columns, "No runs match.", page)
    if page["next_cursor"] and not output.is_json():
        output.note(f"There are more: add --cursor {page['next_cursor']}")


def _headline(run: Json) -> str:
    return ", ".join(f"{each['metric']} {_range(each)}" for each in run["headline"][:2])


_WITH_RESULT = _RUN_COLUMNS | {"RESULT": _headline}


def _range(metric: Json) -> str:
    return value_range(metric["low"], metric["high"], metric)


def _cell(column: Json, run: Json) -> object:
    if not column["metrics"]:
        kind, _, name = column["name"].partition(":")
        return (run["labels"] if kind == "label" else run["params"] | run["matrix"]).get(name)
    found = [each for each in run["columns"] if each["metric"] in column["metrics"]]
    return ", ".join(
        f"{each['metric']} " * (each["metric"] != column["name"]) + _range(each) for each in found
    )


@app.command()
def home() -> None:
    """Show what regressed, what is running and what finished."""
    output.result(server().get("/home"), _print_home)


def _print_home(home: Json) -> None:
    output.say("Regressions")
    regressions: dict[str, Callable[[Json], object]] = {
        "ID": lambda change: change["id"],
        "EXPERIMENT": lambda change: change["experiment"],
        "STATE": lambda change: change["state"],
        "CHANGE": lambda change: change["sentence"],
    }
    output.listing(home["regressions"], regressions, "None is open.")
    output.say("\nRunning")
    output.listing(home["running"], _QUEUE_COLUMNS, _EMPTY_QUEUE)
    output.say("\nFinished")
    output.listing(home["finished"], _WITH_RESULT, "No run has finished yet.")


@app.command()
def show(run_id: RunId) -> None:
    """Show a run's parameters, hosts, results and findings."""
    output.result(get_run(run_id), print_run)


@app.command()
def logs(
    run_id: RunId,
    live: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the run ends.")] = False,
    trial: Annotated[
        int | None, typer.Option(metavar="N", help="Of the run's Nth trial; 0 is setup and teardown.")
    ] = None,
) -> None:
    """Print what a run's steps printed."""
    trial_id = _trial_id(run_id, trial) if trial else trial
    printer = follow.LogPrinter(run_id, output.note if output.is_json() else output.say, trial_id)
    if live:
        follow.follow(printer)
    if output.is_json():
        output.result({"jobs": [_with_output(job) for job in server().jobs(run_id, trial_id=trial_id)]}, "")
    else:
        printer.print_new()
        printer.end_line()
        if not printer.has_printed:
            output.note(f"No step has printed anything. `tailbook artifact list {run_id}` lists its files.")


def _trial_id(run_id: int, number: int) -> int:
    ids = {position: trial_id for trial_id, position in follow.trial_numbers(run_id).items()}
    if number not in ids:
        raise BadInput(f"--trial: run {run_id} has {output.counted(len(ids), 'trial')}, numbered from 1.")
    return ids[number]


def _with_output(job: Json) -> Json:
    texts = {each["name"]: "".join(text for text, _ in follow.pieces(each)) for each in follow.streams(job)}
    return {**job, "output": texts}


@app.command()
def cancel(run_id: RunId) -> None:
    """Stop a run. What it collected is kept, and its teardown runs."""
    run = server().post(f"/runs/{run_id}/cancel")
    output.result(run, f"Run {run_id} is {'being cancelled' if run['state'] == 'running' else run['state']}.")


@app.command()
def queue() -> None:
    """List the runs that hold hosts or wait for them."""
    output.listing(server().get("/queue"), _QUEUE_COLUMNS, _EMPTY_QUEUE)


@app.command()
def edit(
    run_id: RunId,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its new title.")] = None,
    label: Annotated[Texts, repeated("--label", "K=V", "Set a label; K= removes it.")] = None,
) -> None:
    """Change a run's title or labels."""
    changed = pairs("--label", label)
    if not changed and title is None:
        raise BadInput("Give --title TEXT or --label K=V.")
    if changed:
        # Only those that are named, so that what someone else sets meanwhile stays.
        added = {name: value for name, value in changed.items() if value}
        body = {"ids": [run_id], "set_labels": added, "remove_labels": list(changed.keys() - added.keys())}
        server().send("PATCH", "/runs", json=body)
    if title is not None:
        server().send("PATCH", f"/runs/{run_id}", json={"title": title})
    run = server().get(f"/runs/{run_id}", measurements="none")
    output.result(run, f"Changed run {run_id}.")


@app.command()
def lift_quarantine(run_id: RunId) -> None:
    """Give up on a run's teardown, and free its hosts."""
    output.result(server().post(f"/runs/{run_id}/lift-quarantine"), f"The hosts of run {run_id} are free.")
