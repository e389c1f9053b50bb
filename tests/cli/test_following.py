from collections.abc import Callable
from pathlib import Path

from tests.cli.calling import call
from tests.harness.installation import Installation

Spec = Callable[[str], Path]


def test_a_wait_leaves_out_samples_and_trials_go_by_their_number(tailbook: Installation, spec: Spec) -> None:
    path = spec("""
        params: {rate: {type: integer}}
        matrix: {rate: [1, 13]}
        measure:
          - run: 'echo "number $TB_TRIAL"; echo "tailbook: throughput=$rate ops/s"; [ "$rate" = 1 ]'
            observe: [{use: host}]
    """)
    # In a second run, no trial's id is its number.
    call(tailbook, "run", path, "--host", "local", "--set", "rate=1")
    waited = call(tailbook, "run", path, "--host", "local", "--wait")
    run_id = waited.stdout.split()[1].rstrip(":")

    assert "── trial 2 · measure on local · stdout\nnumber 2\n" in waited.stderr
    assert "tailbook-samples" not in waited.stderr
    assert ["rate=13", "0", "of", "1"] in [line.split() for line in waited.stdout.splitlines()]
    second = call(tailbook, "logs", run_id, "--trial", 2).stdout
    assert ("number 1" in second, "number 2" in second, "tailbook-samples" in second) == (False, True, True)
    assert "has 2 trials" in call(tailbook, "logs", run_id, "--trial", 3).stderr
    _, *artifacts = call(tailbook, "artifact", "list", run_id).stdout.splitlines()
    assert {line.split()[1] for line in artifacts} == {"1", "2"}
