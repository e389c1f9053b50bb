"""Finding the first bad value of a parameter, with one interleaved run for each step."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from tailbook.analysis import bisection, selectors
from tailbook.analysis.parameters import as_text
from tailbook.cli import follow, gate, output, requests
from tailbook.cli.common import BadInput, Status, Texts, server
from tailbook.cli.run_view import page
from tailbook.client.api import Json

app = typer.Typer()

_USUAL_ROUNDS = 6
_MOST_ROUNDS_FACTOR = 4
_CHECKED_AT_ONCE = 50  # values, so that a preview stays within the limit on cells

_STATUSES: dict[bisection.Outcome, Status] = {
    "found": Status.FINE,
    "none-bad": Status.FINE,
    "failed": Status.FAILED,
    "ambiguous": Status.INCONCLUSIVE,
    "inconclusive": Status.INCONCLUSIVE,
}


class _Broken(Exception):
    """A run went wrong in a way that says nothing about the value under test."""


@app.command()
def bisect(
    what: Annotated[str, typer.Argument(metavar="SPEC.yaml|NAME")],
    parameter: Annotated[str, typer.Argument(metavar="PARAMETER")],
    listed: Annotated[
        Texts, typer.Argument(metavar="VALUE", help="From a good one to a bad one.", show_default=False)
    ] = None,
    from_file: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="The values, one a line; - is standard input."),
    ] = None,
    host: requests.Hosts = None,
    values: requests.Values = None,
    sweep: requests.Sweeps = None,
    label: requests.Labels = None,
    file: requests.Files = None,
    repeat: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Rounds in a step: the spec's, and at least 6.")
    ] = None,
    max_repeat: Annotated[
        int | None,
        typer.Option(metavar="N", min=2, help="Doubt doubles the rounds up to this; 4 times --repeat."),
    ] = None,
    max_runs: Annotated[int, typer.Option(metavar="N", min=1, help="Give up after so many runs.")] = 40,
    primary: gate.Primary = None,
    threshold: gate.Threshold = None,
) -> None:
    """Find a parameter's first bad value, such as a commit.

    The list goes from a good value to a bad one. Exits with 0 once it is found, or if the last is not bad;
    1 if a run that it needs fails; 4 if in doubt.
    """
    ordered = _ordered(listed or [], from_file)
    gate.Judging(primary=primary, threshold=threshold).prepare()
    options = requests.read_options(host, values, sweep, label=label, file=file)
    if parameter in options["params"] | options["sweep"]:
        raise BadInput(f"{parameter} is what the search varies, so it cannot be in --set or --sweep.")
    body, spec = requests.body_for(what, options)
    body["labels"] |= {bisection.LABEL: parameter}
    _check(body, parameter, ordered)
    rounds = repeat or max(spec["repeat"], _USUAL_ROUNDS)
    steps = _Steps(body, parameter, {"primary": primary, "threshold": threshold})
    search = bisection.Search(
        ordered, steps.compare, rounds, max_repeat or rounds * _MOST_ROUNDS_FACTOR, max_runs, steps.report
    )
    try:
        outcome, sentence = search.run()
    except _Broken as error:
        outcome, sentence = "failed", str(error)
    document = {
        "outcome": outcome,
        "sentence": sentence,
        "parameter": parameter,
        "first_bad": search.suspects[0] if outcome == "found" else None,
        "last_good": ordered[search.good],
        "suspects": search.suspects,
        "skipped": [ordered[place] for place in sorted(search.skipped)],
        "steps": steps.taken,
    }
    output.result(document, _print_search)
    raise typer.Exit(_STATUSES[outcome])


@dataclass
class _Steps:
    body: Json
    parameter: str
    judging: Json
    taken: list[Json] = field(default_factory=list)

    def compare(self, base: str, value: str, rounds: int) -> list[Json] | None:
        run = self._run(base, value, rounds)
        step = {"run_id": run["id"], "base": base, "value": value, "rounds": rounds, "result": "failed"}
        self.taken.append(step := step | {"verdict": None, "sentence": run["error"] or ""})
        typed = run["matrix"][self.parameter]
        succeeded = Counter(t["params"][self.parameter] for t in run["trials"] if t["state"] == "succeeded")
        if run["state"] == "cancelled":
            raise _Broken(f"Run {run['id']} was cancelled.")
        if not succeeded[typed[0]]:
            raise _Broken(f"In run {run['id']}, the good value {base} failed: {run['error']}")
        if not succeeded[typed[1]]:
            return None
        sides = [f"{run['id']}:{selectors.condition(self.parameter, as_text(one))}" for one in typed]
        comparison = server().get("/compare", base=sides[0], candidate=sides[1], **self.judging)
        step |= {"verdict": comparison["verdict"], "sentence": comparison["sentence"]}
        rows = [row for row in comparison["rows"] if row["primary"]]
        if len(self.taken) == 1 and (missing := comparison["missing_primary"]):
            raise _Broken(f"Run {run['id']} did not measure {', '.join(missing)} for both ends of the list.")
        # What is left may show a loss, but cannot show that there is none.
        is_incomplete = comparison["missing_primary"] and all(row["verdict"] != "worse" for row in rows)
        return None if is_incomplete else rows

    def report(self, probe: bisection.Probe) -> None:
        step = self.taken[-1]
        step["result"] = probe.result
        output.note(f"{probe.value}: {probe.result}. {step['sentence']}")

    def _run(self, base: str, value: str, rounds: int) -> Json:
        title = f"Bisect: {value[:80]} against {base[:80]}"
        request = _sweeping(self.body, self.parameter, [base, value]) | {"repeat": rounds, "title": title}
        run = server().post("/runs", request)
        output.note(f"{title}, {output.counted(rounds, 'round')}: {page(run)}")
        # A new version of the spec must not change the experiment halfway.
        self.body.pop("spec", None)
        self.body |= {"experiment": run["experiment"], "version": run["version"]}
        follow.follow(follow.LogPrinter(run["id"], output.note), shows_output=False)
        return server().progress(run["id"])


def _ordered(listed: list[str], from_file: Path | None) -> list[str]:
    if from_file:
        if listed:
            raise BadInput("Give the values either as arguments or with --from.")
        data = sys.stdin.buffer.read() if str(from_file) == "-" else from_file.read_bytes()
        try:
            text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
        except UnicodeDecodeError:
            raise BadInput(f"--from: {from_file} is not UTF-8 text.") from None
        listed = list(filter(None, map(str.strip, text.splitlines())))
    if len(listed) < 2:
        raise BadInput("Give at least two values: a good one first, and a bad one last.")
    if repeated := [value for value, count in Counter(listed).items() if count > 1]:
        raise BadInput(f"The value {repeated[0]} is listed twice.")
    return listed


def _sweeping(body: Json, parameter: str, values: list[str]) -> Json:
    return body | {"sweep": body["sweep"] | {parameter: values}}


def _check(body: Json, parameter: str, ordered: list[str]) -> None:
    """Refuses now what a step would refuse an hour from now."""
    for start in range(1, len(ordered), _CHECKED_AT_ONCE):
        some = [ordered[0], *ordered[start : start + _CHECKED_AT_ONCE]]
        plan = server().post("/runs/preview", _sweeping(body, parameter, some) | {"repeat": 1})
        if len(plan["matrix"].get(parameter, ())) < len(some):
            raise BadInput(f"Two values of {parameter} mean the same, or the spec excludes or overrides one.")


def _print_search(search: Json) -> None:
    names = ("run_id", "value", "base", "rounds", "verdict", "result")
    output.table(
        ("RUN", "VALUE", "AGAINST", "ROUNDS", "VERDICT", "RESULT"),
        ([step[name] for name in names] for step in search["steps"]),
    )
    output.say()
    output.say(search["sentence"])
    if search["suspects"] and search["outcome"] in ("inconclusive", "failed"):
        output.say(f"It had come down to the values from {search['last_good']} to {search['suspects'][-1]}.")
