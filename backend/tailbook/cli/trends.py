"""Trends, and the change points in them."""

from enum import StrEnum
from typing import Annotated

import typer

from tailbook.analysis.wording import format_change
from tailbook.cli import output
from tailbook.cli.common import Texts, given, group, repeated, server
from tailbook.client.api import Json, segment
from tailbook.measure.units import format_value

app = typer.Typer()
changes = group("Change points: lasting steps in an experiment's results.")

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 40


class State(StrEnum):
    NEW = "new"
    EXPECTED = "expected"
    INVESTIGATING = "investigating"
    FIXED = "fixed"


Branch = Annotated[str | None, typer.Option(metavar="NAME", help="Runs with this `branch` label.")]


@app.command()
def trends(
    experiment: Annotated[str | None, typer.Argument(metavar="EXPERIMENT")] = None,
    by: Annotated[str, typer.Option(metavar="AXIS", help="date, or a label such as commit.")] = "date",
    branch: Branch = None,
    metric: Annotated[Texts, repeated("--metric", "METRIC", "Only this primary metric.")] = None,
    param: Annotated[Texts, repeated("--param", "K=V", "Only the cells with this value.")] = None,
    last: Annotated[int, typer.Option(metavar="N", help="So many runs of each line.")] = _MOST_BARS,
) -> None:
    """Show an experiment's primary metrics over time.

    Without one, list the experiments that have results.
    """
    if experiment is None:
        columns = {
            "EXPERIMENT": lambda one: one["experiment"],
            "RUNS": lambda one: one["runs"],
            "LINES": lambda one: one["lines"],
            "LATEST": lambda one: output.moment(one["last_at"]),
            "OPEN REGRESSIONS": lambda one: one["open_regressions"] or "",
        }
        output.listing(server().get("/trends"), columns, "No experiment has results yet.")
        return
    query = {"by": by, "branch": branch, "metric": metric, "param": param, "last": last}
    output.result(server().get(f"/trends/{segment(experiment)}", **query), _print_trend)


@changes.command("list")
def list_changes(
    experiment: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    branch: Branch = None,
    state: Annotated[list[State] | None, typer.Option(show_default=False)] = None,
    only_open: Annotated[
        bool, typer.Option("--open", help="Only regressions that are new or being investigated.")
    ] = False,
    limit: Annotated[int, typer.Option(metavar="N")] = 50,
    cursor: Annotated[int | None, typer.Option(metavar="ID", help="Go on after this one.")] = None,
) -> None:
    """List change points, newest first."""
    query = {"experiment": experiment, "branch": branch, "state": state, "open": only_open}
    page = server().get("/change-points", **query, limit=limit, cursor=cursor)
    columns = {
        "ID": lambda one: one["id"],
        "DATE": lambda one: output.moment(one["at"]),
        "EXPERIMENT": lambda one: one["experiment"],
        "METRIC": lambda one: one["metric"],
        "CELL": lambda one: one["params"] | given(branch=one["branch"] or None),
        "CHANGE": _size,
        "DIRECTION": lambda one: one["direction"],
        "BETWEEN": lambda one: f"{_side(one['base'])} → {_side(one['candidate'])}",
        "STATE": _state,
    }
    output.listing(page["change_points"], columns, "There is no such change point.", page)
    if page["next_cursor"]:
        output.note(f"There are more: add --cursor {page['next_cursor']}")


@changes.command("show")
def show_change(change_id: Annotated[int, typer.Argument(metavar="ID", min=0)]) -> None:
    """Show a change point, with what else changed there."""
    output.result(server().get(f"/change-points/{change_id}"), _print_change)


@changes.command("mark")
def mark_changes(
    state: Annotated[State, typer.Argument(metavar="STATE", help=", ".join(State))],
    ids: Annotated[list[int], typer.Argument(metavar="ID")],
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, or where it is tracked.")] = None,
) -> None:
    """Set the state of change points."""
    marked = server().send("PATCH", "/change-points", json=given(ids=ids, state=state, note=note))
    output.result(marked, f"Marked {output.counted(len(marked), 'change point')} as {state}.")


def _size(change: Json) -> str:
    return "from 0" if change["change"] is None else format_change(change["change"])


def _state(change: Json) -> str:
    return f"{change['state']}{', withdrawn' * change['withdrawn']}"


def _side(side: Json) -> str:
    revision = (side["commit"] or "")[:12] or side["version"]
    return f"run {side['run_id']}" + (f" ({revision})" if revision else "")


def _bars(values: list[float]) -> str:
    low, high = min(values), max(values)
    return "".join(_BARS[round((value - low) / ((high - low) or 1) * (len(_BARS) - 1))] for value in values)


def _print_trend(trend: Json) -> None:
    rows = [
        (
            chart["metric"],
            line["params"],
            sum(point["runs"] for point in line["points"]),
            _bars([point["value"] for point in line["points"][-_MOST_BARS:]]),
            format_value(line["points"][-1]["value"], chart["unit"]),
            ", ".join(f"#{one['id']} {_size(one)} {one['state']}" for one in line["changes"]),
        )
        for chart in trend["charts"]
        for line in chart["lines"]
    ]
    if rows:
        output.table(("METRIC", "CELL", "RUNS", "TREND", "LATEST", "CHANGE POINTS"), rows)
    else:
        output.say(f"{trend['experiment']} has no such results.")
    if trend["branch"]:
        output.say(f"On the branch {trend['branch']}.")
    marks = {(m["place"], text) for chart in trend["charts"] for m in chart["marks"] for text in m["texts"]}
    for place, text in sorted(marks):
        output.say(f"Run {trend['places'][place]['run_ids'][0]}: {text}")
    for note in trend["notes"]:
        output.say(note)


def _print_change(change: Json) -> None:
    output.say(change["sentence"])
    output.say()
    output.fields(
        {
            "Experiment": change["experiment"],
            "Direction": change["direction"],
            "Date": output.moment(change["at"]),
            "Before": change["base"]["selector"],
            "After": change["candidate"]["selector"],
            "State": _state(change) + (f", set by {change['user']}" if change["user"] else ""),
            "Note": change["note"],
            "Page": server().url + change["path"],
            "Comparison": change["compare_path"] and server().url + change["compare_path"],
        }
    )
    if change["differences"]:
        output.say()
        output.table(
            ("ALSO CHANGED", "BEFORE", "AFTER"),
            ((f"{d['kind']} {d['name']}", d["base"], d["candidate"]) for d in change["differences"]),
        )
