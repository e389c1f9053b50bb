"""Choosing collectors: on the command line, and what is refused before a run."""

import json
import re
from importlib.resources import files

import pytest

from tailbook.analysis.primary import OBSERVERS
from tests.collectors.observing import needs, spec, use
from tests.harness.hosts import Machine
from tests.harness.runs import jobs, ok, run, spec_text


def test_no_collectors_samples_pass_for_the_workloads():
    scripts = "".join(path.read_text() for path in (files("tailbook.library") / "collectors").iterdir())
    sources = re.findall(r'(?m)(?:tailbook-samples: |^ +trace "?|^run: record )(\w+)', scripts)
    assert {"host", "block", "profile"} <= set(sources) <= OBSERVERS.keys()


def test_the_command_line_lists_collectors_and_adds_them(tailbook, tmp_path):
    assert "a target" in tailbook.cli("collectors", "strace").stdout
    (path := tmp_path / "spec.yaml").write_text(spec_text("measure: [{run: 'true'}]"))
    chosen = 'process@main:name=shell,"pid_command=echo $$,"'
    submitted = json.loads(tailbook.cli("run", path, "--host", "local", "--observe", chosen, "--json").stdout)
    (observe,) = ok(tailbook.api.get(f"/runs/{submitted['id']}/request"))["observe"]
    assert (observe["use"], observe["role"], observe["name"]) == ("process", "main", "shell")
    assert observe["with"] == {"pid_command": "echo $$,"}
    tailbook.api.post(f"/runs/{submitted['id']}/cancel")


@pytest.mark.parametrize(
    ("collector", "mend"),
    [
        (use("strace"), "needs a target"),
        (use("futex-wait", process="a", container="b"), "only one of"),
        (use("tracepoint", events='a:b { system("id") }'), "to match"),
    ],
)
def test_bad_settings_are_refused(tailbook, collector, mend):
    request = {"spec": spec_text(spec("true", [collector])), "hosts": {"": "local"}}
    (problem,) = tailbook.api.post("/runs", json=request).json()["problems"]
    assert mend in problem["message"]


@needs("bpftrace", "unshare")
def test_a_host_without_tracefs_is_reported_before_the_first_step(tailbook):
    with Machine(tailbook, own_boot_id=True) as machine:  # in a mount namespace of its own
        machine.add()
        hide = "for path in /sys/kernel/tracing /sys/kernel/debug; do mount -t tmpfs none $path || true; done"
        assert run(tailbook, spec(hide, []), machine.name)["state"] == "succeeded"
        finished = run(tailbook, spec("true", [use("futex-wait", process="tb-none")]), machine.name)
        assert "mount -t tracefs" in finished["error"]
        assert jobs(tailbook, finished["id"]) == []


def test_a_cost_is_given_only_where_its_interval_excludes_zero(tailbook):
    costs = {one["name"]: one["overhead"] for one in ok(tailbook.api.get("/collectors")) if one["overhead"]}
    slight = min(costs, key=lambda name: costs[name]["interval"][0])
    bound = int(re.search(r"No cost seen; under (\d+)%", tailbook.cli("collectors", slight).stdout)[1])
    assert max(costs[slight]["interval"][1], 0.01) * 100 == pytest.approx(bound - 0.5, abs=0.501)
    assert f"{costs['strace']['slowdown']:.1%} (" in tailbook.cli("collectors", "strace").stdout
