"""Services, timeouts and cancelling."""

import os
import signal

import psutil

from tests.harness.installation import wait_until
from tests.harness.runs import (
    artifact,
    fetch,
    finish,
    is_running,
    jobs,
    lines,
    ok,
    printed,
    run,
    submit,
    succeed,
    wait_for_lines,
)


def tree(pids):
    """A script whose processes hide in every usual way, and write their ids to `pids`."""
    return f"""
              echo started; echo partial >part.log
              sleep 600 & echo $! >>{pids}
              (setsid sleep 600 & echo $! >>{pids})
              (env -i setsid sleep 600 & echo $! >>{pids})
              (setsid sleep 600 9<&- & echo $! >>{pids})
              echo $$ >>{pids}; wait
    """


def test_a_timeout_ends_the_whole_tree_and_keeps_the_output(tailbook, tmp_path):
    spec = f"""
        measure:
          - timeout: 4s
            collect: [part.log]
            run: |{tree(tmp_path / "pids")}
        after_each: [{{run: 'for pid in $(cat {tmp_path}/pids); do grep -s "^State:.[RSD]" /proc/$pid/status || :; done'}}]
    """
    finished = run(tailbook, spec)
    assert finished["state"] == "failed"
    assert "timed out after 4 seconds" in finished["error"]
    assert len(lines(tmp_path / "pids")) == 5
    assert printed(tailbook, finished["id"], "after_each") == [""]
    assert artifact(tailbook, jobs(tailbook, finished["id"])[0], "part.log") == b"partial\n"


def test_cancel_ends_even_a_process_that_ignores_term_and_runs_teardown(tailbook, tmp_path):
    spec = f"""
        repeat: 3
        measure:
          - collect: [part.log]
            run: |
              trap '' TERM{tree(tmp_path / "pids")}
        after_each: [{{run: echo after}}]
        teardown: [{{run: echo down}}]
    """
    run_id = submit(tailbook, spec)
    pids = wait_for_lines(tmp_path / "pids", 5)
    ok(tailbook.api.post(f"/runs/{run_id}/cancel"))
    finished = finish(tailbook, run_id)
    assert (finished["state"], finished["error"]) == ("cancelled", None)
    assert [trial["state"] for trial in finished["trials"]] == ["cancelled"] * 3
    assert not any(map(is_running, pids))
    measure, *cleaning = jobs(tailbook, run_id)
    assert (measure["state"], artifact(tailbook, measure, "part.log")) == ("cancelled", b"partial\n")
    assert [artifact(tailbook, job) for job in cleaning] == [b"after\n", b"down\n"]
    assert tailbook.api.post(f"/runs/{run_id}/cancel").status_code == 202


def test_a_job_that_is_killed_from_outside_is_lost_and_not_run_again(tailbook, tmp_path):
    run_id = submit(tailbook, f"measure: [{{run: 'echo $$ >>{tmp_path}/pids; sleep 600'}}]")
    (step,) = wait_for_lines(tmp_path / "pids")
    wrapper = next(
        parent for parent in psutil.Process(int(step)).parents() if parent.pid == os.getsid(int(step))
    )
    wrapper.send_signal(signal.SIGKILL)
    assert "vanished without an exit status" in finish(tailbook, run_id)["error"]
    assert lines(tmp_path / "pids") == [step]
    assert not is_running(step)


def test_a_service_is_ready_before_the_next_step_and_lives_for_its_scope(tailbook, tmp_path):
    spec = f"""
        repeat: 2
        setup: [{{name: lasting, run: 'echo $$ >>{tmp_path}/lasting; exec sleep 600', service: {{}}}}]
        before_each:
          - name: server
            run: sleep 0.3; echo $$ >>{tmp_path}/servers; touch up; exec sleep 600
            service: {{ready: test -e up && test -s {tmp_path}/lasting}}
        measure:
          - run: for pid in $(cat {tmp_path}/lasting {tmp_path}/servers); do grep -cs '^State:.[RSD]' /proc/$pid/status || :; done | grep -c 1
    """
    finished = succeed(tailbook, spec)
    assert printed(tailbook, finished["id"], "measure") == ["2", "2"]
    pids = lines(tmp_path / "lasting") + lines(tmp_path / "servers")
    assert len(pids) == 3
    assert not any(map(is_running, pids))
    assert {job["state"] for job in jobs(tailbook, finished["id"])} == {"succeeded"}


def test_a_service_that_dies_fails_its_trial_and_the_sweep_goes_on(tailbook):
    spec = """
        repeat: 2
        before_each:
          - name: server
            run: |
              touch up
              [ "$TB_ROUND" = 1 ] || exec sleep 600
              until [ -e loaded ]; do sleep 0.05; done
              echo out of memory >&2
            service: {ready: test -e up}
        measure: [{run: 'touch loaded; [ "$TB_ROUND" = 2 ] || sleep 600'}]
    """
    finished = run(tailbook, spec)
    assert [finished["state"], *(trial["state"] for trial in finished["trials"])] == [
        "partial",
        "failed",
        "succeeded",
    ]
    assert (
        finished["trials"][0]["error"]
        == "Service server on local ended before its time, with status 0.\nout of memory"
    )


def test_a_dead_service_of_the_whole_run_ends_the_run(tailbook):
    spec = """
        repeat: 3
        setup: [{name: server, run: 'until [ -e stop ]; do sleep 0.05; done; exit 9', service: {}}]
        measure: [{run: 'touch "$TB_RUN_DIR/stop"; sleep 600'}]
    """
    finished = run(tailbook, spec)
    assert [trial["state"] for trial in finished["trials"]] == ["failed", "cancelled", "cancelled"]
    assert finished["error"] == "Service server on local ended before its time, with status 9."


def test_a_cleaning_step_may_end_a_service(tailbook):
    spec = """
        before_each: [{run: 'echo $$ >pid; exec sleep 600', service: {ready: test -s pid}}]
        measure: [{run: 'true'}]
        after_each: [{run: 'kill "$(cat pid)"; sleep 0.7'}]
    """
    assert run(tailbook, spec)["state"] == "succeeded"


def test_a_service_that_never_gets_ready_says_what_its_check_said(tailbook):
    spec = """
        before_each: [{name: server, run: sleep 600, service: {ready: echo refused; false, ready_timeout: 4s}}]
        measure: [{run: 'true'}]
    """
    error = run(tailbook, spec)["error"]
    assert error.startswith("Service server on local was not ready within 4 seconds.\nrefused")


def test_a_queued_run_is_cancelled_without_touching_its_host(tailbook, tmp_path):
    holder = submit(tailbook, f"measure: [{{run: 'until [ -e {tmp_path}/go ]; do sleep 0.05; done'}}]")
    waiter = submit(tailbook, "measure: [{run: 'true'}]")
    wait_until(lambda: fetch(tailbook, holder)["state"] == "running", "the first run")
    assert ok(tailbook.api.post(f"/runs/{waiter}/cancel"))["state"] == "cancelled"
    assert tailbook.api.delete(f"/runs/{holder}").status_code == 409
    (tmp_path / "go").touch()
    assert finish(tailbook, holder)["state"] == "succeeded"
    assert jobs(tailbook, waiter) == []
    assert tailbook.api.post(f"/runs/{holder}/cancel").status_code == 409
