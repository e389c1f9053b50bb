"""What takes root to stage: networks, reboots, full disks, sudo and containers."""

import os
import pwd
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.harness.hosts import Machine, needs_root
from tests.harness.runs import (
    artifact,
    finish,
    is_running,
    jobs,
    lines,
    ok,
    printed,
    run,
    scalars,
    submit,
    succeed,
    unique,
    wait_for_lines,
)

pytestmark = needs_root


def sh(script):
    subprocess.run(["sh", "-ec", script], check=True)


@contextmanager
def network(*addresses):
    """A namespace for each address, on a bridge in the first. None has a route to the outside."""
    names = [unique("tb") for _ in addresses]
    with ExitStack() as made:
        for name in names:
            sh(f"ip netns add {name}; ip -n {name} link set lo up")
            made.callback(sh, f"ip netns delete {name}")
        hub = names[0]
        sh(f"ip -n {hub} link add lan type bridge; ip -n {hub} address add {addresses[0]}/24 dev lan")
        sh(f"ip -n {hub} link set lan up")
        for index, (name, address) in enumerate(zip(names[1:], addresses[1:], strict=True)):
            sh(f"""
                ip -n {hub} link add port{index} type veth peer name eth0 netns {name}
                ip -n {hub} link set port{index} master lan up
                ip -n {name} address add {address}/24 dev eth0; ip -n {name} link set eth0 up
            """)
        yield names


def test_a_sweep_with_postgres_on_one_host_and_pgbench_on_another_behind_a_jump_host(tailbook):
    spec = """
        params:
          clients: {type: integer, default: 1}
          buffers: {type: choice, choices: [16MB, 64MB], default: 16MB}
        roles: {db: {requires: [postgres]}, load: {requires: [pgbench]}}
        matrix: {clients: [1, 2], buffers: [16MB, 64MB]}
        compare: {by: buffers, baseline: 16MB}
        setup:
          - role: db
            run: |
              mkdir data; chown nobody data
              setpriv --reuid=nobody initdb -D data -U bench -A trust --no-sync
              echo "host all all $TB_HOST_load_1/32 trust" >>data/pg_hba.conf
        before_each:
          - role: db
            run: >-
              exec setpriv --reuid=nobody postgres -D "$TB_RUN_DIR/data" -k "$TB_RUN_DIR/data"
              -h "$TB_HOST_db_1" -c shared_buffers="$buffers"
            service: {ready: pg_isready -h "$TB_RUN_DIR/data" -U bench -d postgres}
          - name: look
            role: load
            run: |
              pgbench -h "$TB_HOST_db_1" -U bench -i -q postgres
              psql -h "$TB_HOST_db_1" -U bench -Atc "SELECT current_setting('shared_buffers'), inet_client_addr()" postgres
        measure:
          - role: load
            run: pgbench -h "$TB_HOST_db_1" -U bench -n -S -c "$clients" -T 1 -l postgres
            collect: ["pgbench_log.*"]
        expect: ["pgbench.throughput > 1"]
    """
    # From the range that is set aside for benchmarks.
    with (
        network("198.18.7.1", "198.18.7.2", "198.18.7.3") as (hub, db_net, load_net),
        Machine(tailbook, own_boot_id=True, namespace=hub) as jump,
        Machine(tailbook, own_boot_id=True, namespace=db_net, address="198.18.7.2") as db,
        Machine(tailbook, own_boot_id=True, namespace=load_net, address="198.18.7.3") as load,
    ):
        jump.add(cuttable=True)  # the link is the only way into its namespace
        for machine in (db, load):
            machine.add(jump=jump.name)
        finished = succeed(tailbook, spec, {"db": db.name, "load": load.name})
        for machine in (db, load):
            machine.assert_clean()
    trials = finished["trials"]
    assert printed(tailbook, finished["id"], "look") == [
        f"{t['params']['buffers']}|198.18.7.3" for t in trials
    ]
    assert [scalars(trial)["pgbench.clients"] for trial in trials] == [t["params"]["clients"] for t in trials]
    assert len(trials) == 4
    assert all(scalars(trial)["pgbench.latency.p99"] > 0 for trial in trials)


@pytest.mark.parametrize(
    ("setup", "next_trial"), [("", "succeeded"), ("setup: [{run: 'true'}]", "cancelled")]
)
def test_a_reboot_fails_its_trial_and_ends_a_run_whose_setup_it_may_have_undone(
    tailbook, tmp_path, setup, next_trial
):
    spec = f"""
        repeat: 2
        {setup}
        measure:
          - run: |
              echo 'tailbook: throughput=1 ops/s'; echo "$TB_ROUND" >>{tmp_path}/ledger
              [ "$TB_ROUND" = 2 ] || sleep 600
        teardown: [{{run: echo down}}]
    """
    with Machine(tailbook, own_boot_id=True) as machine:
        machine.add()
        run_id = submit(tailbook, spec, machine.name)
        wait_for_lines(tmp_path / "ledger")
        machine.power_off()
        machine.boot()
        first, second = finish(tailbook, run_id)["trials"]
        machine.assert_clean()
    assert (first["state"], first["measurements"], second["state"]) == ("failed", [], next_trial)
    assert "because the host rebooted" in first["error"]
    assert lines(tmp_path / "ledger").count("1") == 1
    assert printed(tailbook, run_id, "teardown") == ["down"]


def test_a_full_disk_fails_the_trial_even_if_the_step_ignores_it(tailbook):
    spec = """
        repeat: 2
        measure:
          - run: |
              echo 'tailbook: throughput=1 ops/s'
              [ "$TB_ROUND" = 2 ] || head -c 9000000 /dev/zero >log || true
            collect: [log]
    """
    with Machine(tailbook) as machine, ExitStack() as mounted:
        sh(f"mount -t tmpfs -o size=4m scratch {machine.work}")
        mounted.callback(sh, f"umount -l {machine.work}")
        machine.add()
        first, second = run(tailbook, spec, machine.name)["trials"]
    assert (first["state"], first["measurements"], second["state"]) == ("failed", [], "succeeded")
    assert "ran out of disk space" in first["error"]


def test_cleaning_up_never_reaches_into_a_file_system_that_a_step_left_mounted(tailbook, tmp_path):
    (tmp_path / "precious").touch()
    with Machine(tailbook) as machine:
        machine.add()
        spec = f"measure: [{{run: mkdir data && mount --bind {tmp_path} data}}]"
        finished = run(tailbook, spec, machine.name)
        sh(f"umount {machine.work}/*/trial-1/data")
    assert (tmp_path / "precious").exists()
    assert "a file system is still mounted in it" in finished["error"]


@pytest.fixture
def ordinary_user(tailbook):
    """A machine with a login that is not root. Calling `allow_sudo` lets it use sudo."""
    name = unique("tb")
    rule = Path("/etc/sudoers.d") / name
    sh(f"useradd --no-create-home --home-dir / --password '*' --shell /bin/sh {name}")
    try:
        with Machine(tailbook, username=name) as machine:
            os.chown(machine.work, pwd.getpwnam(name).pw_uid, -1)
            machine.allow_sudo = lambda: rule.write_text(f"{name} ALL=(ALL) NOPASSWD: ALL\n")
            machine.add()
            yield machine
    finally:
        rule.unlink(missing_ok=True)
        sh(f"userdel --force {name} 2>/dev/null")


def test_sudo_steps_run_as_root_and_are_stopped_as_root(tailbook, ordinary_user):
    pids = ordinary_user.work / "pids"
    spec = f"""
        params: {{text: {{type: string, default: a b}}}}
        measure:
          - {{name: who, sudo: true, run: 'umask 077; echo "$(id -un) $text" | tee own; command -v fio', collect: [own]}}
          - {{name: inner, run: ": >{pids}; sudo sh -c 'setsid sleep 600 & echo $! >>{pids}'"}}
          - {{sudo: true, timeout: 4s, run: 'echo $$ >>{pids}; sleep 600'}}
        after_each:
          - {{timeout: 4s, run: "sudo sh -c 'echo $$ >>{pids}; sleep 600'"}}
    """
    assert "cannot use it without a password" in run(tailbook, spec, ordinary_user.name)["error"]
    ordinary_user.allow_sudo()
    finished = run(tailbook, spec, ordinary_user.name)
    found = jobs(tailbook, finished["id"])
    assert artifact(tailbook, found[0]).decode() == f"root a b\n{tailbook.tools}/fio\n"
    assert artifact(tailbook, found[0], "own") == b"root a b\n"
    assert ["timed out" in (job["error"] or "") for job in found] == [False, False, True, True]
    assert len(lines(pids)) == 3
    assert not any(map(is_running, lines(pids)))
    assert list(ordinary_user.work.iterdir()) == [pids]


def test_cancel_stops_a_sudo_step(tailbook, ordinary_user):
    ordinary_user.allow_sudo()
    pids = ordinary_user.work / "pids"
    spec = f"measure: [{{sudo: true, run: 'setsid sleep 600 & echo $$ $! >{pids}; wait'}}]"
    run_id = submit(tailbook, spec, ordinary_user.name)
    started = wait_for_lines(pids, 2)
    ok(tailbook.api.post(f"/runs/{run_id}/cancel"))
    assert finish(tailbook, run_id)["state"] == "cancelled"
    assert not any(map(is_running, started))


def test_a_step_runs_in_a_container_through_nsenter(tailbook):
    with Machine(tailbook) as machine:
        machine.add()
        # The container sees neither the host's processes nor the run's directory.
        spec = f"""
            setup:
              - run: >-
                  echo $$ >{machine.folder}/outer; exec unshare --mount --pid --fork --mount-proc
                  sh -c 'mount -t tmpfs own {machine.work}; cd /; touch {machine.folder}/up; exec sleep 600'
                service: {{ready: test -e {machine.folder}/up}}
            measure:
              - exec: &enter nsenter --mount --pid --target $(cat /proc/$(cat {machine.folder}/outer)/task/*/children)
                run: until grep -x sleep /proc/1/comm; do sleep 0.05; done; echo "round $TB_ROUND" >result
                collect: [result]
              - {{exec: *enter, timeout: 4s, run: sleep 601}}
            after_each:
              - {{exec: *enter, run: 'cat /proc/[0-9]*/cmdline'}}
        """
        finished = run(tailbook, spec, machine.name)
        machine.assert_clean()
    first, second, after = jobs(tailbook, finished["id"])[-3:]
    assert (artifact(tailbook, first), artifact(tailbook, first, "result")) == (b"sleep\n", b"round 1\n")
    assert "timed out" in second["error"]
    assert b"sleep\x00600" in artifact(tailbook, after)
    assert b"sleep\x00601" not in artifact(tailbook, after)
