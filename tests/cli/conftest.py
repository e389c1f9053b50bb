import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.cli.calling import call
from tests.harness.installation import Installation


@pytest.fixture
def name(request: pytest.FixtureRequest) -> str:
    """A name that no other test uses on the shared server."""
    return re.sub(r"[^A-Za-z0-9]+", "-", request.node.name).strip("-")[-60:].lstrip("-")


@pytest.fixture
def document(tailbook: Installation) -> Callable[..., Any]:
    """Runs a command with --json, checks its exit status, and returns what it printed."""

    def run(*args: object, status: int = 0, stdin: str = "") -> Any:
        result = call(tailbook, *args, "--json", stdin=stdin)
        assert result.returncode == status, result.stderr + result.stdout
        return json.loads(result.stdout)

    return run


@pytest.fixture
def spec(tmp_path: Path, name: str) -> Callable[[str], Path]:
    """Writes a spec for an experiment of the test's own."""

    def write(body: str) -> Path:
        path = tmp_path / "spec.yaml"
        path.write_text(f"name: {name}\n{textwrap.dedent(body).strip()}\n")
        return path

    return write
