"""Listing collectors, and reading `--observe`."""

import math
import re
from typing import Annotated

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, Texts, comma_separated, given, pairs, server
from tailbook.client.api import Json

app = typer.Typer()

_OBSERVE = re.compile(r"([^@:]+)(?:@([^:]+))?(?::(.*))?", re.DOTALL)


@app.command()
def collectors(name: Annotated[str | None, typer.Argument(metavar="NAME")] = None) -> None:
    """List what --observe can use, or show one's settings."""
    known = server().get("/collectors")
    if name is None:
        output.result(known, _print_all)
    elif found := next((one for one in known if one["name"] == name), None):
        output.result(found, _print_one)
    else:
        raise BadInput(f"There is no collector {name}; `tailbook collectors` lists them.")


def observed(texts: Texts) -> list[Json]:
    """`USE[@ROLE][:K=V,…]`, where the key `name` is the collector's name and not a setting."""
    found = []
    for text in texts or ():
        if not (match := _OBSERVE.fullmatch(text)):
            raise BadInput(
                f"--observe cannot read {text!r}; write it like syscall-latency@db:process=postgres."
            )
        settings = pairs("--observe", comma_separated("--observe", match[3]) if match[3] else [])
        found.append(given(use=match[1], role=match[2], name=settings.pop("name", None)) | {"with": settings})
    return found


def _needs(collector: Json) -> str:
    target = ["a target"] if collector["target"] == "required" else []
    return ", ".join([*collector["requires"], *(["root"] if collector["sudo"] else []), *target])


def _overhead(collector: Json) -> str:
    if collector["source"]:
        return "a query after the step"
    if not (overhead := collector["overhead"]):
        return "not measured"
    low, high = overhead["interval"]
    if low <= 0:
        return f"No cost seen; under {max(1, math.ceil(round(high * 100, 6)))}%"
    return f"{overhead['slowdown']:.1%} ({low:.1%} to {high:.1%})"


def _print_all(known: list[Json]) -> None:
    rows = ([one["name"], _needs(one), _overhead(one), one["description"]] for one in known)
    output.table(["name", "needs", "overhead", "measures"], rows)


def _print_one(collector: Json) -> None:
    workload = f" on {collector['overhead']['workload']}" if collector["overhead"] else ""
    output.say(collector["description"])
    output.fields({"Needs": _needs(collector), "Overhead": _overhead(collector) + workload})
    rows = (
        [name, "required" if param["default"] is None else param["default"], param["description"]]
        for name, param in collector["params"].items()
    )
    output.table(["setting", "default", "meaning"], rows)
