import pytest

from tests.analysis.readings import traced
from tests.collectors.observing import Observed, needs, use
from tests.harness.layers import PROFILE, WAITS, traced_trial
from tests.harness.runs import ok, succeed, unique
from tests.harness.seeding import seed_run, trial

FIO = {"fio.total_latency.mean{op=read}": 1e-3, "fio.iops{op=read}": 1000}


def layers(tailbook, *select, **params):
    return ok(tailbook.api.get("/layers", params={"select": list(select), **params}))


def test_a_run_that_was_not_traced_has_nothing(tailbook):
    reply = layers(tailbook, seed_run(trial({"pgbench.throughput": 1, "pgbench.latency.mean": 1})))
    assert not any(reply.values())


def test_two_runs_stand_side_by_side_and_beside_a_chosen_reference(tailbook):
    quick = seed_run(traced_trial(traced()), traced_trial(traced(9), state="failed"))
    slow = seed_run(traced_trial(traced(20e-3, 18e-3, 15e-3, 13e-3)))
    reply = layers(tailbook, quick, slow, reference=seed_run(traced_trial(FIO)))
    assert reply["sentence"] == (
        f"Each transaction takes 20.0 ms in run {slow} and 10.0 ms in run {quick}: "
        "9.00 ms (90%) of the 10.0 ms difference is spent in block I/O."
    )
    assert [stack["references"][0]["ratio"] for stack in reply["stacks"]] == pytest.approx([4, 13])
    waits, reads = reply["syscalls"]["rows"]
    assert (waits["call"], waits["is_io"], reads["is_io"]) == ("epoll_wait", False, True)
    assert [usage["mean"] for usage in reads["usages"]] == pytest.approx([2.5e-3, 7.5e-3])


def test_a_trial_without_numbers_may_be_in_two_selections(tailbook):
    run_id = seed_run(traced_trial(traced()), trial({}))
    assert len(layers(tailbook, run_id, f"{run_id}:@cell=1")["stacks"]) == 2


def test_sweeps_are_explained_by_like_cells(tailbook):
    def sweep(factor):
        return seed_run(traced_trial(traced(), clients=1), traced_trial(traced(factor), clients=64))

    sentence = layers(tailbook, sweep(1), sweep(2))["sentence"]
    assert sentence.count("clients=64") == 2


def test_a_reference_must_be_one_cell_of_fio(tailbook):
    run_id = seed_run(traced_trial(traced()))
    sweep = seed_run(traced_trial(FIO, depth=1), traced_trial(FIO, depth=8))
    for reference, words in ((run_id, "no fio latency"), (sweep, "choose one cell")):
        reply = tailbook.api.get("/layers", params={"select": run_id, "reference": reference})
        assert (reply.status_code, words in reply.text) == (422, True)


def test_tables_come_in_pages_and_only_a_profile_is_a_flame_graph(tailbook):
    run_id = seed_run(traced_trial(traced(), PROFILE, WAITS))
    (profile,) = layers(tailbook, run_id)["profiles"]

    def get(view, metric, **params):
        return tailbook.api.get(f"/trials/{profile['trial_id']}/{view}", params={"metric": metric, **params})

    page = ok(get("table", "postgres.wait_events", offset=18, limit=5))
    assert (page["total"], [row[0] for row in page["rows"]]) == (20, ["<b>wait 18</b>", "<b>wait 19</b>"])
    assert ok(get("flame", profile["metric"], zoom="postgres;main", search="read"))["matched"] == 60
    refused = [get("flame", "postgres.wait_events"), get("table", "x"), get("table", "\0")]
    assert [reply.status_code for reply in refused] == [404, 404, 422]


@needs("bpftrace")
def test_real_fio_makes_one_system_call_for_each_io(tailbook):
    program = unique("fio")
    script = f"""
        ln -s "$(command -v fio)" {program}
        dd if=/dev/zero of=data bs=1M count=16 conv=fsync status=none  # or fio's own writes would count
        ./{program} --name=r --thread --filename=data --rw=randread --direct=1 --loops=2 --output-format=json
    """
    observed = Observed(tailbook, script, [use("syscall-latency", process=program)])
    (stack,) = layers(tailbook, observed.run_id)["stacks"]
    client, calls = stack["layers"]
    assert (stack["per"], client["id"], calls["id"]) == ("I/O", "client", "syscall")
    assert calls["events"] == pytest.approx(1, rel=0.5)
    assert client["time"] == pytest.approx(observed["fio.total_latency.mean{op=read}"])
    assert calls["time"] == pytest.approx(observed["syscall.io_time"] / observed["fio.ios{op=read}"], rel=0.1)


def test_a_fio_step_is_the_reference_of_the_workload_beside_it(tailbook):
    run = succeed(
        tailbook,
        """
        measure:
          - run: fio --name=r --size=1m --rw=randread --direct=1 --output-format=json
          - run: |
              echo "tailbook: throughput=100 ops/s latency.mean=10 ms transactions=100 count"
              strace -T -e trace=fsync,write -o calls dd if=/dev/zero of=data count=1 conv=fsync status=none
            collect: [calls]
        """,
    )
    (stack,) = ok(tailbook.api.get("/layers", params={"select": run["id"]}))["stacks"]
    assert [(layer["tool"], layer["events"]) for layer in stack["layers"]] == [
        ("custom", None),
        ("strace", 0.01),
    ]
    assert [(one["op"], one["size"], one["traced"]) for one in stack["references"]] == [("read", 4096, None)]
