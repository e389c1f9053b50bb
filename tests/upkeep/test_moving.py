"""A team's installation, backed up while it runs, and brought back elsewhere."""

import secrets
import stat
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.harness.compose import Deployment
from tests.harness.hosts import Machine
from tests.harness.installation import Installation, run_cli
from tests.harness.people import PASSWORD, anonymous, signed_in
from tests.harness.receivers import WebReceiver
from tests.harness.runs import ok, printed, succeed
from tests.upkeep import samples
from tests.upkeep.samples import portable, seen

SECRET = secrets.token_hex(8)


@dataclass
class Team:
    backup: Path
    token: str
    email: str
    machine: Machine
    receiver: WebReceiver
    held: dict


def held_by(tailbook):
    report = ok(tailbook.api.get("/reports/1"))
    return {
        "runs": [seen(tailbook, run_id) for run_id in (1, 2)],
        "history": ok(tailbook.api.get("/runs")),
        "report": report,
        "pins": [
            ok(tailbook.api.get("/pin", params={"text": node["text"]}))
            for node in report["content"]
            if node["tag"] == "pin"
        ],
    }


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """Its server has stopped by now. Its host and its webhook are still there."""
    backup = tmp_path_factory.mktemp("moving") / "tailbook.backup"
    with Installation() as old, Machine(old) as machine, WebReceiver() as receiver:
        machine.add()
        run_id = samples.executed(old, machine.name)
        samples.imported(old)
        pin = ok(old.api.post("/pin", json={"view": "charts", "query": {"select": [str(run_id)]}}))
        ok(old.api.post("/reports", json={"title": "Findings", "text": f"Größe\n\n{pin['text']}"}))
        ok(old.api.put("/secrets/password", json={"value": SECRET}))
        ok(old.api.post("/notifications/channels", json={"name": "hook", "destination": receiver.webhook}))
        token = ok(old.api.post("/tokens", json={"name": "kept"}))["token"]
        with signed_in(old, "member") as member:
            email = member.user["email"]
        held = held_by(old)
        assert held["pins"]
        result = old.cli("backup", backup, "--with-key")
        assert result.returncode == 0, result.stderr
        assert stat.S_IMODE(backup.stat().st_mode) == 0o600
        assert "already running" in old.cli("restore", backup, "--replace").stderr
        old.stop()
        yield Team(backup, token, email, machine, receiver, held)


def assert_all_is_back(new, team):
    assert held_by(new) == team.held
    with anonymous(new) as browser:
        ok(browser.post("/session", json={"email": team.email, "password": PASSWORD}))
    spec = """
        params: {password: {type: secret, default: password}}
        measure: [{name: step, run: 'printf %s "$password" | tr a-f A-F | sed "s/./& /g"'}]
    """
    run = succeed(new, spec, team.machine.name)
    assert (run["id"], printed(new, run["id"], "step")) == (3, [" ".join(SECRET.upper())])
    posts = len(team.receiver.posts)
    ok(new.api.post("/notifications/channels/hook/test"))
    team.receiver.wait_for(posts + 1)


def test_an_empty_folder_gets_it_all_and_keeps_it_through_a_change_of_key(team, tailbook):
    new = Installation()
    restored = run_cli("restore", team.backup, env={"TAILBOOK_HOME": str(new.home)})
    first_key = new.folder.key_file.read_text()
    rotated = new.cli("key", "rotate")
    second_key = new.folder.key_file.read_text()
    # As if another rotation had been killed once it had written its two keys.
    new.folder.old_key_file.write_text(second_key)
    new.folder.key_file.write_text(secrets.token_urlsafe(48))
    with new:
        assert restored.returncode == 0, restored.stderr
        assert "Put 4 values under the new key" in rotated.stdout, rotated.stderr
        assert first_key != second_key
        assert not new.folder.old_key_file.exists()
        assert_all_is_back(new, team)

        # The shared server has never seen this experiment, its files or its host.
        arrived = ok(tailbook.api.post("/archives", content=new.api.get("/runs/1/archive").content))
        assert portable(seen(tailbook, arrived["run"]["id"])) == portable(team.held["runs"][0])


class _Restored(Deployment):
    def __init__(self, team):
        super().__init__(dotenv="API_PROCESSES=1\n")
        self._team = team

    def _start(self, name):
        is_new = name not in self.processes
        super()._start(name)
        if is_new and name == "postgres":
            self._wait_for(name)
            result = self.run("migrate", "tailbook", "restore", str(self._team.backup))
            assert result.returncode == 0, result.stderr

    def _token(self):
        return self._team.token


def test_compose_gets_it_all_under_its_own_key(team):
    with _Restored(team) as new:
        assert_all_is_back(new, team)
        in_use = new.run("migrate", "tailbook", "restore", str(team.backup), "--replace")
        assert (in_use.returncode, "The database is in use" in in_use.stderr) == (1, True)
