from functools import partial
from typing import Annotated
from urllib.parse import urlencode

import typer

from tailbook.analysis.wording import format_change
from tailbook.cli import gate, output
from tailbook.cli.common import BadInput, RunId, Texts, server
from tailbook.cli.options import shared
from tailbook.client.api import Json
from tailbook.measure.units import Unit, format_value

app = typer.Typer()

TrialNumber = Annotated[int, typer.Argument(metavar="TRIAL", min=1, help="Its number within the run.")]

_LEGEND = "* A primary metric, which decides. Values are the means that were tested; `show` gives medians."
_MOST_OTHER_ROWS = 8


@app.command()
@shared("judging", gate.Judging)
def compare(
    base: Annotated[str, typer.Argument(metavar="BASE")],
    candidates: Annotated[Texts, typer.Argument(metavar="CANDIDATE")] = None,
    *,
    judging: gate.Judging,
    settle: Annotated[
        bool,
        typer.Option("--settle", help="If inconclusive, submit the interleaved run that would settle it."),
    ] = False,
    every_row: Annotated[
        bool, typer.Option("--all", help="List every metric, however many and unchanged.")
    ] = False,
) -> None:
    """Say what changed, and how sure that is.

    Each side selects trials: 12, 12,14,15, 12:build=old, latest:EXPERIMENT:branch=main or
    baseline:EXPERIMENT. A run alone is compared as its spec's `compare` says.
    """
    judging.prepare()
    base, *candidates = [base, *candidates] if candidates else _own_sides(base)
    comparison = judging.compare(base, candidates)
    judging.save(comparison.get("markdown", ""))
    if settle:
        _settle(comparison)
    for_people = partial(print_comparison, every_row=every_row)
    output.result(comparison, comparison["markdown"].rstrip() if judging.prints_markdown else for_people)
    judging.exit_if_gate(comparison)


@app.command()
def exclude(
    run_id: RunId,
    position: TrialNumber,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown wherever the trial is missed.")],
) -> None:
    """Leave a trial out of summaries and comparisons."""
    excluded = server().send("PUT", f"/runs/{run_id}/exclusions/{position}", json={"reason": reason})
    output.result(excluded, excluded["sentence"])


@app.command()
def include(run_id: RunId, position: TrialNumber) -> None:
    """Let an excluded trial count again."""
    server().send("DELETE", f"/runs/{run_id}/exclusions/{position}")
    output.result(
        {"run_id": run_id, "position": position}, f"Trial {position} of run {run_id} is not excluded."
    )


def _own_sides(run: str) -> list[str]:
    if run.isdecimal() and (sides := gate.variant_sides(server().progress(int(run)))):
        return sides
    raise BadInput(
        "Give a second side, as in `12 13` or `12:build=old 12:build=new`. "
        "Only a run whose spec has `compare` needs none."
    )


def _settle(comparison: Json) -> None:
    """Notes each new run's id in its offer. Submits nothing unless every offer can be run."""
    offers = [each["rerun"] for each in comparison["comparisons"] if each["rerun"]]
    for offer in offers:
        if not offer["request"]:
            raise BadInput(offer["message"])
    for offer in offers:
        offer["run_id"] = server().post("/runs", offer["request"])["id"]
        output.note(f"Submitted run {offer['run_id']}.")
    if not offers:
        output.note("No run is on offer, so none was submitted.")


def print_comparison(comparison: Json, *, every_row: bool = False) -> None:
    for position, candidate in enumerate(comparison["comparisons"]):
        if position:
            output.say()
        output.say(candidate["sentence"])
        shown = candidate["rows"] if every_row else _telling(candidate["rows"])
        if rows := [_columns(row, candidate["threshold"]) for row in shown]:
            output.say()
            used = [header for header in rows[0] if any(row[header] for row in rows)]
            output.table(used, ([row[header] for header in used] for row in rows))
            output.say()
        if unshown := len(candidate["rows"]) - len(shown):
            changed = sum(map(_has_changed, candidate["rows"])) - sum(map(_has_changed, shown))
            output.say(
                f"Not shown: {output.counted(unshown, 'row')}, {changed or 'none'} of them better or worse; "
                "`tailbook compare --all` lists all."
            )
        for remark in _remarks(candidate):
            output.say(remark)
        for table in candidate["benchstat"]:
            output.say()
            headers = [f"BENCHSTAT {table['metric']}", "BASE", "CANDIDATE", "VS BASE"]
            output.table(headers, (_benchstat_cells(line, table["unit"]) for line in table["lines"]))
    sides = [comparison["base"], *(each["candidate"] for each in comparison["comparisons"])]
    query = urlencode({"run": [side["fixed_selector"] for side in sides]}, doseq=True)
    output.say(f"Charts: {server().url}/compare?{query}")


def _telling(rows: list[Json]) -> list[Json]:
    """With collectors there are dozens of other rows, which would push the verdict off the screen."""
    others = [row for row in rows if not row["primary"] and _has_changed(row)]
    return [row for row in rows if row["primary"]] + others[:_MOST_OTHER_ROWS]


def _has_changed(row: Json) -> bool:
    return row["verdict"] in ("better", "worse")


def _benchstat_cells(line: Json, unit: Unit | None) -> list[str]:
    values = [
        " ± ".join(filter(None, (format_value(line[side], unit), line[f"{side}_range"])))
        for side in ("base", "candidate")
    ]
    test = " (p={:.3f} n={}+{})".format(line["p"], *line["n"]) if line["n"] else ""
    return [line["name"], *values, line["delta"] + test]


def _columns(row: Json, usual_threshold: float) -> Json:
    return {
        "METRIC": row["metric"] + (" *" if row["primary"] else ""),
        "CELL": row["params"],
        "BASE": format_value(row["base"], row["unit"]),
        "CANDIDATE": format_value(row["candidate"], row["unit"]),
        "CHANGE": "" if row["change"] is None else format_change(row["change"]),
        "95% INTERVAL": row["interval"] and " to ".join(map(format_change, row["interval"])),
        "N": "{}+{}".format(*row["n"]),
        "P": "" if row["p"] is None else f"{row['p']:.2g}",
        "THRESHOLD": "" if row["threshold"] == usual_threshold else f"{row['threshold'] * 100:g}%",
        "VERDICT": row["verdict"],
    }


def _remarks(candidate: Json) -> list[str]:
    rows, rerun = candidate["rows"], candidate["rerun"]
    is_on_offer = bool(rerun and rerun["request"] and "run_id" not in rerun)
    return [
        *([_LEGEND] if any(row["primary"] for row in rows) else []),
        *(f"Missing primary metric: {metric}" for metric in candidate["missing_primary"]),
        *(f"{row['metric']}: {row['note']}" for row in rows if row["primary"] and row["note"]),
        *(
            f"Differs: {each['kind']} {each['name']}, {each['base'] or '–'} → {each['candidate'] or '–'}"
            for each in candidate["differences"]
        ),
        *(f"Only in the {cell['side']}: {output.spelled(cell['params'])}" for cell in candidate["unmatched"]),
        *(f"Caution: {finding['message']}" for finding in candidate["findings"]),
        *candidate["notes"],
        *(each["sentence"] for each in candidate["excluded"]),
        *([rerun["message"] + " --settle submits it." * is_on_offer] if rerun else []),
    ]
