"""`tailbook bisect` on the real engine."""

import pytest

from tests.cli.calling import call
from tests.harness.runs import fetch, ok
from tests.harness.trends import trend

# Commits from `first_bad` on lose a fifth. The wobble differs by round and commit, as noise would.
SPEC = """
    params:
      commit: {type: string, default: "c:0"}
      first_bad: {type: integer, default: 11}
      broken: {type: integer, default: -1}
      size: {type: integer, default: 1, max: 10}
    primary: [custom.throughput]
    measure:
      - run: |
          number=${commit#c:}
          [ "$number" != "$broken" ]
          if [ "$number" -ge "$first_bad" ]; then level=800; else level=1000; fi
          echo "tailbook: throughput=$((level + (TB_ROUND * (number + 1)) % 5)) ops/s"
"""
COMMITS = [f"c:{number}" for number in range(16)]
QUICK = ("--host", "local", "--repeat", 3)


def test_a_planted_bad_value_is_found_among_16(tailbook, document, spec, name):
    found = document("bisect", spec(SPEC), "commit", "--from", "-", *QUICK, stdin="\n".join(COMMITS))
    assert (found["outcome"], found["first_bad"], found["last_good"]) == ("found", "c:11", "c:10")
    assert [(step["base"], step["value"], step["result"]) for step in found["steps"]] == [
        ("c:0", "c:15", "bad"),
        ("c:0", "c:7", "good"),
        ("c:0", "c:11", "bad"),
        ("c:0", "c:9", "good"),
        ("c:0", "c:10", "good"),
        ("c:10", "c:11", "bad"),
    ]
    trials = fetch(tailbook, found["steps"][-1]["run_id"])["trials"]
    assert [trial["round"] for trial in trials] == [1, 1, 2, 2, 3, 3]
    assert trend(tailbook, name)["charts"] == []


def test_a_value_that_fails_beside_the_step_stays_a_suspect(tailbook, spec):
    planted = ("--set", "first_bad=2", "--set", "broken=1")
    result = call(tailbook, "bisect", spec(SPEC), "commit", *COMMITS[:3], *planted, *QUICK)
    assert result.returncode == 4, result.stderr
    assert "The first bad value is one of c:1, c:2" in result.stdout


@pytest.mark.parametrize(
    ("options", "sentence"),
    [(("--set", "broken=0"), "the good value c:0 failed"), (("--primary", "iops"), "did not measure iops")],
)
def test_a_search_that_cannot_judge_ends_after_one_run(document, spec, options, sentence):
    found = document("bisect", spec(SPEC), "commit", *COMMITS, *options, *QUICK, status=1)
    assert sentence in found["sentence"]
    assert len(found["steps"]) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("commit", "a"), "at least two values"),
        (("commit", "a", "b", "a"), "a is listed twice"),
        (("commit", "a", "b", "--set", "commit=c"), "cannot be in --set"),
        (("commit", "a", "b", "--threshold", "5"), "--threshold"),
        (("size", "1", "11", "2"), "size"),
    ],
)
def test_bad_input_is_refused_before_any_run(tailbook, spec, name, arguments, message):
    result = call(tailbook, "bisect", spec(SPEC), *arguments, *QUICK)
    assert result.returncode == 2
    assert message in result.stderr
    assert ok(tailbook.api.get("/runs", params={"experiment": name}))["runs"] == []
