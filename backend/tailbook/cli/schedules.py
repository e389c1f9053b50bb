"""Runs that the server submits by the clock."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from tailbook.cli import output, requests, submit
from tailbook.cli.common import BadInput, given, group, server
from tailbook.cli.experiments import upload
from tailbook.client.api import Json, segment

app = group("Runs that the server submits by a cron expression.")

_CRON = typer.Option(metavar="'M H DOM MON DOW'", help="When, such as '30 2 * * MON-FRI'.")
_ZONE = typer.Option("--zone", metavar="ZONE", help="Such as Europe/Berlin.")
Version = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Keep to this version of the spec; 0 is the newest.")
]
FromRun = Annotated[int | None, typer.Option(metavar="RUN", min=1, help="Submit what this run did.")]


@app.command()
@requests.with_options
def add(
    name: str,
    cron: Annotated[str, _CRON],
    experiment: Annotated[str | None, typer.Argument(metavar="EXPERIMENT")] = None,
    zone: Annotated[str, _ZONE] = "UTC",
    from_run: FromRun = None,
    version: Version = None,
    as_mine: requests.AsMine = False,
    *,
    options: Json,
) -> None:
    """Schedule a saved experiment, with the options of `tailbook run`, or what an earlier run did."""
    if (experiment is None) == (from_run is None):
        raise BadInput("Give either an experiment's name or --from-run.")
    request = _changed(_like(from_run) if from_run else {"experiment": experiment}, options, version)
    body = {"name": name, "cron": cron, "zone": zone, "request": requests.vouched(request, as_mine)}
    output.result(server().post("/schedules", body), _print)


@app.command()
@requests.with_options
def change(
    name: str,
    cron: Annotated[str | None, _CRON] = None,
    zone: Annotated[str | None, _ZONE] = None,
    from_run: FromRun = None,
    version: Version = None,
    as_mine: requests.AsMine = False,
    *,
    options: Json,
) -> None:
    """Change when it runs or, if it is yours, what it runs."""
    stored = server().get(_path(name))["request"]
    request = requests.vouched(_changed(_like(from_run) if from_run else stored, options, version), as_mine)
    body = given(cron=cron, zone=zone, request=None if request == stored else request)
    output.result(server().send("PATCH", _path(name), json=body), _print)


@app.command("list")
def list_schedules() -> None:
    """List the schedules, with their next time and last result."""
    output.listing(
        server().get("/schedules"),
        {
            "NAME": lambda schedule: schedule["name"],
            "EXPERIMENT": lambda schedule: schedule["request"]["experiment"],
            "CRON": lambda schedule: schedule["cron"],
            "NEXT": lambda schedule: _next_times(schedule)[0],
            "OWNER": lambda schedule: schedule["owner"]["name"],
            "LAST": _last_result,
        },
        "No schedules. Make one with `tailbook schedule add NAME --from-run RUN --cron '30 2 * * *'`.",
    )


@app.command()
def show(name: str) -> None:
    """Show what a schedule runs, its next times and its last result."""
    output.result(server().get(_path(name)), _print)


@app.command()
def pause(name: str) -> None:
    """Submit nothing until it is resumed."""
    output.result(server().send("PATCH", _path(name), json={"paused": True}), f"Paused {name}.")


@app.command()
def resume(name: str) -> None:
    """Go on from the next time. Those that passed are not made up for."""
    schedule = server().send("PATCH", _path(name), json={"paused": False})
    output.result(schedule, f"{name} next runs at {_next_times(schedule)[0]}.")


@app.command("run")
def run_now(name: str, wait: submit.Wait = False) -> None:
    """Submit its run now, as its owner."""
    run_id = server().post(f"{_path(name)}/run")["last_run"]["id"]
    submit.report(server().progress(run_id), wait)


@app.command()
def remove(name: str) -> None:
    """Delete a schedule. Its runs stay."""
    server().send("DELETE", _path(name))
    output.result({"name": name}, f"Removed the schedule {name}.")


def _path(name: str) -> str:
    return f"/schedules/{segment(name)}"


def _like(run_id: int) -> Json:
    # The server gives each run the label of its own schedule.
    request = server().get(f"/runs/{run_id}/request")
    return requests.amended(request, {"version": None, "labels": {"schedule": ""}})


def _changed(request: Json, options: Json, version: int | None) -> Json:
    pinned = {} if version is None else {"version": version or None}
    return requests.amended(request, options | {"files": upload(options["files"])}) | pinned


def _next_times(schedule: Json) -> list[str]:
    times = (
        datetime.fromisoformat(time).astimezone(ZoneInfo(schedule["zone"])) for time in schedule["next_times"]
    )
    return [f"{time:%a %Y-%m-%d %H:%M %Z}" for time in times] or ["paused"]


def _last_result(schedule: Json) -> str:
    if schedule["reason"]:
        return f"{schedule['outcome']} at {output.moment(schedule['fired_at'])}: {schedule['reason']}"
    return "run {id} {state}".format_map(schedule["last_run"]) if schedule["last_run"] else "has not run"


def _print(schedule: Json) -> None:
    request = schedule["request"]
    version = f"version {request['version']}" if request["version"] else "its newest version"
    output.fields(
        {
            "Schedule": schedule["name"],
            "When": f"{schedule['in_words']}, in {schedule['zone']} ({schedule['cron']})",
            "Next": "; ".join(_next_times(schedule)[:3]),
            "Runs as": schedule["owner"]["name"],
            "Experiment": f"{request['experiment']}, {version}",
            "Hosts": request["hosts"].get("") or request["hosts"],
            "Parameters": request["params"],
            "Swept": request["sweep"],
            "Rounds": request["repeat"],
            "Collectors": [observe["use"] for observe in request["observe"]],
            "Files": list(request["files"]),
            "Labels": request["labels"],
            "Last": _last_result(schedule),
        }
    )
