import shutil
import subprocess

import pytest

from tests.harness.runs import ok, printed
from tests.recipes.answering import STAND_INS, answered, attempt

# The change is in a sleep, so that it is far larger than a busy machine's noise.
BENCHMARK = """package store

import (
	"testing"
	"time"
)

func BenchmarkGet(b *testing.B) {
	for b.Loop() {
		time.Sleep(%d * time.Millisecond)
	}
}
"""


def compared(tailbook, answer, path="/compare"):
    base, candidate = answer["views"][0]["sides"]
    return tailbook.api.get(path, params={"base": base, "candidate": candidate})


@pytest.fixture
def repository(tmp_path):
    def git(*args):
        identity = [
            "-c",
            "user.name=Author",
            "-c",
            "user.email=author@example.com",
            "-c",
            "commit.gpgsign=false",
        ]
        subprocess.run(["git", "-C", tmp_path, *identity, *args], check=True, capture_output=True)

    git("init", "--initial-branch=main")
    (tmp_path / "go.mod").write_text("module example.com/db\n\ngo 1.24\n")
    (tmp_path / "store").mkdir()
    for milliseconds in (20, 100):
        (tmp_path / "store/store_test.go").write_text(BENCHMARK % milliseconds)
        git("add", ".")
        git("commit", "-m", f"Take {milliseconds} ms")
    return str(tmp_path)


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
def test_a_go_benchmark_that_a_commit_slowed_is_worse_and_the_comment_says_so(tailbook, repository):
    params = {"repository": repository, "package": "store", "benchtime": "3x"}
    run, answer = answered(tailbook, "before-after-go", params, repeat=4)
    (sentence,) = answer["sentences"]
    assert sentence.startswith(
        f"Run {run['id']} (variant=after) is worse than run {run['id']} (variant=before)"
    )
    (row,) = (row for row in ok(compared(tailbook, answer))["rows"] if row["primary"])
    assert row["candidate"] >= 0.1 > row["base"] >= 0.02
    comment = compared(tailbook, answer, "/compare/markdown").text
    assert "is worse than" in comment
    assert "build | HEAD\\~1 | HEAD |" in comment


def test_uploaded_programs_are_timed_on_fresh_data(tailbook):
    scripts = {"slow one": "sleep 1", "quick": "sleep 0.05"}
    files = {
        name: ok(tailbook.api.post("/files", content=f"#!/bin/sh -e\nrmdir $1\n{text}\n"))["sha256"]
        for name, text in scripts.items()
    }
    params = {"before": "slow one", "after": "quick", "prepare": "mkdir data"}
    run, answer = answered(tailbook, "before-after", params, repeat=5, files=files)
    assert "no-measurements" not in [finding["code"] for finding in run["findings"]]
    assert "is better than" in answer["sentences"][0]
    assert "wall time" in answer["sentences"][0]


def test_revisions_are_compiled_once_and_an_unknown_side_is_named(tailbook, repository):
    params = {"repository": repository, "before": "main~1", "after": "main", "prepare": ""}
    params |= {"compile": "grep -o '[0-9]* \\*' store/*.go >>made", "command": 'cat "$BUILD/made"'}
    run, _ = answered(tailbook, "before-after", params)
    assert sorted(text.split()[-2] for text in printed(tailbook, run["id"], "command")) == ["100", "20"]
    assert (
        "after: the repository has no revision nowhere."
        in attempt(tailbook, "before-after", params | {"after": "nowhere"})["error"]
    )
    assert "before: main is neither a file" in attempt(tailbook, "before-after", {"before": "main"})["error"]


def test_cockroach_with_more_throughput_and_a_worse_tail_is_a_trade_off(tailbook, tmp_path):
    sides = {
        side: shutil.copy(STAND_INS / "cockroach", tmp_path / name)
        for side, name in (("before", "old"), ("after", "new"))
    }
    params = {side: str(path) for side, path in sides.items()} | {"ramp": 2, "seconds": 3}
    _, answer = answered(tailbook, "before-after-cockroach", params, repeat=3)
    assert "is a trade-off against" in answer["sentences"][0]
    assert "throughput +15%" in answer["sentences"][0]
    assert "p99 +34%" in answer["sentences"][0]
