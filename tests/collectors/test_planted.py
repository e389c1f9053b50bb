"""Each collector finds what a program of the test's own was made to do."""

import os
import shlex

import pytest

from tests.collectors.observing import Observed, needs, spec, use
from tests.docs.manual import CHECKOUT, read
from tests.harness.hosts import Machine
from tests.harness.runs import artifact, jobs, run

MIB = 2**20

# Waits for the step, and then does its work in a child, which the step may hold before and after its write.
WORKER = """
import os, sys, threading, time
def reach(point):
    open(point, "w").close()
    while not os.path.exists("past-" + point): time.sleep(0.02)
reach("up")
if not os.fork():
    for _ in range(300): os.getpgrp()
    for _ in range(7): os.access("missing", 0)
    for _ in range(5): threading.Event().wait(0.1)
    while time.process_time() < 0.5: sum(range(10000))
    reach("writing")
    with open("written", "wb") as file: file.write(bytes(8 << 20))
    os.fdatasync(os.open("up", os.O_WRONLY))
    reach("ending")
    os._exit(0)
os.wait()
open("done", "w").close()
time.sleep(600)
"""
GO = "touch past-writing past-ending past-up; until [ -e done ]; do sleep 0.05; done"


def worker(python):
    return f"exec {shlex.quote(str(python))} -Sc '{WORKER}' an-argument"


def held(point, reading):
    """Holds a program at the point for a whole reading, whose line starts so. The first may be under way."""
    count = f"""$(cat "$TB_RUN_DIR"/../control/*collector*.stdout | grep -c '^{reading}')"""
    return f"""
        until [ -e {point} ]; do sleep 0.05; done
        wanted=$(({count} + 2))
        until [ {count} -ge $wanted ]; do sleep 0.1; done
        touch past-{point}
    """


@needs("bpftrace")
def test_bpftrace_collectors_follow_a_process_with_an_awkward_name(tailbook, renamed):
    python = renamed(prefix='") \\&$x')
    target = {"process": python.name}
    script = """BEGIN { printf("hello\\n"); }
        tracepoint:syscalls:sys_enter_getpgrp /TRACED(tid)/ { @calls = count(); $ns = 1000; RECORD("group"); }
"""
    (example,) = read(CHECKOUT / "docs/tracing.md").fenced("bpftrace")
    script += example
    collectors = [
        use("futex-wait", **target),
        use("runqueue-latency", **target),
        use("tracepoint", events="syscalls:sys_enter_getpgr* sched:sched_process_fork", **target),
        use("bpftrace", script=script, **target),
    ]
    found = Observed(tailbook, GO, collectors, worker(python))
    assert found["tracepoint.count{event=syscalls:sys_enter_getpgrp}"] == 300
    assert found["tracepoint.count{event=sched:sched_process_fork}"] == 1
    assert found["bpftrace.calls"] == found["bpftrace.count{key=group}"] == 300
    assert found["bpftrace.latency.mean{key=group}"] == pytest.approx(1e-6)
    assert found.packed("histogram", "bpftrace.latency{key=group}")["buckets"] == [[960e-9, 1024e-9, 300]]
    assert found["bpftrace.count{key=wal}"] == 1
    assert found["futex.count"] == 5
    assert found["futex.latency.mean"] >= 0.099
    assert found["runqueue.count"] >= 5
    assert 0 < found["runqueue.time"] < found["step.wall_time{step=measure}"] * 2


@needs("strace")
@pytest.mark.parametrize("mode", ["summary", "timings"])
def test_strace(tailbook, renamed, mode):
    python = renamed()
    collector = use("strace", process=python.name, mode=mode, calls="getpgrp,futex,?access,faccessat")
    found = Observed(tailbook, GO, [collector], worker(python))
    assert (found["strace.calls{call=getpgrp}"], found["strace.errors"]) == (300, 7 + 5)  # waits time out
    assert found["strace.time{call=futex}" if mode == "summary" else "strace.wall_time{call=futex}"] >= 0.49


@needs("perf", "iotop")
def test_perf_and_iotop(tailbook, renamed):
    python = renamed()
    collectors = [use(name, process=python.name) for name in ("perf-trace", "perf-profile", "iotop")]
    # iotop counts what a process does between two reports that both see it.
    script = "touch past-up" + "".join(held(point, ".*Total DISK") for point in ("writing", "ending")) + GO
    found = Observed(tailbook, script, collectors, worker(python))
    assert found["perf.calls{call=getpgrp}"] == 300
    stacks = found.rows("profile.stacks")
    assert {stack.split(";")[0] for stack in stacks} == {python.name}
    assert sum(row["samples"] for row in stacks.values()) == found["profile.samples"]
    assert 25 <= found["profile.samples"] <= 100  # half a second at 99 Hz
    assert {row["program"] for row in found.rows("iotop.processes").values()} == {python.name}
    assert max(row["write"] for row in found.rows("iotop.processes").values()) > MIB
    printed = artifact(tailbook, jobs(tailbook, found.run_id, "iotop")[0])
    assert b"-Sc" not in printed
    assert float(printed.splitlines()[0].rpartition(b" | ")[2]) > 1e9  # a Unix time, with its fraction


PEAK = "import time; time.sleep({0}); block = bytearray(200 << 20); del block; time.sleep({0})"


def test_host_and_process_see_a_busy_thread_and_a_peak_between_readings(tailbook, renamed):
    python = renamed()
    program = f"""{PEAK.format(0.6)}; import os
while time.process_time() < 1: pass
print("tailbook: used=%f s" % time.process_time())
open("ending", "w").close()
while not os.path.exists("past-ending"): time.sleep(0.05)"""
    collectors = [use("process", process=python.name, interval=0.4), use("host", interval=0.4)]
    found = Observed(tailbook, f"{python} -Sc '{program}' & {held('ending', 'until')} wait", collectors)
    assert 200 * MIB < found["process.memory.max"] < 230 * MIB
    assert found["process.cpu_time"] == pytest.approx(found["custom.used"], abs=0.15)
    assert found["host.cpus"] == os.cpu_count()
    assert found["host.cpu_busy"] * found["host.cpus"] > 0.7 * found["process.cpu"] > 0
    shares = sum(found[f"host.cpu_{state}"] for state in ("busy", "idle", "iowait", "steal"))
    assert shares == pytest.approx(
        1, abs=0.02
    )  # Linux may take back a tick of iowait, and no share is below 0
    times = found.packed("series", "host.memory_used")["times"]
    assert 0 < times[0] < times[-1] < found["step.wall_time{step=measure}"] + 0.2


@needs("bpftrace")
def test_the_peak_of_a_process_that_no_reading_saw_is_not_missed(tailbook, renamed):
    python = renamed()
    found = Observed(
        tailbook, f"{python} -Sc '{PEAK.format(0)}'", [use("process", process=python.name, interval=3600)]
    )
    assert "process.memory" not in found
    assert 200 * MIB < found["process.memory.max"] < 230 * MIB


@needs("bpftrace")
def test_a_short_lived_child_of_a_target_given_by_its_id_is_not_missed(tailbook, renamed):
    child = f"{renamed()} -Sc '{PEAK.format(0)}'"
    service = f"echo $$ >pid; mkfifo go done; : >up; : <go; {child}; : >done; sleep 600"
    found = Observed(
        tailbook, ": >go; : <done", [use("process", pid_command="cat pid", interval=3600)], service
    )
    assert 200 * MIB < found["process.memory.max"] < 230 * MIB


def test_a_container_is_found_through_its_engine(tailbook, folder, renamed):
    """With a stand-in for `docker inspect`."""
    docker = folder / "docker"
    docker.write_text('#!/bin/sh\nfor last; do :; done\n[ "$last" = "my db" ] && cat pid\n')
    docker.chmod(0o755)
    with Machine(tailbook) as machine:
        machine.add(variables={"PATH": f"{folder}:{os.environ['PATH']}"})
        service = f"echo $$ >pid; {worker(renamed())}"
        script = f"touch past-writing past-up; {held('ending', 'until')} {GO}"
        found = Observed(
            tailbook, script, [use("process", container="my db", interval=0.2)], service, host=machine.name
        )
        assert found["process.cpu_time"] == pytest.approx(0.6, abs=0.2)
        machine.assert_clean()


@needs("bpftrace")
@pytest.mark.parametrize(
    ("collector", "mend"),
    [
        (use("futex-wait", process="tb-no-such-name"), "No process named tb-no-such-name was seen"),
        (use("query-latency", pid_command="echo $PPID"), "--enable-dtrace"),
        (use("futex-wait", pid_command="echo '1; id'"), "only process ids"),
        (use("tracepoint", events="sched:nothing", process="tb-none"), "no tracepoint sched:nothing"),
        (use("bpftrace", script="nonsense {", process="tb-none"), "syntax error"),
    ],
)
def test_a_collector_that_cannot_work_fails_with_the_mend(tailbook, collector, mend):
    (trial,) = run(tailbook, spec("true", [collector]))["trials"]
    assert mend in trial["error"]
    assert not [m for m in trial["measurements"] if m["source"] != "step"]


@needs("fio")
def test_iostat_sees_steady_direct_reads(tailbook, folder):
    job = f"fio --name=read --filename={folder}/data --size=1m --direct=1 --rw=randread --output-format=json"
    found = Observed(tailbook, f"{job} --rate_iops=300 --time_based --runtime=4", [use("iostat")])
    assert max(found.packed("series", "iostat.read_iops")["values"]) >= 0.8 * found["fio.iops{op=read}"]
    assert 0 < found.packed("series", "iostat.cpu_idle")["times"][0] <= 2
