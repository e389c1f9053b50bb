"""Importing results that exist already, and correcting what was made of them."""

import json
import os
import re
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli import files, follow, output, progress, run_view
from tailbook.cli.common import BadInput, RunId, Status, Texts, given, pairs, read_text, repeated, server
from tailbook.client.api import Json, idempotent

app = typer.Typer()

_MAX_FILES, _MAX_BYTES = 2000, 8 * 2**30  # the server's limits, checked here before anything is sent
_BYTES_WORTH_A_BAR = 16 * 2**20
_WAIT = {"wait": 30}  # seconds, well within the client's timeout

Params = Annotated[Texts, repeated("--set", "K=V", "A parameter; blocks with equal ones are one cell.")]
Units = Annotated[Texts, repeated("--unit", "METRIC=UNIT", "Of a metric or column that states none.")]
Names = Annotated[Texts, repeated("--name", "METRIC=NAME", "Another name for a metric or column.")]
Columns = Annotated[Texts, repeated("--column", "NAME", "A table's column that is a parameter.")]
Missing = Annotated[Texts, repeated("--missing", "NAME", "A column or group that ragged rows lack.")]
Measured = Annotated[str | None, typer.Option(metavar="DATE", help="When it was measured; UTC by default.")]
MappingFile = Annotated[Path | None, typer.Option("--mapping", metavar="FILE", help="A mapping, as JSON.")]
Interleaved = Annotated[bool | None, typer.Option(help="The cells were run in turns.", show_default=False)]


@app.command("import")
def import_files(
    names: files.FileNames,
    experiment: Annotated[str, typer.Option(metavar="NAME", help="Made if it is new.")],
    label: Annotated[Texts, repeated("--label", "K=V", "A label of the run.")] = None,
    params: Params = None,
    lines: Annotated[str | None, typer.Option(metavar="A-B", help="Read only these lines.")] = None,
    unit: Units = None,
    name: Names = None,
    column: Columns = None,
    missing: Missing = None,
    per_folder: Annotated[bool, typer.Option("--trial-per-folder", help="Each folder is a trial.")] = False,
    per_file: Annotated[bool, typer.Option("--trial-per-file", help="Each file is a trial.")] = False,
    per_block: Annotated[bool, typer.Option("--trial-per-block", help="Each block is a trial.")] = False,
    interleaved: Interleaved = None,
    mapping_file: MappingFile = None,
    title: Annotated[str, typer.Option(metavar="TEXT")] = "",
    measured: Measured = None,
    idempotency_key: Annotated[
        str | None, typer.Option(metavar="KEY", help="The same import with it again makes no new run.")
    ] = None,
) -> None:
    """Make a run of tools' output, and wait until it is parsed."""
    per = [
        what for what, chosen in (("folder", per_folder), ("file", per_file), ("block", per_block)) if chosen
    ]
    if len(per) > 1:
        raise BadInput(f"--trial-per-{per[0]} and --trial-per-{per[1]} exclude each other.")
    mapping = _read_mapping(mapping_file) if mapping_file else {}
    mapping = _overlaid(mapping, _choices(params, unit, name, column, missing))
    mapping |= given(lines=lines and _lines(lines), trial_per=next(iter(per), None), interleaved=interleaved)
    body: Json = {
        "experiment": experiment,
        "title": title,
        "labels": pairs("--label", label),
        "mapping": mapping,
    }
    body |= {"measured_at": measured, "files": _upload(names)}
    headers = idempotent(idempotency_key)
    run = server().send(
        "POST", "/imports", json=body, params=_WAIT | {"measurements": "none"}, headers=headers
    )
    _report(run)


@app.command()
def blocks(run_id: RunId) -> None:
    """List what was found in an import. With --json, its mapping too."""
    output.result(server().get(f"/imports/{run_id}"), _print_import)


@app.command()
def correct(
    run_id: RunId,
    block: Annotated[
        list[int] | None, typer.Option(metavar="N", min=1, help="As `blocks` numbers them; else all.")
    ] = None,
    params: Params = None,
    unit: Units = None,
    name: Names = None,
    column: Columns = None,
    missing: Missing = None,
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Move to the run of this name.")] = None,
    trial: Annotated[int | None, typer.Option(metavar="N", help="Their trial within their cell.")] = None,
    drop: Annotated[bool | None, typer.Option("--drop/--keep", show_default=False)] = None,
    interleaved: Interleaved = None,
    mapping_file: MappingFile = None,
    experiment: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    measured: Measured = None,
) -> None:
    """Correct an import's mapping, and parse it again.

    The options add to the mapping, and --mapping replaces it.
    """
    imported = server().get(f"/imports/{run_id}")
    mapping = _read_mapping(mapping_file) if mapping_file else imported["mapping"]
    rule = _choices(params, unit, name, column, missing) | given(run=run, trial=trial, drop=drop)
    if block and max(block) > len(imported["blocks"]):
        raise BadInput(f"Run {run_id} has {output.counted(len(imported['blocks']), 'block')}.")
    parts = [imported["blocks"][number - 1]["parts"][0] for number in block or ()]
    places = [{"file": part["file"], "lines": part["lines"]} for part in parts] or [{}]
    mapping["blocks"] = [*mapping.get("blocks", []), *(place | rule for place in places if rule)]
    change = given(
        mapping=mapping | given(interleaved=interleaved), experiment=experiment, measured_at=measured
    )
    imported = server().send("PATCH", f"/imports/{run_id}", json=change, params=_WAIT)
    if imported["parsing"]:
        _wait(imported["runs"][0]["id"])
        imported = server().get(f"/imports/{run_id}")
    output.result(imported, _print_import)
    if any(each["state"] == "failed" for each in imported["runs"]):
        raise typer.Exit(Status.BAD_INPUT)


@app.command()
def reparse(run_id: RunId) -> None:
    """Read any run's artifacts again, with today's formats."""
    _report(server().send("POST", f"/runs/{run_id}/parse", params=_WAIT))


def _choices(params: Texts, units: Texts, names: Texts, columns: Texts, missing: Texts) -> Json:
    choices = {
        "params": pairs("--set", params),
        "units": _by_metric("--unit", units),
        "names": _by_metric("--name", names),
        "columns": columns,
        "missing": missing,
    }
    return {key: value for key, value in choices.items() if value}


def _overlaid(mapping: Json, choices: Json) -> Json:
    return mapping | {
        key: mapping[key] | value if isinstance(mapping.get(key), dict) else value
        for key, value in choices.items()
    }


def _by_metric(flag: str, texts: Texts) -> dict[str, str]:
    """Like `pairs`, but either side may hold `=` within braces, and a column's name may hold any."""
    found = {}
    for text in texts or ():
        if not (match := re.fullmatch(r"(.+)=([^={}]+(?:\{.*\})?)", text)):
            raise BadInput(f"{flag} takes METRIC=VALUE, not {text!r}.")
        found[match[1]] = match[2]
    return found


def _lines(text: str) -> list[int]:
    if not (match := re.fullmatch(r"(\d{1,15})[-–](\d{1,15})", text)):
        raise BadInput(f"--lines takes the first and the last line, as in 195-260, not {text!r}.")
    return [int(match[1]), int(match[2])]


def _read_mapping(path: Path) -> Json:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path} is not a JSON object: {error}.") from None


def _upload(names: list[str]) -> dict[str, str]:
    """Each file's SHA-256, by its path from the folder that holds them all."""
    found = list(dict.fromkeys(files.expand(names)))
    if len(found) > _MAX_FILES:
        raise BadInput(f"An import may have {_MAX_FILES:,} files, and these are {len(found):,}.")
    paths = {
        name: Path(os.path.normpath(Path(name).absolute())) for name in found if name != files.STANDARD_INPUT
    }
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    if large := [name for name, size in sizes.items() if size > _MAX_BYTES]:
        raise BadInput(f"{large[0]} is larger than the limit of {_MAX_BYTES >> 30} GiB.")
    top = os.path.commonpath([path.parent for path in paths.values()] or [Path()])
    uploads = {}
    for name in found:
        with ExitStack() as stack:
            file = stack.enter_context(paths[name].open("rb")) if name in paths else sys.stdin.buffer
            pieces = iter(partial(file.read, files.CHUNK_BYTES), b"")
            if sizes.get(name, 0) >= _BYTES_WORTH_A_BAR:
                pieces = progress.counted(pieces, stack.enter_context(progress.transfer(name, sizes[name])))
            stored = server().send("POST", "/files", content=pieces)
        uploads[paths[name].relative_to(top).as_posix() if name in paths else "(standard input)"] = stored[
            "sha256"
        ]
    return uploads


def _wait(run_id: int) -> None:
    output.note(f"Run {run_id} is still being parsed.")
    follow.until_parsed(run_id)


def _report(run: Json) -> None:
    if run["parsing"]:
        _wait(run["id"])
    run = run_view.get_run(run["id"])
    output.result(run, run_view.print_run)
    if run["version"] is None:
        imported = server().get(f"/imports/{run['id']}")
        _note_warnings(imported)
        if others := [each for each in imported["runs"] if each["id"] != run["id"]]:
            output.note(
                "It also made " + ", ".join(f"run {each['id']} ({each['title']})" for each in others) + "."
            )
        if run["state"] == "failed":
            if output.is_json():
                output.note(run["error"])
            raise typer.Exit(Status.BAD_INPUT)


def _note_warnings(imported: Json) -> None:
    names = {artifact["id"]: artifact["name"] for artifact in imported["artifacts"]}
    for warning in imported["warnings"]:
        line = warning["line"] and f"line {warning['line']}"
        place = ", ".join(filter(None, (names.get(warning["artifact_id"]), line)))
        output.note(f"{place or 'Warning'}: {warning['message']}")


def _print_import(imported: Json) -> None:
    rows = [
        [
            number,
            *(f"{part['file']}:{part['lines'][0]}-{part['lines'][1]}" for part in block["parts"][:1]),
            block["parts"][0]["format"],
            _fate(block),
            block["title"],
        ]
        for number, block in enumerate(imported["blocks"], 1)
    ]
    output.table(["BLOCK", "LINES", "FORMAT", "GOES TO", "TITLE"], rows)
    output.say()
    for run in imported["runs"]:
        output.say(
            " ".join(filter(None, (f"Run {run['id']}", run["title"], run_view.page(run), run["error"])))
        )
    _note_warnings(imported)


def _fate(block: Json) -> str:
    if not block["dropped"]:
        return ", ".join(filter(None, (block["choices"]["run"], output.counted(block["trials"], "trial"))))
    return "dropped" if block["duplicate_of"] is None else f"duplicate of {block['duplicate_of'] + 1}"
