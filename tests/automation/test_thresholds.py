import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.analysis.thresholds import Thresholds
from tailbook.results.comparing import markdown
from tests.harness.runs import ok
from tests.harness.seeding import seed_run, trial

NOISE = [0.99, 1.01, 1.0, 0.985, 1.015, 1.0]


@pytest.fixture(scope="module")
def sides(tailbook):
    """Throughput falls by 4%, and p99 rises by 8% for reads alone. Each interval is about ±1%."""
    trials = [
        trial(
            {
                "custom.throughput": 1000 * rate,
                "custom.latency.p99{op=read}": 0.01 * read,
                "custom.latency.p99{op=write}": 0.02 * write,
            },
            build=build,
        )
        for noise in NOISE
        for build, rate, read, write in (("old", 1, 1, 1), ("new", 0.96 * noise, 1.08 * noise, noise))
    ]
    run_id = seed_run(*trials, spec="primary: [custom.throughput]")
    return {"base": f"{run_id}:build=old", "candidate": f"{run_id}:build=new"}


@pytest.mark.parametrize(
    ("thresholds", "gate"),
    [
        ([], "failed"),
        (["3%"], "failed"),
        (["4.5%"], "inconclusive"),
        (["6%"], "passed"),
        (["1%", "throughput=6%"], "passed"),
        (["6%", "latency.p99=5%"], "failed"),
        (["6%", "latency.p99=5%", "latency.p99{op=read}=12%"], "passed"),
        (["6%", "latency.p99=5%", "custom.latency.p99=12%"], "passed"),
        (["6%", "latensy.p99=50%"], "failed"),
    ],
)
def test_thresholds_decide_the_gate(tailbook, sides, thresholds, gate):
    query = sides | {"threshold": thresholds}
    assert ok(tailbook.api.get("/compare", params=query))["gate"] == gate
    comment = tailbook.api.get("/compare/comment", params=query).text
    assert comment.startswith(f"### Performance gate: {gate}\n")
    assert ("A primary metric is missing" in comment) == ("latensy.p99=50%" in thresholds)


@pytest.mark.parametrize("thresholds", [["5"], ["0%"], ["100%"], ["-5%"], ["=5%"], ["a{=5%"], ["5%", "6%"]])
def test_a_bad_threshold_names_its_field(tailbook, sides, thresholds):
    reply = tailbook.api.get("/compare", params=sides | {"threshold": thresholds})
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, "threshold")


@given(st.text("ab.{}=,% 059\n", max_size=12), st.integers(0, 1200))
def test_any_text_is_refused_or_gives_the_share_that_it_ends_in(prefix, tenths):
    try:
        parsed = Thresholds.parse([f"{prefix}={tenths / 10}%"])
    except ValueError:
        return
    assert 0 < tenths < 1000
    assert parsed.by_metric == {prefix.strip(): pytest.approx(tenths / 1000)}


def test_a_comment_that_github_would_refuse_keeps_its_verdict(tailbook):
    def numbers(rate):
        return {"custom.throughput": rate} | {f"custom.{'long_' * 16}{count}": 1 for count in range(550)}

    base, candidate = (seed_run(trial(numbers(rate))) for rate in (1000, 900))
    query = {"base": base, "candidate": [candidate] * 6}
    assert len(tailbook.api.get("/compare/markdown", params=query).text) > markdown.COMMENT_CHARACTERS
    comment = tailbook.api.get("/compare/comment", params=query).text
    assert len(comment) < markdown.COMMENT_CHARACTERS
    assert comment.startswith("### Performance gate: inconclusive")
    assert f"{tailbook.url}/compare?run={base}&run={candidate}" in comment
    usual = tailbook.api.get("/compare/comment", params={"base": base, "candidate": candidate}).text
    assert "| custom.throughput |" in usual
    assert "Other metrics (100 of 550" in usual
