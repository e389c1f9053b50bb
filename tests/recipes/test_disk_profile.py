"""disk-profile on a file system whose reads are limited to a known rate."""

import re

from tests.collectors.observing import needs
from tests.harness.hosts import Machine
from tests.recipes.answering import answered, attempt
from tests.recipes.storages import storages

IOPS = 100


@needs("losetup", "mkfs.ext4")
def test_the_curve_shows_the_limit_and_the_time_of_an_fsync(tailbook):
    with storages(IOPS * 4096) as disks:
        disks.throttle(machine := Machine(tailbook))
        with machine:
            machine.add()
            params = {"directory": str(disks.slow), "size_mb": 8, "seconds": 2, "block_size": "4k"}
            sweep = {"pattern": ["randread", "fsync"], "depth": [1, 16]}
            _, answer = answered(tailbook, "disk-profile", params, sweep, hosts={"": machine.name})
        assert [path.name for path in disks.slow.iterdir()] == ["lost+found"]
    curve, _ = answer["views"]
    assert curve["view"] == "load"
    (panel,) = curve["sweep"]["panels"]
    cells = {point["label"]: [value["value"] for value in point["values"]] for point in panel["points"]}
    reads = {depth: cells[f"depth={depth}, pattern=randread"] for depth in (1, 16)}
    # Past the limit a deeper queue adds only waiting: by Little's law, depth / IOPS for each read.
    assert all(iops <= 1.2 * IOPS for iops, _ in reads.values())
    assert reads[16][0] >= 0.6 * IOPS
    assert reads[16][1] >= 0.8 * 16 / IOPS
    assert re.fullmatch(
        r"fsync latency: .*p50.* is [\d.]+ .?s and .*p99.* is [\d.]+ .?s\.", answer["sentences"][-1]
    )


def test_a_directory_that_will_not_do_fails_the_run_before_its_trials(tailbook, tmp_path):
    for params, cause in (
        ({"directory": str(tmp_path / "absent")}, f"The directory {tmp_path}/absent does not exist."),
        ({"directory": str(tmp_path), "size_mb": 2**40}, f"and {2**40} MiB are needed"),
    ):
        run = attempt(tailbook, "disk-profile", params)
        assert run["state"] == "failed"
        assert cause in run["error"]
        assert not any(trial["started_at"] for trial in run["trials"])
    assert list(tmp_path.iterdir()) == []


def test_each_swept_directory_is_checked_by_its_trials(tailbook, tmp_path):
    absent = [str(tmp_path / name) for name in ("one", "other")]
    cell = {"pattern": "read", "block_size": "4k", "depth": 1}
    for trial in attempt(tailbook, "disk-profile", cell, {"directory": absent})["trials"]:
        assert f"The directory {trial['params']['directory']} does not exist." in trial["error"]
