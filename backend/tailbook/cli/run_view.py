"""A run, for people to read."""

import shlex
from collections import Counter

from tailbook.cli import output
from tailbook.cli.common import server
from tailbook.cli.follow import waiting_for
from tailbook.cli.hosts import machine
from tailbook.client.api import Json
from tailbook.measure.units import format_value

_FAILURES_SHOWN = 5


def page(run: Json) -> str:
    return f"{server().url}/runs/{run['id']}"


def value_range(low: float, high: float, metric: Json) -> str:
    return " to ".join(dict.fromkeys(format_value(value, metric["unit"]) for value in (low, high)))


def get_run(run_id: int) -> Json:
    """With every measurement only where they will be printed."""
    run = server().get(f"/runs/{run_id}", measurements="all" if output.is_json() else "none")
    is_answered = run["version"] and run["state"] not in ("queued", "running")
    return {**run, "answer": server().get(f"/runs/{run_id}/answer") if is_answered else None}


def print_run(run: Json) -> None:
    print_details(run)
    print_answer(run)


def print_answer(run: Json) -> None:
    if not (answer := run["answer"]):
        return
    for view in answer["views"]:
        if view["view"] == "table" and view["sweep"]:
            _print_table(view["sweep"])
    if answer["sentences"]:
        output.say("\n" + "\n".join(answer["sentences"]))
    for view in answer["views"]:
        if view["sides"]:
            command = shlex.join(["tailbook", "compare", *view["sides"], "--markdown"])
            output.say(f"\nThe comment for a pull request: {command}")


def _print_table(sweep: Json) -> None:
    x, colour, metrics = sweep["x"], sweep["colour"], sweep["metrics"]
    names = " / ".join(metric["metric"].partition(".")[2] for metric in metrics)
    columns = [f"{colour['name']}={value}" for value in colour["values"]] if colour else [names]
    for panel in sweep["panels"]:
        texts = {
            (point["x"], point["colour"]): " / ".join(
                format_value(value["value"], metric["unit"]) if value else "–"
                for value, metric in zip(point["values"], metrics, strict=True)
            )
            for point in panel["points"]
        }
        heading = "  ".join(filter(None, (colour and names, panel["label"], output.spelled(sweep["at"]))))
        output.say(heading and f"\n{heading}")
        output.table(
            [x["name"], *columns],
            (
                [value, *(texts.get((row, at)) for at in range(len(columns)))]
                for row, value in enumerate(x["values"])
            ),
        )
    for note in sweep["notes"]:
        output.say(note)


def print_details(run: Json) -> None:
    states = Counter(trial["state"] for trial in run["trials"])
    output.say(f"Run {run['id']}: {run['state']}")
    output.fields(
        {
            "Title": run["title"],
            "Experiment": run["experiment"] + (f", version {run['version']}" if run["version"] else ""),
            "Submitted": f"{output.moment(run['created_at'])} by {run['user']}",
            "In the trash": output.moment(run["trashed_at"]),
            "Parameters": {name: _first_line(value) for name, value in run["params"].items() if value != ""},
            "Swept": run["matrix"],
            "Labels": run["labels"],
            **{
                f"{node['role']}[{node['index']}]": f"{node['host']}  {machine(node['facts'])}".rstrip()
                for node in run["nodes"]
            },
            "Trials": ", ".join(f"{count} {state}" for state, count in states.items()),
            "Waiting for": waiting_for(run["waiting_for"]),
            "Time left": output.duration(run["seconds_left"]),
            "Page": page(run),
        }
    )
    if not any(view["view"] == "table" and view["sweep"] for view in (run["answer"] or {}).get("views", ())):
        _print_results(server().get(f"/runs/{run['id']}/summary"))
    for remark in _remarks(run):
        output.say(f"\n{remark}")


def _first_line(value: object) -> str:
    first, _, rest = output.spelled(value).strip().partition("\n")
    return f"{first} …" if rest else first


def _print_results(summary: Json) -> None:
    cells = [cell for cell in summary["cells"] if cell["metrics"]]
    if len(summary["cells"]) == 1 and cells:
        output.say()
        rows = [
            [
                metric["metric"],
                format_value(metric["median"], metric["unit"]),
                value_range(metric["min"], metric["max"], metric) if metric["n"] > 1 else "",
                metric["n"],
            ]
            for metric in cells[0]["metrics"]
        ]
        output.table(["METRIC", "MEDIAN", "RANGE", "N"], rows)
    elif cells:
        output.say("\nThe medians of each cell's trials:")
        names = [metric["metric"] for metric in summary["headline"]]
        output.table(["CELL", "TRIALS", *names], (_cell_row(cell, names) for cell in summary["cells"]))


def _cell_row(cell: Json, names: list[str]) -> list[object]:
    medians = {metric["metric"]: format_value(metric["median"], metric["unit"]) for metric in cell["metrics"]}
    return [cell["params"], f"{cell['succeeded']} of {cell['trials']}", *map(medians.get, names)]


def _remarks(run: Json) -> list[str]:
    failures = [
        trial for trial in run["trials"] if trial["error"] and trial["error"] not in (run["error"] or "")
    ]
    unshown = len(failures) - _FAILURES_SHOWN
    return [
        *filter(None, [run["error"]]),
        *(
            f"Trial {trial['position']}, {trial['state']}: {trial['error']}"
            for trial in failures[:_FAILURES_SHOWN]
        ),
        *([f"And {unshown} more, which --json lists."] if unshown > 0 else []),
        *(finding["message"] for finding in run["findings"] if finding["message"] != run["error"]),
    ]
