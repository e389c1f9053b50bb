"""Hosts, experiments, tokens, users and secrets."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx

from tailbook.embedded.sshd import Sshd, current_username
from tests.cli.calling import call
from tests.harness.installation import Installation, free_port, running

Document = Callable[..., Any]
Spec = Callable[[str], Path]


def test_a_host_is_added_checked_trusted_and_removed(
    tailbook: Installation, document: Document, name: str, tmp_path: Path
) -> None:
    sshd = Sshd(tmp_path, tailbook.tools, free_port())
    destination = f"{current_username()}@127.0.0.1:{sshd.port}"
    with running(sshd):
        line = call(tailbook, "host", "add", name, destination, "--var", "disk=/dev/x").stdout
        assert document("host", "check", name, status=1)["check_error"]
        sshd.authorized_keys.write_text(line)
        assert re.search(r"^pgbench +18\.", call(tailbook, "host", "check", name).stdout, re.MULTILINE)

    (tmp_path / "host_key").unlink()
    with running(sshd):
        offered = document("host", "check", name, status=1)["offered_fingerprint"]
        keygen = [tailbook.tools / "ssh-keygen", "-l", "-f", tmp_path / "host_key.pub"]
        assert offered in subprocess.check_output(keygen, text=True)
        document("host", "trust", name, offered)
        assert document("host", "check", name)["variables"] == {"disk": "/dev/x"}

    assert destination in call(tailbook, "host", "list").stdout
    document("host", "remove", name)
    assert name not in [host["name"] for host in document("host", "list")]


def test_a_host_takes_a_key_and_settings(
    tailbook: Installation, document: Document, name: str, tmp_path: Path
) -> None:
    sshd = Sshd(tmp_path, tailbook.tools, free_port())
    sshd.configure()
    settings = ["--key", tmp_path / "client_key", "--jump", "local", "--queue", "lab", "--exec", "env A=1"]

    host = document("host", "add", name, f"bench@127.0.0.1:{sshd.port}", *settings)

    assert host["authorized_keys_line"].startswith(sshd.authorized_keys.read_text().strip())
    assert (host["jump"], host["queue"], host["exec_prefix"]) == ("local", "lab", "env A=1")
    document("host", "change", name, "--jump", "")
    assert document("host", "show", name) == host | {"jump": None}
    document("host", "remove", name)


def test_an_experiment_gets_a_version_for_each_change(
    tailbook: Installation, document: Document, spec: Spec, name: str, tmp_path: Path
) -> None:
    path = spec('files: [init.sh]\nmeasure: [{run: "true"}]')
    numbers = []
    for script in ("one", "one", "two"):
        (tmp_path / "init.sh").write_text(script)
        numbers.append(document("experiment", "push", path)["version"]["number"])

    assert numbers == [1, 1, 2]
    assert call(tailbook, "experiment", "show", name).stdout == path.read_text()
    assert len(call(tailbook, "experiment", "versions", name).stdout.splitlines()) == 3
    assert name in call(tailbook, "experiment", "list").stdout
    document("experiment", "archive", name)
    assert name not in call(tailbook, "experiment", "list").stdout


def test_an_invalid_spec_is_refused_by_file_and_line(tailbook: Installation, spec: Spec) -> None:
    path = spec('repeat: many\nmeasure: [{run: "true"}]')
    result = call(tailbook, "experiment", "push", path)
    assert result.returncode == 2
    assert result.stderr.startswith(f"{path}, line 2, repeat: ")


def test_a_token_works_until_it_is_revoked(tailbook: Installation, document: Document, name: str) -> None:
    (token,) = call(tailbook, "token", "create", name).stdout.splitlines()
    remote = {"TAILBOOK_URL": tailbook.url, "TAILBOOK_TOKEN": token}

    assert name in tailbook.cli("token", "list", env=remote).stdout
    document("token", "revoke", *(each["id"] for each in document("token", "list") if each["name"] == name))
    refused = tailbook.cli("token", "list", env=remote)
    assert refused.returncode == 2
    assert "TAILBOOK_TOKEN. The API token is unknown or was revoked." in refused.stderr


def test_an_invited_person_joins_and_gets_another_role(
    tailbook: Installation, document: Document, name: str
) -> None:
    email = f"{name}@example.com"
    link = call(tailbook, "user", "invite", email, "--role", "viewer").stdout.strip()
    assert email in call(tailbook, "user", "invitations").stdout

    body = {"secret": link.partition("#")[2], "name": "Ada", "password": "a long enough password"}
    httpx.post(f"{tailbook.url}/api/v1/join", json=body, trust_env=False).raise_for_status()

    assert [user["role"] for user in document("user", "list") if user["email"] == email] == ["viewer"]
    assert document("user", "change", email, "--role", "member")["role"] == "member"


def test_a_secret_comes_from_standard_input(
    tailbook: Installation, document: Document, spec: Spec, name: str
) -> None:
    document("secret", "set", name, stdin="twelve chars\n")
    path = spec("""
        params: {password: {type: secret}}
        measure: [{run: 'echo "length ${#password}"'}]
    """)

    run = document("run", path, "--host", "local", "--set", f"password={name}", "--wait")

    assert [job["output"]["stdout"] for job in document("logs", run["id"])["jobs"]] == ["length 12\n"]
    assert name in call(tailbook, "secret", "list").stdout
    document("secret", "remove", name)
    assert name not in call(tailbook, "secret", "list").stdout
