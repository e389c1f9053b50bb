"""Who gets a host when, and what happens when it goes away."""

from tests.harness.hosts import Machine, needs_root, worker
from tests.harness.installation import wait_until
from tests.harness.runs import fetch, finish, is_running, lines, ok, submit, unique, wait_for_lines


def gated(tmp_path, name, more=""):
    run = f"echo {name} >>{tmp_path}/order; until [ -e {tmp_path}/go-{name} ]; do sleep 0.05; done"
    return f"measure: [{{run: '{run}'}}]\n{more}"


def open_gates(tmp_path, *names):
    for name in names:
        (tmp_path / f"go-{name}").touch()


def waits_for(tailbook, run_id):
    return {(claim["run_id"], claim["kind"]) for claim in fetch(tailbook, run_id)["waiting_for"]}


def queued(tailbook, *run_ids):
    return [entry for entry in ok(tailbook.api.get("/queue")) if entry["run"]["id"] in run_ids]


def test_two_names_for_one_machine_take_turns_in_order(tailbook, tmp_path):
    with Machine(tailbook) as alias:
        alias.add()
        first = submit(tailbook, gated(tmp_path, "a"))
        wait_for_lines(tmp_path / "order")
        second = submit(tailbook, gated(tmp_path, "b"), alias.name)
        wait_until(lambda: waits_for(tailbook, second) == {(first, "holding")}, "the alias to be recognised")
        third = submit(tailbook, gated(tmp_path, "c", "exclusive: false"))
        assert waits_for(tailbook, third) == {(first, "holding"), (second, "waiting")}
        queue = [(entry["run"]["id"], entry["stage"]) for entry in queued(tailbook, first, second, third)]
        assert queue == [(first, "working"), (second, "waiting"), (third, "waiting")]
        preview = ok(
            tailbook.api.post("/runs/preview", json={"experiment": "fio", "hosts": {"": alias.name}})
        )
        assert [claim["run_id"] for claim in preview["waiting_for"]] == [first, second, third]
        assert tailbook.api.delete(f"/hosts/{alias.name}").status_code == 409
        open_gates(tmp_path, "a", "b", "c")
        runs = [finish(tailbook, run_id) for run_id in (first, second, third)]
    assert lines(tmp_path / "order") == ["a", "b", "c"]
    trials = [run["trials"][0] for run in runs]
    assert (
        trials[0]["finished_at"]
        < trials[1]["started_at"]
        < trials[1]["finished_at"]
        < trials[2]["started_at"]
    )


@needs_root
def test_a_run_takes_all_of_its_hosts_or_none_and_is_not_overtaken(tailbook, tmp_path):
    with Machine(tailbook, own_boot_id=True) as one, Machine(tailbook, own_boot_id=True) as two:
        for machine in (one, two):
            machine.add()
        holder = submit(tailbook, gated(tmp_path, "holder"), one.name)
        wait_for_lines(tmp_path / "order")
        both = submit(
            tailbook, gated(tmp_path, "both", "roles: {db: {count: 2}}"), {"db": [one.name, two.name]}
        )
        late = submit(tailbook, gated(tmp_path, "late"), two.name)
        open_gates(tmp_path, "both", "late", "elsewhere")
        assert finish(tailbook, submit(tailbook, gated(tmp_path, "elsewhere")))["state"] == "succeeded"
        assert (waits_for(tailbook, late), list(two.work.iterdir())) == ({(both, "waiting")}, [])
        open_gates(tmp_path, "holder")
        assert {finish(tailbook, run_id)["state"] for run_id in (holder, both, late)} == {"succeeded"}
    assert lines(tmp_path / "order") == ["holder", "elsewhere", "both", "both", "late"]


def test_a_host_that_stays_away_fails_its_trial_and_is_quarantined_until_its_teardown(tailbook, tmp_path):
    spec = f"""
        repeat: 2
        measure: [{{run: 'echo "tailbook: throughput=1 ops/s"; echo $$ >>{tmp_path}/pid; sleep 600'}}]
        after_each: [{{run: echo after_each >>{tmp_path}/order}}]
        teardown: [{{run: echo teardown >>{tmp_path}/order}}]
    """
    queue = unique("far")
    with Machine(tailbook) as machine:
        machine.add(cuttable=True, queue=queue)
        run_id = submit(tailbook, spec, machine.name)
        assert [(entry["queue"], entry["stage"]) for entry in queued(tailbook, run_id)] == [
            (queue, "waiting")
        ]
        with worker(tailbook, f"--queues={queue}", host_patience_seconds=1):
            (pid,) = wait_for_lines(tmp_path / "pid")
            machine.link.refuse()
            finished = finish(tailbook, run_id)
            assert (finished["state"], finished["stage"]) == ("failed", "quarantine")
            assert f"Cannot reach {machine.name}" in finished["trials"][0]["error"]
            assert [(t["state"], t["measurements"]) for t in finished["trials"]] == [
                ("failed", []),
                ("cancelled", []),
            ]
            waiter = submit(tailbook, f"measure: [{{run: echo next >>{tmp_path}/order}}]", machine.name)
            assert waits_for(tailbook, waiter) == {(run_id, "quarantined")}
            machine.link.mend()
            assert finish(tailbook, waiter)["state"] == "succeeded"
        assert lines(tmp_path / "order") == ["after_each", "teardown", "next"]
        assert not is_running(pid)
        machine.assert_clean()


def test_an_admin_lifts_the_quarantine_of_a_host_that_never_returns(tailbook, tmp_path):
    queue = unique("far")
    with Machine(tailbook) as machine, worker(tailbook, f"--queues={queue}", host_patience_seconds=1):
        machine.add(queue=queue)
        run_id = submit(tailbook, gated(tmp_path, "a"), machine.name)
        wait_for_lines(tmp_path / "order")
        machine.power_off()
        assert finish(tailbook, run_id)["stage"] == "quarantine"
        assert ok(tailbook.api.post(f"/runs/{run_id}/lift-quarantine"))["stage"] == "done"
        assert queued(tailbook, run_id) == []
