"""Findings on whole runs."""

import numpy as np
import pytest

from tailbook.core.database import transaction
from tailbook.results import storage
from tests.harness.installation import wait_until
from tests.harness.runs import fetch, succeed
from tests.harness.seeding import SeededTrial, histogram, seed_run, series

STEADY = np.random.default_rng(1).lognormal(np.log(1e-3), 0.2, 20_000)


def messages(run, code):
    return [finding["message"] for finding in run["findings"] if finding["code"] == code]


def test_real_fio_on_a_cached_file_hardly_reads_the_disk_and_with_direct_io_it_does(tailbook):
    spec = """
        params: {direct: {type: integer}}
        matrix: {direct: [0, 1]}
        before_each: [{run: dd if=/dev/urandom of=data bs=1M count=8 conv=fsync}]
        measure:
          - run: fio --name=r --filename=data --rw=randread --bs=256k --direct=$direct --invalidate=0
              --time_based --runtime=3 --output-format=json
            observe: [{use: iostat}]
    """

    def found():
        run = succeed(tailbook, spec)
        return [(run, finding) for finding in run["findings"] if finding["code"] == "disk-hardly-read"]

    # iostat counts what other tests read too, and then there is rightly no finding.
    ((run, finding),) = wait_until(found, "a run during which nothing else read the disk")
    (evidence,) = finding["evidence"]
    assert [trial["params"] for trial in run["trials"] if trial["id"] == evidence["trial_id"]] == [
        {"direct": 0}
    ]
    assert evidence["metric"] == "iostat.read_bandwidth"


def test_a_tracer_is_judged_by_the_untraced_trials(tailbook):
    run = succeed(
        tailbook,
        """
        params: {tracer: {type: choice, choices: [none, heavy, light]}}
        matrix: {tracer: [none, heavy, light]}
        repeat: 3
        measure:
          - run: 'echo "tailbook: throughput=$(( (TB_CELL == 2 ? 700 : 1000) + TB_ROUND * TB_CELL )) ops/s"'
            observe: [{use: host, when: {tracer: heavy}}, {use: iostat, when: {tracer: light}}]
        """,
    )
    (message,) = messages(run, "tracer-overhead")
    assert "custom.throughput is -29.7% with host, over 3 pairs" in message


@pytest.mark.parametrize(("warmup", "count"), [(0, 1), (10, 0)])
def test_a_spike_past_an_expected_limit_is_found_unless_it_is_in_the_warm_up(tailbook, warmup, count):
    values = STEADY.copy()
    values[7000:7050] = 0.05
    spiking = SeededTrial([histogram("pgbench.latency", values, seconds=20)], warmup=warmup)
    steady = SeededTrial([histogram("pgbench.latency", STEADY, seconds=20)])
    run = fetch(tailbook, seed_run(steady, spiking, spec="expect: [latency.p99 < 5 ms]"))
    found = messages(run, "hidden-spike")
    assert ["1 of 2 trials: in trial 2" in text and "at 8 s" in text for text in found] == [True] * count


def test_a_spike_in_a_level_is_found(tailbook):
    spiking = SeededTrial([series("process.memory", [1, 1, 9, 1], unit="B")])
    run = fetch(tailbook, seed_run(spiking, spec="expect: [process.memory < 5]"))
    assert messages(run, "hidden-spike") == [
        "The whole trial meets process.memory < 5, but hides a spike: "
        "process.memory is past it in 1 of 4 intervals, and reaches 9 B at 3 s."
    ]


def test_findings_follow_a_trial_that_is_parsed_again(tailbook):
    run = fetch(tailbook, seed_run(SeededTrial([histogram("fio.latency", STEADY)])))
    assert run["findings"] == []
    split = histogram("fio.latency", np.concatenate([STEADY, STEADY * 50]))
    with transaction() as db:
        storage.replace_measurements(db, run["trials"][0]["id"], [storage.prepare(split, artifact_id=None)])
    assert len(messages(fetch(tailbook, run["id"]), "two-modes")) == 1
