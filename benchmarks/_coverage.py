"""Finds the routes, commands and pages for which `_cases` has nothing."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from typer.core import TyperGroup

from benchmarks._cases import COMMANDS, PAGES, ROUTES, UNTIMED, UPKEEP, steps
from tailbook.cli.tree import command_tree
from tests.browser.test_every_page import SIGNED_IN, SIGNED_OUT


def plain_reads(openapi: Any) -> list[str]:
    """The routes that read and need no argument, and so no case."""
    return [
        route
        for route, operation in _routes(openapi).items()
        if route.startswith("GET") and route not in UNTIMED
        if not any(one.get("required") for one in operation.get("parameters", []))
    ]


def missing(openapi: Any) -> list[str]:
    routes = [*plain_reads(openapi), *(step.text for step in steps(ROUTES))]
    lines = [f"{step.text} " for step in steps([*COMMANDS, *UPKEEP])]
    found = [
        *_unreached(_routes(openapi), routes),
        *(name for name in _commands(command_tree()) if not any(x.startswith(f"{name} ") for x in lines)),
        *_unreached(SIGNED_IN | SIGNED_OUT, PAGES),
    ]
    return [name for name in found if name not in UNTIMED]


def _routes(openapi: Any) -> dict[str, Any]:
    return {
        f"{method.upper()} {path.removeprefix('/api/v1')}": operation
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
    }


def _commands(group: TyperGroup) -> Iterator[str]:
    for name, command in group.commands.items():
        yield from (
            (f"{name} {rest}" for rest in _commands(command)) if isinstance(command, TyperGroup) else [name]
        )


def _unreached(templates: Iterable[str], addresses: Iterable[str]) -> list[str]:
    """`/runs/new` reaches that route alone, and not `/runs/$id` too."""
    patterns = {template: re.sub(r"\{\w+\}|\$\w+", "[^/]+", template) for template in templates}
    paths = {re.split("[?#]", address)[0] for address in addresses}
    others = paths - set(patterns.values())
    return [
        template
        for template, pattern in patterns.items()
        if pattern not in paths and not any(re.fullmatch(pattern, path) for path in others)
    ]
