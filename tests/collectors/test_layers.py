"""Queries, system calls and block I/O, each against the workload's own account."""

import re

import pytest

from tests.collectors.observing import Observed, needs, use
from tests.harness.runs import artifact, finish, jobs, ok, scalars

pytestmark = needs("bpftrace", "fio", "unshare", "psql")

IOS = 2048


def test_pgbench_and_its_server_in_other_namespaces_agree_with_the_trace(tailbook, postgres):
    target = {"pid_command": f"cat {postgres}/pid"}
    connection = f"host={postgres} user=tester dbname=postgres"
    script = f"pgbench -n -S -c 2 -t 500 -R 600 '{connection}'; pgbench -n -S -t 700 -M prepared '{connection}' >log"
    found = Observed(tailbook, script, [use("query-latency", **target), use("syscall-latency", **target)])
    # Each pgbench first asks for the scale and the partitions.
    assert found["query.count"] == found["pgbench.transactions"] + 700 + 2 * 2 == 1704
    assert found.packed("histogram", "query.latency")["count"] == 1704
    assert found["query.latency.mean"] == pytest.approx(found["query.time"] / 1704)
    assert 0 < found["query.latency.p50"] < found["pgbench.latency.mean"]
    assert 1704 <= found["syscall.count{call=sendto}"] <= 1704 + 20  # an answer to each, and greetings
    assert list(found.rows("syscall.processes")) == ["postgres"]


def test_postgres_reports_what_was_done_to_it(tailbook, postgres):
    connection = f"host={postgres} user=tester dbname=postgres"
    script = f"""
        pgbench -n -t 100 '{connection}' >log
        psql -X '{connection}' -c 'SELECT pg_sleep(1.2)' -c CHECKPOINT -c "CREATE ROLE r PASSWORD 'hunter2'" >log
        for i in 1 2 3; do psql -X '{connection}' -c 'SELECT 1/0' 2>log || true; done
        # A session adds to the statistics as it ends, which is after its client has.
        others="SELECT FROM pg_stat_activity WHERE application_name IN ('psql', 'pgbench') AND pid <> pg_backend_pid()"
        until [ "$(psql -XAt '{connection}' -c "SELECT EXISTS ($others)")" = f ]; do sleep 0.05; done"""
    slow = f"{connection} options=-cpost_auth_delay=1"  # so that psql falls behind what it is asked
    found = Observed(tailbook, script, [use("postgres", connection=slow, interval=0.2)])
    printed = artifact(tailbook, jobs(tailbook, found.run_id, "postgres")[0]).decode()
    times = list(map(float, re.findall(r"(?m)^(?:at|until) (.*)", printed)))
    assert len(times) > 4
    assert times == sorted(times)
    assert found["postgres.commits"] >= 100
    assert (found["postgres.rollbacks"], found["postgres.checkpoints"]) == (3, 1)
    assert found["postgres.wal_bytes"] > 100 * 200
    assert 0 < found["postgres.buffer_hit_ratio"] <= 1
    assert found.rows("postgres.settings")["work_mem"]["value"] == "7168"
    assert found.rows("postgres.wait_events")["Timeout:PgSleep"]["samples"] >= 1
    statements = found.rows("postgres.statements")
    assert statements["SELECT abalance FROM pgbench_accounts WHERE aid = $1"]["calls"] == 100
    assert statements["SELECT pg_sleep($1)"]["time"] >= 1.2
    assert "CREATE" in statements
    assert "hunter2" not in str(found.trial)


@pytest.mark.parametrize(
    "prefix", ["", "unshare --mount --pid --fork --mount-proc"], ids=["plain", "namespaces"]
)
def test_direct_reads_agree_with_fio(tailbook, folder, renamed, prefix):
    fio = renamed("fio")
    script = f"""
        # This also brings fio's libraries into memory, so that the target reads little but its file.
        {renamed("fio")} --name=fill --filename={folder}/data --size={IOS * 4}k --direct=1 --rw=write --bs=1m --output-format=json >log
        # Ahead of other tests where that is allowed, since fio also counts its waits for a CPU after a call.
        ! chrt --fifo 1 true || first="chrt --fifo 1"
        $first {prefix} {fio} --name=read --filename={folder}/data --direct=1 --rw=randread --rate_iops=1500 --output-format=json"""
    collectors = [use(name, process=fio.name) for name in ("syscall-latency", "block-latency", "process")]
    found = Observed(tailbook, script, collectors)
    assert found["fio.ios{op=read}"] == IOS
    # The loader reads a little with pread64 too.
    assert IOS <= found["syscall.count{call=pread64}"] <= IOS + 8
    # The kernel skips a probe in an interrupt while another is running; those are counted as lost.
    lost = found.get("block.lost_events", 0)
    other_pages = found["process.read_bytes"] / 4096 - IOS  # of libraries that had left the cache
    assert IOS * 0.995 <= found["block.count{op=read}"] + lost <= IOS + other_pages
    assert lost <= IOS * 0.2
    assert bool(lost) == any("was not seen" in warning for warning in found.warnings)
    assert 4096 * found["block.count{op=read}"] <= found["block.bytes"] <= found["process.read_bytes"]
    assert "block.count{op=write}" not in found  # the first fio is not the target
    # Each layer lies within the one above it. On a busy machine, most of a call is the wait for a CPU.
    own, call = found["fio.latency.mean{op=read}"], found["syscall.latency.mean{call=pread64}"]
    assert own * 0.6 <= call <= own
    assert call * 0.02 <= found["block.latency.mean{op=read}"] <= call * 1.25
    assert found["syscall.io_time"] >= found["syscall.time{call=pread64}"]
    assert found["syscall.iops{op=read}"] > found["syscall.iops{op=write}"] == 0


def test_the_built_in_pgbench_needs_no_settings_for_postgres(tailbook):
    params = {"scale": 1, "clients": 1, "seconds": 2}
    request = {"experiment": "pgbench", "hosts": {"": "local"}, "params": params, "repeat": 1}
    submitted = ok(tailbook.api.post("/runs", json=request | {"observe": [use("postgres")]}))
    (trial,) = finish(tailbook, submitted["id"])["trials"]
    assert trial["state"] == "succeeded", trial["error"]
    found = scalars(trial)
    assert found["postgres.commits"] >= found["pgbench.transactions"] * 0.9 > 0
    # The server that Tailbook brings is new enough to have pg_stat_io.
    (io,) = (m for m in trial["measurements"] if m["metric"] == "postgres.io")
    assert any(row[:3] == ["client backend", "relation", "normal"] and row[6] > 0 for row in io["rows"])
