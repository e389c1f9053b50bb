"""Sweeps, several hosts, secrets and provisioning."""

import pytest

from tailbook.embedded.sshd import current_username
from tests.harness.dump import everything_stored, holds
from tests.harness.hosts import Machine
from tests.harness.people import signed_in
from tests.harness.runs import (
    artifact,
    finish,
    jobs,
    lines,
    ok,
    printed,
    run,
    scalars,
    spec_text,
    submit,
    succeed,
    unique,
    wait_for_lines,
)


def test_a_sweep_goes_on_past_a_failed_cell_which_can_then_be_run_again(tailbook, tmp_path):
    spec = f"""
        params: {{n: {{type: integer}}, pool: {{type: boolean, default: false}}}}
        matrix: {{n: [1, 2]}}
        variants: {{plain: {{}}, pooled: {{pool: true}}}}
        exclude: [{{n: 1, variant: pooled}}]
        repeat: 3
        measure:
          - run: |
              echo "$TB_ROUND,$variant,$n,$pool" >>{tmp_path}/order
              [ "$variant" = plain ] || [ -e {tmp_path}/mended ]
    """
    finished = run(tailbook, spec, seed=7)
    trials = finished["trials"]
    assert (finished["state"], finished["seed"], len(trials)) == ("partial", 7, 9)
    order = [
        f"{t['round']},{t['params']['variant']},{t['params']['n']},{t['params']['pool']}".lower()
        for t in trials
    ]
    assert lines(tmp_path / "order") == order
    assert len({tuple(trial["cell"] for trial in trials[start : start + 3]) for start in (0, 3, 6)}) > 1
    assert all((trial["state"] == "failed") == trial["params"]["pool"] for trial in trials)

    (tmp_path / "mended").touch()
    retried = finish(tailbook, ok(tailbook.api.post(f"/runs/{finished['id']}/retry"))["id"])
    assert retried["state"] == "succeeded"
    assert [trial["params"] for trial in retried["trials"]] == [
        {"variant": "pooled", "n": 2, "pool": True}
    ] * 3
    again = ok(
        tailbook.api.post("/runs/preview", json=ok(tailbook.api.get(f"/runs/{finished['id']}/request")))
    )
    assert (again["trials"], again["matrix"]) == (9, finished["matrix"])


def test_a_roles_hosts_run_at_once_and_their_rates_add(tailbook, tmp_path):
    spec = f"""
        roles: {{db: {{count: 1}}, load: {{count: 2}}}}
        setup:
          - {{name: first, role: 'load[1]', run: 'echo "$TB_HOST_db_1 / $TB_HOSTS_load"'}}
        measure:
          - role: load
            run: |
              touch {tmp_path}/$TB_INDEX
              until [ -e {tmp_path}/1 ] && [ -e {tmp_path}/2 ]; do sleep 0.05; done
              echo "tailbook: throughput=$RATE ops/s latency.p99=$TB_INDEX ms"
    """
    with Machine(tailbook) as one, Machine(tailbook) as two:
        one.add(variables={"RATE": "100", "TB_ADDRESS": "one.internal"})
        two.add(variables={"RATE": "250"})
        finished = succeed(tailbook, spec, {"db": "local", "load": [one.name, two.name]})
    assert printed(tailbook, finished["id"], "first") == ["127.0.0.1 / one.internal 127.0.0.1"]
    measured = scalars(finished["trials"][0])
    assert measured["custom.throughput"] == 350
    assert measured["custom.throughput{node=2,role=load}"] == 250
    assert measured["custom.latency.p99{node=1,role=load}"] == 0.001
    assert "custom.latency.p99" not in measured


def test_when_one_node_fails_the_others_are_stopped(tailbook):
    spec = "roles: {load: {count: 2}}\nmeasure: [{run: '[ $TB_INDEX = 1 ] && sleep 600 || exit 4'}]"
    finished = run(tailbook, spec, {"load": ["local", "local"]})
    assert "failed with status 4" in finished["error"]
    assert [job["state"] for job in jobs(tailbook, finished["id"])] == ["cancelled", "failed"]


def test_a_warm_up_is_drawn_but_left_out_of_the_summary(tailbook):
    spec = """
        measure:
          - warmup: 2s
            run: |
              for line in '1.0 s, 10.0' '2.0 s, 10.0' '3.0 s, 500.0' '4.0 s, 500.0'; do
                echo "progress: $line tps, lat 2.000 ms stddev 0.100, 0 failed" >&2
              done
    """
    (trial,) = succeed(tailbook, spec)["trials"]
    series = next(m for m in trial["measurements"] if (m["kind"], m["name"]) == ("series", "throughput"))
    assert (series["values"], scalars(trial)["pgbench.throughput"]) == ([10, 10, 500, 500], 500)


def test_a_host_is_reached_through_its_jump_host_and_each_has_its_own_pinned_key(tailbook):
    with Machine(tailbook) as jump, Machine(tailbook) as inner:
        jump.add()
        inner.add(jump=jump.name)
        succeed(tailbook, "measure: [{run: 'true'}]", inner.name)
        pinned = [
            ok(tailbook.api.get(f"/hosts/{host.name}"))["host_key_fingerprint"] for host in (jump, inner)
        ]
        assert all(pinned)
        assert pinned[0] != pinned[1]
        jump.power_off()
        (jump.sshd.directory / "host_key").unlink()
        jump.boot()
        assert f"The host key of {jump.name} has changed" in inner.check()["check_error"]


def test_steps_run_behind_an_exec_prefix(tailbook):
    spec = """
        measure:
          - {name: inherited, run: 'echo "$PLACE $TB_ROUND" | tee out', collect: [out]}
          - {name: own, run: echo "$PLACE", exec: env -i "PLACE=the step's"}
          - {name: none, run: 'echo "${PLACE-outside}"', exec: ''}
          - {name: deaf, run: 'true', exec: sh -c '"$@" </dev/null' sh}
    """
    with Machine(tailbook) as machine:
        machine.add(exec_prefix='env -i PATH="$PATH" PLACE=inside')
        finished = run(tailbook, spec, machine.name)
    found = jobs(tailbook, finished["id"])
    assert [artifact(tailbook, job) for job in found] == [b"inside 1\n", b"the step's\n", b"outside\n", b""]
    assert artifact(tailbook, found[0], "out") == b"inside 1\n"
    assert "must pass standard input on" in finished["error"]


def test_a_secret_reaches_its_step_and_nothing_else(tailbook, tmp_path):
    name, value = unique("secret"), f"{unique('hunter2')} $x'"
    spec = f"""
        params: {{password: {{type: secret}}}}
        measure:
          - collect: [copy]
            run: |
              printf %s "$password" >{tmp_path}/received
              printf 'split: %.9s' "$password"
              echo $$ >{tmp_path}/waiting
              until [ -e {tmp_path}/go ]; do sleep 0.05; done
              sleep 1
              printf '%s\\n' "${{password#?????????}}"
              {{ head -c 4194300 /dev/zero; printf %s "$password"; }} >copy
              echo "failed for $password" >&2; exit 1
    """
    ok(tailbook.api.put(f"/secrets/{name}", json={"value": value}))
    with Machine(tailbook) as machine:
        machine.add()
        run_id = submit(tailbook, spec, machine.name, params={"password": name})
        wait_for_lines(tmp_path / "waiting")
        ok(tailbook.api.put(f"/secrets/{name}", json={"value": "changed meanwhile"}))
        # One that has just ended has no command line.
        assert "hunter2" not in str([process.info["cmdline"] for process in machine.processes()])
        assert not [
            file for file in machine.work.rglob("*") if file.is_file() and value.encode() in file.read_bytes()
        ]
        (tmp_path / "go").touch()
        finished = finish(tailbook, run_id)
    stars = "*" * len(value)
    assert (tmp_path / "received").read_text() == value
    assert finished["error"].endswith(f"split: {stars}\nfailed for {stars}")
    assert artifact(tailbook, jobs(tailbook, run_id)[0], "copy") == bytes(4194300) + stars.encode()
    assert not holds(everything_stored(tailbook) + tailbook.api.get("/secrets").content, value[:14])


def test_a_member_can_use_only_their_own_and_shared_secrets(tailbook):
    private, shared = unique("private"), unique("shared")
    ok(tailbook.api.put(f"/secrets/{private}", json={"value": "not for members"}))
    ok(tailbook.api.put(f"/secrets/{shared}", json={"value": "for everyone", "shared": True}))
    with Machine(tailbook) as machine, signed_in(tailbook, "member") as member:
        machine.add()
        spec = spec_text("params: {key: {type: secret}}\nmeasure: [{run: 'true'}]")
        statuses = [
            member.post(
                "/runs/preview", json={"spec": spec, "hosts": {"": machine.name}, "params": {"key": name}}
            )
            for name in (shared, private, "pasted-value")
        ]
        assert [reply.status_code for reply in statuses] == [200, 422, 422]
        assert "pasted-value" not in statuses[2].text
        assert member.put(f"/secrets/{shared}", json={"value": "overwritten"}).status_code == 403


@pytest.mark.parametrize(
    ("create_ends", "step", "state"),
    [("true", "true", "succeeded"), ("true", "false", "failed"), ("false", "true", "failed")],
)
def test_provisioned_machines_are_used_and_then_destroyed_whatever_fails(
    tailbook, tmp_path, create_ends, step, state
):
    with Machine(tailbook) as template:
        # Each "machine" is an sshd that create starts, and that lets in only the run's key.
        template.power_off()
        sshd = template.sshd
        spec = f"""
            roles: {{control: {{}}, db: {{count: 1, provisioned: true}}}}
            provision:
              jump: true
              create: |
                echo "$TB_PUBLIC_KEY" >{sshd.authorized_keys}
                (sleep 0.5; exec {" ".join(sshd.command)}) &
                echo $! >{tmp_path}/sshd
                echo "tailbook-host: db {current_username()}@127.0.0.1:{sshd.port} db.internal"
                {create_ends}
              destroy: kill "$(cat {tmp_path}/sshd)"; echo destroy >>{tmp_path}/order
            measure: [{{role: db, run: 'echo "$TB_HOST_db_1" >>{tmp_path}/order; {step}'}}]
            teardown: [{{role: db, run: echo teardown >>{tmp_path}/order}}]
        """
        finished = run(tailbook, spec, {"control": "local"})
    assert (finished["state"], finished["stage"]) == (state, "done"), finished["error"]
    assert lines(tmp_path / "order") == (["db.internal", "teardown"] if create_ends == "true" else []) + [
        "destroy"
    ]
    assert jobs(tailbook, finished["id"], "destroy")[0]["state"] == "succeeded"
    assert not [host for host in ok(tailbook.api.get("/hosts")) if host["name"].startswith("run")]
