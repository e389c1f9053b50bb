"""Submitting runs, and waiting for them."""

from typing import Annotated

import typer

from tailbook.cli import follow, gate, output, requests
from tailbook.cli.common import (
    BadInput,
    RunId,
    Status,
    Texts,
    given,
    pairs,
    repeated,
    server,
)
from tailbook.cli.compare import print_comparison
from tailbook.cli.options import shared
from tailbook.cli.run_view import get_run, page, print_run
from tailbook.client.api import Json, Refused, idempotent

app = typer.Typer()

Wait = Annotated[bool, typer.Option("--wait", help="Follow it to its end; exit with 1 unless it succeeds.")]

# More than this at once is a tool's report, such as fio's JSON, and would bury the progress.
_LIVE_BURST_BYTES = 8192


@app.command()
@requests.with_options
@shared("judging", gate.Judging)
def run(
    what: Annotated[str, typer.Argument(metavar="SPEC.yaml|NAME")],
    options: Json,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Of the trials' order.")] = None,
    idempotency_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="A repeat gives the same run.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and submit nothing.")] = False,
    wait: Wait = False,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="SELECTOR", help="Such as latest:EXPERIMENT:branch=main or baseline:EXPERIMENT."
        ),
    ] = None,
    *,
    judging: gate.Judging,
) -> None:
    """Submit a run of a spec file or a saved experiment.

    --baseline and the options after it wait, then judge the run against --baseline or, without that, the
    variants that the spec's `compare` names against one another.
    """
    judging.prepare()
    body, spec = requests.body_for(what, options | given(seed=seed))
    if "hosts" not in body:
        roles = [name for name, role in spec["roles"].items() if not role["provisioned"]]
        flags = " ".join(f"--host {role}=HOST" for role in roles) if len(spec["roles"]) > 1 else "--host HOST"
        raise BadInput(f"The run needs a host: give {flags}. `tailbook host list` names the hosts.")
    # Before the run exists, since it might itself be the latest by the time that it ends.
    base = None if baseline is None else server().get("/compare/side", selector=baseline)["fixed_selector"]
    is_judged = judging != gate.Judging() or base is not None
    if dry_run or (is_judged and not base):
        preview = server().post("/runs/preview", body)
        if is_judged and not base and not gate.variants(spec, preview):
            raise BadInput(
                f"{'--gate' if judging.is_gate else 'A comparison'} needs --baseline, "
                "or a spec with `compare: {by: PARAMETER}` and that parameter swept."
            )
        if dry_run:
            output.result(preview, _print_preview)
            return
    submitted = server().send("POST", "/runs", json=body, headers=idempotent(idempotency_key))
    judging.exit_if_gate(report(submitted, wait or is_judged, judging, base))


@app.command()
def rerun(
    run_id: RunId,
    values: Annotated[Texts, repeated("--set", "K=V", "A value that is to differ.")] = None,
    wait: Wait = False,
    as_mine: requests.AsMine = False,
) -> None:
    """Submit the same again, on the same version of the spec."""
    body = requests.amended(server().get(f"/runs/{run_id}/request"), {"params": pairs("--set", values)})
    report(server().post("/runs", requests.vouched(body, as_mine)), wait)


@app.command()
def retry(run_id: RunId, wait: Wait = False) -> None:
    """Submit a new run of the cells that failed."""
    report(server().post(f"/runs/{run_id}/retry"), wait)


def _compare(run: Json, judging: gate.Judging, base: str | None) -> Json | None:
    sides = [base, str(run["id"])] if base else gate.variant_sides(run)
    try:
        return judging.compare(sides[0], sides[1:]) if sides else None
    except Refused as refusal:
        output.note(f"The run cannot be compared: {refusal}")
        return None


def report(
    submitted: Json, wait: bool, judging: gate.Judging | None = None, base: str | None = None
) -> Json | None:
    """Prints the run, after its end if asked to wait. Returns its comparison, if any."""
    sentence = f"Submitted run {submitted['id']}: {page(submitted)}"
    if not wait:
        output.result(submitted, sentence)
        return None
    output.note(sentence)
    follow.follow(follow.LogPrinter(submitted["id"], output.note, burst_bytes=_LIVE_BURST_BYTES))
    ended, judging = get_run(submitted["id"]), judging or gate.Judging()
    comparison = _compare(ended, judging, base) if ended["state"] == "succeeded" else None
    markdown = comparison.get("markdown", "") if comparison else _without_comparison(ended, judging.is_gate)
    judging.save(markdown)
    output.result(
        {**ended, "comparison": comparison}, markdown.rstrip() if judging.prints_markdown else _print_ended
    )
    if ended["state"] != "succeeded":
        raise typer.Exit(Status.FAILED)
    return comparison


def _without_comparison(run: Json, is_gate: bool) -> str:
    """Markdown in place of a verdict, so that a pull request does not keep an older one."""
    heading = "### Performance gate: failed\n\n" if is_gate else ""
    why = "could not be compared" if run["state"] == "succeeded" else f"ended as {run['state']}"
    return f"{heading}[Run {run['id']}](<{page(run)}>) {why}, so there is no verdict.\n"


def _print_ended(run: Json) -> None:
    if not (comparison := run["comparison"]):
        print_run(run)
        return
    verdicts = {each["sentence"] for each in comparison["comparisons"]}
    if answer := run["answer"]:
        answer = answer | {"sentences": [text for text in answer["sentences"] if text not in verdicts]}
    print_run(run | {"answer": answer})
    output.say()
    print_comparison(comparison)


def _print_preview(preview: Json) -> None:
    cells, rounds = output.counted(preview["cells"], "cell"), output.counted(preview["rounds"], "round")
    output.fields(
        {
            "Experiment": preview["experiment"],
            "Parameters": preview["params"],
            "Swept": preview["matrix"],
            "Plan": f"{output.counted(preview['trials'], 'trial')}: {cells} × {rounds}",
            "Estimated time": output.duration(preview["estimated_seconds"])
            or "unknown until it has run once",
            "Would wait for": follow.waiting_for(preview["waiting_for"]),
        }
    )
    for warning in preview["warnings"]:
        output.say(f"Warning: {warning}")
