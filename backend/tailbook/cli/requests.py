"""The body of `POST /runs`, as the options of `run`, `bisect` and `schedule` give it."""

from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli.collectors import observed
from tailbook.cli.common import Texts, comma_separated, given, pairs, repeated
from tailbook.cli.experiments import files_beside, get_experiment, read_spec, upload
from tailbook.cli.options import shared
from tailbook.client.api import Json

Hosts = Annotated[Texts, repeated("--host", "ROLE=HOST[,HOST…]", "ROLE= is optional with one role.")]
Values = Annotated[Texts, repeated("--set", "K=V", "A parameter's value.")]
Sweeps = Annotated[Texts, repeated("--sweep", "K=V,V…", 'Several values; put one with a comma in "".')]
Labels = Annotated[Texts, repeated("--label", "K=V", "To find and compare the run by.")]
Files = Annotated[Texts, repeated("--file", "NAME=PATH", "Placed in $TB_RUN_DIR on each host.")]
AsMine = Annotated[
    bool, typer.Option("--as-mine", help="You have read its values; run them with your rights.")
]


def read_options(
    host: Hosts = None,
    values: Values = None,
    sweep: Sweeps = None,
    repeat: Annotated[int | None, typer.Option(metavar="N", help="Rounds of every cell.")] = None,
    label: Labels = None,
    file: Files = None,
    observe: Annotated[
        Texts, repeated("--observe", "USE[@ROLE][:K=V,…]", "A collector; `tailbook collectors` lists them.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="To know the run by.")] = None,
) -> Json:
    """The fields that these options give. `files` has paths, which are yet to be uploaded."""
    return given(
        hosts=_hosts(host) or None,
        params=pairs("--set", values),
        sweep={name: comma_separated("--sweep", text) for name, text in pairs("--sweep", sweep).items()},
        repeat=repeat,
        labels=pairs("--label", label),
        files={name: Path(path).expanduser() for name, path in pairs("--file", file).items()},
        observe=observed(observe) or None,
        title=title,
    )


with_options = shared("options", read_options)


def body_for(what: str, options: Json) -> tuple[Json, Json]:
    """The body for a spec's file or an experiment's name, with its files uploaded; and the spec."""
    body, files = dict(options), options["files"]
    if what.endswith((".yaml", ".yml")) or "/" in what:
        body["spec"], spec = read_spec(Path(what))
        files = files_beside(Path(what), spec) | files
    else:
        body["experiment"], spec = what, get_experiment(what)["spec"]
    return body | {"files": upload(files)}, spec


def amended(request: Json, options: Json) -> Json:
    """A parameter that is now set is no longer swept, and the reverse. `--label K=` removes a label."""
    changed = request | options
    named = {*options.get("params", ()), *options.get("sweep", ())}
    for field, replaced in (("params", named), ("sweep", named), ("labels", ()), ("files", ())):
        kept = {name: value for name, value in request.get(field, {}).items() if name not in replaced}
        changed[field] = kept | options.get(field, {})
    if cells := request.get("cells"):
        changed["cells"] = [{name: cell[name] for name in cell if name not in named} for cell in cells]
    removed = {name for name, value in options.get("labels", {}).items() if not value}
    changed["labels"] = {name: value for name, value in changed["labels"].items() if name not in removed}
    # A role without a name is the only one, so it replaces the others and is replaced by them.
    if "" not in (hosts := request.get("hosts", {}) | options.get("hosts", {})):
        changed["hosts"] = hosts
    return changed


def vouched(request: Json, as_mine: bool) -> Json:
    return request | {"copied_from": []} if as_mine else request


def _hosts(texts: Texts) -> dict[str, list[str]]:
    by_role: dict[str, list[str]] = {}
    for text in texts or ():
        role, _, names = text.rpartition("=")
        by_role.setdefault(role, []).extend(names.split(","))
    return by_role
