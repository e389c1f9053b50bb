"""What a step gets, and what is kept of it."""

import hashlib
import os

from tests.harness.hosts import Machine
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
    scalars,
    submit,
    succeed,
    wait_for_lines,
)


def test_phases_run_in_order_and_the_host_is_left_clean(tailbook, tmp_path):
    steps = "".join(
        f"{phase}: [{{run: 'echo {phase} >>{tmp_path}/order'}}]\n"
        for phase in ("teardown", "after_each", "measure", "before_each", "setup")
    )
    with Machine(tailbook) as machine:
        machine.add()
        finished = succeed(tailbook, f"repeat: 2\n{steps}", machine.name)
        machine.assert_clean()
    assert lines(tmp_path / "order") == ["setup", *["before_each", "measure", "after_each"] * 2, "teardown"]
    facts = finished["nodes"][0]["facts"]
    assert (facts["kernel"], facts["cpus"]) == (os.uname().release, os.cpu_count())
    assert facts["memory_bytes"] == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    assert "/" in [mount["path"] for mount in facts["mounts"]]
    assert facts["tools"]["fio"].startswith("3.")


def test_a_value_arrives_as_exactly_its_text(tailbook, tmp_path):
    value = f"a b; $(touch {tmp_path}/x) `touch {tmp_path}/y` ' \" \\ * é\n%s }}\n"
    spec = """
        params: {text: {type: string}, program: {type: boolean, default: yes}}
        measure: [{run: 'printf "%s|%s" "$text" "$program"'}]
    """
    finished = succeed(tailbook, spec, params={"text": value})
    assert artifact(tailbook, jobs(tailbook, finished["id"])[0]).decode() == f"{value}|true"
    assert list(tmp_path.iterdir()) == []


def test_each_trial_has_a_fresh_directory_and_the_run_one_that_lasts(tailbook):
    spec = """
        repeat: 2
        setup: [{run: echo kept >note}]
        before_each: [{run: ls; touch own}]
        measure: [{run: 'echo "$TB_ROUND" $(ls) $(cat "$TB_RUN_DIR/note")'}]
    """
    finished = succeed(tailbook, spec)
    assert printed(tailbook, finished["id"], "before_each") == ["", ""]
    assert printed(tailbook, finished["id"], "measure") == ["1 own kept", "2 own kept"]


def test_a_step_has_empty_input_and_ordinary_signals(tailbook):
    spec = """
        measure:
          - run: |
              cat
              sh -c 'kill -INT $$; echo survived' || echo interrupted
              yes | head -n 1
          - {run: 'list=(a b); echo "${list[1]}"', shell: bash}
          - run: trap 'trap "" TERM; kill 0' EXIT; echo done
    """
    finished = succeed(tailbook, spec)
    outputs = [
        artifact(tailbook, job) + artifact(tailbook, job, "stderr") for job in jobs(tailbook, finished["id"])
    ]
    assert outputs == [b"interrupted\ny\n", b"b\n", b"done\n"]


def test_a_failing_step_gives_its_cause_and_keeps_what_was_collected(tailbook):
    spec = """
        measure:
          - name: load
            run: |
              echo 'tailbook: throughput=5 ops/s'
              echo half >part.log
              echo 'the disk is on fire' >&2
              (exit 7)
              echo not reached
            collect: ['*.log']
          - {name: later, run: 'true'}
        after_each: [{run: echo tidied}]
        teardown: [{run: echo torn down}]
    """
    finished = run(tailbook, spec)
    assert finished["state"] == "failed"
    assert finished["error"].startswith("Step load on local failed with status 7.")
    assert finished["error"].endswith("the disk is on fire")
    assert scalars(finished["trials"][0]) == {}
    load, *rest = jobs(tailbook, finished["id"])
    assert artifact(tailbook, load, "part.log") == b"half\n"
    assert [(job["name"], job["state"]) for job in rest] == [
        ("after_each", "succeeded"),
        ("teardown", "succeeded"),
    ]


def test_a_failed_setup_skips_the_trials_but_not_the_teardown(tailbook):
    finished = run(
        tailbook, "setup: [{run: no-such-tool}]\nmeasure: [{run: 'true'}]\nteardown: [{run: echo down}]"
    )
    assert (finished["state"], finished["trials"][0]["state"]) == ("failed", "cancelled")
    assert "no-such-tool" in finished["error"]
    assert printed(tailbook, finished["id"], "teardown") == ["down"]


def test_a_failed_teardown_step_is_reported_and_the_next_still_runs(tailbook):
    finished = run(
        tailbook, "measure: [{run: 'true'}]\nteardown: [{run: exit 3}, {name: last, run: echo down}]"
    )
    assert finished["state"] == "partial"
    assert "teardown-1 on local failed with status 3" in finished["error"]
    assert printed(tailbook, finished["id"], "last") == ["down"]


def test_a_missing_tool_ends_the_run_before_any_step(tailbook):
    finished = run(tailbook, "requires: [no-such-tool]\nsetup: [{run: 'true'}]\nmeasure: [{run: 'true'}]")
    assert finished["state"] == "failed"
    assert "no-such-tool is not installed on local" in finished["error"]
    assert jobs(tailbook, finished["id"]) == []


def test_output_can_be_read_while_the_step_runs(tailbook, tmp_path):
    spec = f"measure: [{{run: 'echo first; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo second'}}]"
    run_id = submit(tailbook, spec)
    stdout = wait_until(lambda: (found := jobs(tailbook, run_id)) and found[0]["artifacts"], "output")[0]
    early = ok(tailbook.api.get(f"/artifacts/{stdout['id']}/text"))
    assert (early["text"], early["complete"], fetch(tailbook, run_id)["state"]) == (
        "first\n",
        False,
        "running",
    )
    (tmp_path / "go").touch()
    finish(tailbook, run_id)
    late = ok(tailbook.api.get(f"/artifacts/{stdout['id']}/text", params={"start": early["end"]}))
    assert (late["text"], late["complete"]) == ("second\n", True)


def test_output_that_shrinks_fails_its_step_but_the_rest_is_kept(tailbook, tmp_path):
    spec = f"""
        measure:
          - run: |
              echo first; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo why | tee log >&2
              truncate -s 0 "$TB_RUN_DIR"/../control/*.stdout
            collect: [log]
    """
    run_id = submit(tailbook, spec)
    wait_until(lambda: (found := jobs(tailbook, run_id)) and found[0]["artifacts"], "output")
    (tmp_path / "go").touch()
    assert "shrank while it was read" in finish(tailbook, run_id)["error"]
    assert {item["name"]: item["sha256"] for item in jobs(tailbook, run_id)[0]["artifacts"]} == {
        name: hashlib.sha256(data).hexdigest()
        for name, data in {"stdout": b"first\n", "stderr": b"why\n", "log": b"why\n"}.items()
    }


def test_large_binary_output_is_stored_whole_with_its_hash(tailbook, tmp_path):
    spec = f"""
        measure:
          - run: head -c 20000001 /dev/urandom | tee {tmp_path}/sent 'odd name*.bin'; touch empty.bin
            collect: ['*.bin', 'absent.*']
    """
    job = jobs(tailbook, succeed(tailbook, spec)["id"])[0]
    sent = (tmp_path / "sent").read_bytes()
    assert artifact(tailbook, job) == artifact(tailbook, job, "odd name*.bin") == sent
    assert {item["name"]: item["sha256"] for item in job["artifacts"]} == {
        "stdout": hashlib.sha256(sent).hexdigest(),
        "odd name*.bin": hashlib.sha256(sent).hexdigest(),
        "empty.bin": hashlib.sha256(b"").hexdigest(),
    }
    assert len(ok(tailbook.api.get(f"/artifacts/{job['artifacts'][0]['id']}/text"))["text"]) <= 2**16


def test_a_step_does_not_collect_again_what_an_earlier_one_did(tailbook):
    spec = """
        measure:
          - {run: echo 1 >a.log; echo 1 >both.log, collect: ['*.log']}
          - {run: echo 2 >b.log; echo 2 >both.log, collect: ['*.log']}
    """
    first, second = jobs(tailbook, succeed(tailbook, spec)["id"])
    assert [item["name"] for item in second["artifacts"]] == ["b.log", "both.log"]
    assert (artifact(tailbook, first, "both.log"), artifact(tailbook, second, "both.log")) == (b"1\n", b"2\n")


def test_a_programs_own_numbers_and_wall_time_are_measured(tailbook):
    spec = r"""
        params: {rate: {type: integer}}
        matrix: {rate: [973, 5]}
        measure:
          - name: work
            run: |
              sleep 0.2
              echo "tailbook: throughput=$rate ops/s latency.p99=538.8 ms"
              echo "CREATE DATABASE took 9.499 s"
            extract: [{metric: create_time, pattern: 'took ([\d.]+) s', unit: s, better: lower}]
        expect: ["throughput > 100"]
    """
    finished = run(tailbook, spec)
    fast, slow = sorted(finished["trials"], key=lambda trial: trial["cell"])
    measured = scalars(fast)
    assert measured.pop("step.wall_time{step=work}") >= 0.2
    assert measured == {"custom.throughput": 973, "custom.latency.p99": 0.5388, "custom.create_time": 9.499}
    assert (fast["state"], slow["state"], finished["state"]) == ("succeeded", "invalid", "partial")
    assert "throughput > 100" in slow["error"]


def test_files_are_placed_on_the_host_by_hash(tailbook):
    script, binary = b"#!/bin/sh\necho from the script\n", os.urandom(5_000_000)
    uploads = [ok(tailbook.api.post("/files", content=content)) for content in (script, binary, binary)]
    assert uploads[1] == uploads[2] == {"sha256": hashlib.sha256(binary).hexdigest(), "size": len(binary)}
    spec = """
        files: [bin/init.sh]
        measure: [{run: 'cd "$TB_RUN_DIR"; bin/init.sh; sha256sum <server'}]
    """
    finished = succeed(
        tailbook, spec, files={"bin/init.sh": uploads[0]["sha256"], "server": uploads[1]["sha256"]}
    )
    assert printed(tailbook, finished["id"], "measure") == [f"from the script\n{uploads[1]['sha256']}  -"]


def test_a_step_runs_only_when_its_condition_holds(tailbook):
    spec = """
        params: {cold: {type: boolean}}
        matrix: {cold: [true, false]}
        before_each: [{run: echo "$cold", when: {cold: true}}]
        measure: [{run: 'true'}]
    """
    assert printed(tailbook, succeed(tailbook, spec)["id"], "before_each") == ["true"]


def test_a_daemon_outlives_its_step_but_not_its_run(tailbook, tmp_path):
    spec = f"""
        setup: [{{run: "setsid env -i sh -c 'echo $$ >{tmp_path}/pid; exec sleep 600' &"}}]
        measure: [{{run: 'until [ -s {tmp_path}/pid ]; do sleep 0.05; done; kill -0 "$(cat {tmp_path}/pid)"'}}]
    """
    succeed(tailbook, spec)
    assert not is_running(wait_for_lines(tmp_path / "pid")[0])
