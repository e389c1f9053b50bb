import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.dump import everything_stored, holds
from tests.harness.hosts import Machine
from tests.harness.installation import free_port
from tests.harness.runs import ok, run, succeed, unique

TRIVIAL = "measure: [{run: 'true'}]"


def ssh_keygen(tailbook, *arguments):
    command = [tailbook.tools / "ssh-keygen", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_new_host_is_refused_until_its_line_is_added_and_its_key_is_pinned_meanwhile(tailbook):
    with Machine(tailbook) as machine:
        added = machine.add(authorize=False)
        refused = machine.check()
        assert "refused Tailbook's key" in refused["check_error"]
        assert "authorized_keys" in run(tailbook, TRIVIAL, machine.name)["error"]
        assert refused["host_key_fingerprint"] in ssh_keygen(
            tailbook, "-lf", machine.sshd.directory / "host_key.pub"
        )
        key = added["authorized_keys_line"].partition("ssh-")[2]
        machine.authorize(f'command="echo Please log in as ubuntu." ssh-{key}')
        assert "saying: Please log in as ubuntu." in machine.check()["check_error"]
        machine.sshd.authorized_keys.write_text(added["authorized_keys_line"])
        checked = machine.check()
        succeed(tailbook, f"requires: [uniq]\n{TRIVIAL}", machine.name)
        later = ok(tailbook.api.get(f"/hosts/{machine.name}"))["facts"]
    assert later["tools"] == checked["facts"]["tools"] | {"uniq": ""}
    assert later["missing_tools"] == checked["facts"]["missing_tools"]
    assert checked["check_error"] is None
    assert {"fio", "pgbench"} <= checked["facts"]["tools"].keys()
    can_sudo = (
        subprocess.run('[ "$(id -u)" = 0 ] || sudo -n true', shell=True, capture_output=True).returncode == 0
    )
    assert checked["facts"]["sudo"] is can_sudo


def test_a_changed_host_key_is_refused_until_an_admin_trusts_it(tailbook, tmp_path):
    with Machine(tailbook) as machine:
        machine.add()
        pinned = machine.check()["host_key_fingerprint"]
        machine.power_off()
        (machine.sshd.directory / "host_key").unlink()
        machine.boot()
        assert (
            "has changed" in run(tailbook, f"measure: [{{run: touch {tmp_path}/ran}}]", machine.name)["error"]
        )
        assert not (tmp_path / "ran").exists()
        host = machine.check()
        assert host["host_key_fingerprint"] == pinned != host["offered_fingerprint"]
        trust = f"/hosts/{machine.name}/trust"
        assert tailbook.api.post(trust, json={"fingerprint": pinned}).status_code == 422
        ok(tailbook.api.post(trust, json={"fingerprint": host["offered_fingerprint"]}))
        succeed(tailbook, TRIVIAL, machine.name)


@pytest.mark.parametrize("options", [["-t", "ed25519"], ["-t", "rsa", "-m", "PEM"], ["-t", "ecdsa"]])
def test_a_given_key_works_and_is_never_returned_or_stored_readable(tailbook, tmp_path, options):
    ssh_keygen(tailbook, *options, "-N", "", "-f", tmp_path / "key")
    key = (tmp_path / "key").read_text()
    with Machine(tailbook) as machine:
        machine.authorize((tmp_path / "key.pub").read_text())
        added = machine.add(
            authorize=False, private_key="".join(f"  {line}\r\n" for line in key.splitlines())
        )
        checked = machine.check()
    assert checked["check_error"] is None
    seen = everything_stored(tailbook) + f"{added}{checked}".encode()
    assert not holds(seen, "PRIVATE KEY")


def test_a_key_with_a_passphrase_is_explained(tailbook, tmp_path):
    ssh_keygen(tailbook, "-t", "ed25519", "-N", "passphrase", "-f", tmp_path / "key")
    host = {
        "name": unique("host"),
        "destination": "a@127.0.0.1",
        "private_key": (tmp_path / "key").read_text(),
    }
    assert "has a passphrase" in tailbook.api.post("/hosts", json=host).json()["message"]


def test_an_unreachable_host_ends_the_run_with_the_cause(tailbook):
    name = unique("host")
    ok(tailbook.api.post("/hosts", json={"name": name, "destination": f"bench@127.0.0.1:{free_port()}"}))
    assert ok(tailbook.api.post(f"/hosts/{name}/check"))["check_error"].endswith("connection refused.")
    finished = run(tailbook, TRIVIAL, name)
    assert (finished["state"], finished["stage"]) == ("failed", "done")
    assert finished["error"].startswith(f"Cannot reach {name} at bench@127.0.0.1:")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"destination": "127.0.0.1"}, "destination"),
        ({"destination": "a@127.0.0.1:70000"}, "destination"),
        ({"destination": "a@b c"}, "destination"),
        ({"name": "local"}, "name"),
        ({"name": "a/b"}, "name"),
        ({"jump": "absent"}, "jump"),
        ({"private_key": "ssh-ed25519 AAAA"}, "private_key"),
        ({"host_key": "SHA256:abc"}, "host_key"),
        ({"variables": {"A B": "c"}}, "variables.A B"),
        ({"adress": "x"}, "adress"),
    ],
)
def test_a_bad_host_names_the_field(tailbook, change, field):
    reply = tailbook.api.post("/hosts", json={"name": unique("host"), "destination": "a@127.0.0.1"} | change)
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, field)


def test_a_host_can_be_renamed_and_removed_and_its_runs_stay(tailbook):
    with Machine(tailbook) as machine:
        machine.add()
        run_id = succeed(tailbook, TRIVIAL, machine.name)["id"]
    renamed = unique("host")
    ok(tailbook.api.patch(f"/hosts/{machine.name}", json={"name": renamed}))
    assert tailbook.api.patch(f"/hosts/{renamed}", json={"jump": renamed}).status_code == 422
    ok(tailbook.api.delete(f"/hosts/{renamed}"))
    assert tailbook.api.get(f"/hosts/{renamed}").status_code == 404
    assert ok(tailbook.api.get(f"/runs/{run_id}"))["nodes"][0]["host"] == renamed


def test_changes_at_once_take_no_name_twice_and_make_no_loop_of_jump_hosts(tailbook):
    names = [unique("host") for _ in range(2)]

    def add(name):
        body = {"name": name, "destination": f"a@127.0.0.1:{free_port()}"}
        return tailbook.api.post("/hosts", json=body).status_code

    def put_behind(name, jump):
        return tailbook.api.patch(f"/hosts/{name}", json={"jump": jump}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add, sorted(names * 4))) == [201] * 2 + [422] * 6
        for _ in range(5):
            assert sorted(pool.map(put_behind, names, names[::-1])) == [200, 422]
            assert [put_behind(name, None) for name in names] == [200, 200]
    for name in names:
        ok(tailbook.api.delete(f"/hosts/{name}"))
