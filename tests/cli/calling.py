"""The command line in the test's own process, since starting it costs ten times what most commands do.

What only a process shows, such as its imports, a terminal or output as it comes, needs `Installation.cli`.
"""

import io
import sys
from functools import cache
from subprocess import CompletedProcess

import pytest

from tailbook.cli import output, tree
from tailbook.cli.common import server
from tests.harness.installation import Installation

_command_tree = cache(tree.command_tree)


def call(tailbook: Installation, *args: object, stdin: str = "") -> CompletedProcess[str]:
    """Runs `tailbook ARGS` as the server's owner."""
    words = ["tailbook", *map(str, args)]
    given, out, err = (io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (stdin, "", ""))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"argv": words, "stdin": given, "stdout": out, "stderr": err}.items():
            patch.setattr(sys, name, value)
        patch.setenv("TAILBOOK_HOME", str(tailbook.home))
        for name in ("TAILBOOK_URL", "TAILBOOK_TOKEN"):
            patch.delenv(name, raising=False)
        patch.setattr(tree, "command_tree", _command_tree)
        patch.setattr(output, "_as_json", False)
        try:
            with pytest.raises(SystemExit) as ending:
                tree.run()
        finally:
            server().close()
            server.cache_clear()
    out.seek(0)
    err.seek(0)
    return CompletedProcess(words, int(ending.value.code or 0), out.read(), err.read())
