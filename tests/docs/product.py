"""What the product has, for the manual to be held against."""

import re
import subprocess
from functools import cache

from typer.core import TyperGroup

from tailbook.api.app import create_app
from tailbook.cli.tree import command_tree
from tests.docs.manual import CHECKOUT

tree = cache(command_tree)


def find(words):
    """The command that the first words name, and the rest of them."""
    command = tree()
    while isinstance(command, TyperGroup) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        assert words[0] in command.commands, f"there is no command {words[0]!r} in {command.name}"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command, with_subcommands=False):
    own = {"--help", *(name for one in command.params for name in (*one.opts, *one.secondary_opts))}
    below = getattr(command, "commands", {}).values() if with_subcommands else ()
    return own.union(*(options_of(one, with_subcommands) for one in below))


@cache
def _paths():
    return create_app().openapi()["paths"]


def query_names(method, written):
    """What the route takes in its query. A placeholder of a route stands for any one part of the path."""
    found = [
        operations[method.lower()]
        for path, operations in _paths().items()
        if method.lower() in operations
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), "/api/v1" + written.removeprefix("/api/v1"))
    ]
    assert found, f"there is no route {method} {written}"
    return {one["name"] for route in found for one in route.get("parameters", []) if one["in"] == "query"}


@cache
def source_of(*paths):
    """The text of these files and folders, without what is built or installed in them."""
    search = ["grep", "-rhI", "--exclude=*.gen.ts", "--exclude-dir=static", "", *paths]
    return subprocess.run(search, cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout
