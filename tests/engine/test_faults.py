"""Whatever breaks on Tailbook's side, no step runs twice and no byte is lost or doubled."""

import time

import pytest

from tests import chaos
from tests.harness import faults, ledger
from tests.harness.hosts import Machine, worker
from tests.harness.installation import Installation, wait_until
from tests.harness.runs import finish, is_running, jobs, lines, submit, wait_for_lines


@pytest.fixture(scope="module")
def tailbook():
    with Installation(faults.HASTY) as installation:
        yield installation


@pytest.fixture
def machine(tailbook):
    with Machine(tailbook) as machine:
        machine.add(cuttable=True)
        yield machine


def start_and_hold(tailbook, machine, tmp_path):
    """A run whose first measured step is half done, with part of its output stored."""
    run_id = ledger.start(tailbook, machine, tmp_path / "ledger", gate=str(tmp_path / "gate"))
    wait_until(lambda: any(job["artifacts"] for job in jobs(tailbook, run_id, "load")), "live output")
    return run_id


@pytest.mark.parametrize(
    "fault", [f for f in faults.FAULTS if f not in (faults.worker_paused, faults.link_cut)]
)
def test_a_step_that_ends_during_a_fault_is_picked_up(tailbook, machine, tmp_path, fault):
    run_id = start_and_hold(tailbook, machine, tmp_path)
    with fault(tailbook, machine):
        (tmp_path / "gate").touch()
        time.sleep(1.5)
    ledger.audit(tailbook, run_id, tmp_path / "ledger")
    machine.assert_clean()


def test_a_link_that_is_cut_for_a_minute_loses_nothing(tailbook, machine, tmp_path):
    run_id = start_and_hold(tailbook, machine, tmp_path)
    with faults.link_cut(tailbook, machine):
        (tmp_path / "gate").touch()
        time.sleep(60)
        assert faults.query(tailbook, "SELECT unreachable_since FROM nodes WHERE run_id = %s", run_id) != [
            (None,)
        ]
    ledger.audit(tailbook, run_id, tmp_path / "ledger")
    machine.assert_clean()


def test_a_paused_worker_that_wakes_after_its_lease_has_passed_on_changes_nothing(
    tailbook, machine, tmp_path
):
    run_id = start_and_hold(tailbook, machine, tmp_path)
    with worker(tailbook):
        with faults.worker_paused(tailbook, machine):
            (tmp_path / "gate").touch()
            wait_until(lambda: "load-2" in lines(tmp_path / "ledger"), "the other worker")
        ledger.audit(tailbook, run_id, tmp_path / "ledger")
    machine.assert_clean()


def test_a_run_is_submitted_while_redis_is_away(tailbook, machine, tmp_path):
    with faults.redis_restarted(tailbook, machine):
        assert tailbook.api.get(f"{tailbook.url}/healthz").status_code == 503
        run_id = ledger.start(tailbook, machine, tmp_path / "ledger")
    ledger.audit(tailbook, run_id, tmp_path / "ledger")


def test_the_hosts_own_deadline_ends_a_job_that_no_worker_returns_to(tailbook, machine, tmp_path):
    spec = f"measure: [{{timeout: 5s, run: 'setsid sleep 600 & echo $$ $! >{tmp_path}/pids; wait'}}]"
    run_id = submit(tailbook, spec, machine.name)
    pids = wait_for_lines(tmp_path / "pids", 2)
    with faults.link_cut(tailbook, machine):
        wait_until(lambda: not any(map(is_running, pids)), "the deadline")
    assert "timed out after 5 seconds" in finish(tailbook, run_id)["error"]


def test_random_faults(tailbook):
    injected, runs, steps = chaos.rage(tailbook, 6, seed=3)
    assert (injected.total(), steps) == (6, 15 * runs)


def test_a_run_outlasts_a_restart_of_the_server_but_a_step_on_local_ends_and_gives_no_number(
    tailbook, machine, tmp_path
):
    spec = f"""
        exclusive: false
        repeat: 2
        measure:
          - run: |
              trap 'exit 0' TERM
              echo 'tailbook: throughput=1 ops/s'
              [ "$TB_ROUND" = 2 ] || {{ sleep 600 & echo $$ $! >{tmp_path}/pids; wait; }}
    """
    local, remote = submit(tailbook, spec), start_and_hold(tailbook, machine, tmp_path)
    pids = wait_for_lines(tmp_path / "pids", 2)
    tailbook.stop()
    assert not any(map(is_running, pids))
    (tmp_path / "gate").touch()
    tailbook.start()
    ledger.audit(tailbook, remote, tmp_path / "ledger")
    first, second = finish(tailbook, local)["trials"]
    assert (first["state"], first["measurements"], second["state"]) == ("failed", [], "succeeded")
