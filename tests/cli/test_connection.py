import json
import re
from pathlib import Path

from tailbook.cli.tree import command_tree
from tests.harness.installation import Installation, free_port, run_cli


def test_a_folder_without_a_server_exits_with_3(tmp_path: Path) -> None:
    result = run_cli("runs", env={"TAILBOOK_HOME": str(tmp_path)})
    assert result.returncode == 3
    assert "tailbook serve" in result.stderr


def test_an_address_without_a_server_exits_with_3() -> None:
    url = f"http://127.0.0.1:{free_port()}"
    result = run_cli("runs", env={"TAILBOOK_URL": url})
    assert result.returncode == 3
    assert result.stderr.startswith(f"No server answers at {url}")


def test_help_has_every_command_once_with_its_whole_summary() -> None:
    listed = re.findall(r"^  ([a-z][a-z-]*)  +(.*)", run_cli("--help", env={"COLUMNS": "80"}).stdout, re.M)
    assert sorted(name for name, _ in listed) == sorted(command_tree().commands)
    assert [name for name, summary in listed if summary.endswith("...")] == []


def test_json_may_come_first(tailbook: Installation) -> None:
    assert "local" in [host["name"] for host in json.loads(tailbook.cli("--json", "host", "list").stdout)]


def test_a_name_cannot_lead_to_another_route(tailbook: Installation) -> None:
    for name in ("../users", "..", ""):
        assert tailbook.cli("host", "show", name).returncode == 2


def test_a_remote_command_imports_no_server_code(tailbook: Installation) -> None:
    result = tailbook.cli("runs", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    assert result.returncode == 0
    assert "httpx" in imported
    assert imported.isdisjoint({"numpy", "polars", "sqlalchemy", "tailbook.core", "tailbook.embedded"})
