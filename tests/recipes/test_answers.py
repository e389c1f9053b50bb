"""What built-ins are made of: `about`, `files` and `answer`, and copies of them."""

import hashlib
from importlib.resources import files
from pathlib import Path

import pytest

from tailbook.spec.loading import load
from tailbook.spec.plan import make_plan
from tailbook.spec.problems import Invalid
from tests.harness.runs import ok, succeed, unique

LIBRARY = files("tailbook.library") / "experiments"

SWEEP = """
    params:
      clients: {type: integer, default: 1}
      size: {type: integer, default: 1}
      channels: {type: integer}
    variants: {few: {channels: 1}, many: {channels: 2}}
    measure:
      - run: 'echo "tailbook: throughput=$((clients * channels * size)) ops/s latency.p99=$clients ms"'
    compare: {by: size}
    answer:
      - {view: table, title: Alone, at: {clients: 1, variant: many}, metrics: [throughput, absent]}
      - {view: load, x: clients, facet: size}
      - {view: lines, when: {size: 2}}
      - verdict
"""


def test_views_pass_over_what_the_run_lacks(tailbook):
    run = succeed(tailbook, SWEEP, sweep={"clients": [1, 2]})
    answer = ok(tailbook.api.get(f"/runs/{run['id']}/answer"))
    assert [view["view"] for view in answer["views"]] == ["table", "load", "verdict"]
    assert answer["sentences"] == [
        "Alone: throughput is 2.00 ops/s.",
        "No collapse was seen up to clients=2.",
        "Each cell has one sample, so noise cannot be told from a difference.",
        "This run has one size, so there is nothing to compare.",
    ]
    assert [one["name"] for one in answer["views"][1]["sweep"]["dimensions"]] == ["clients", "variant"]


def test_an_unsure_fall_opens_the_answer(tailbook):
    spec = SWEEP.replace("clients * channels * size", "230 - 30 * clients")
    run = succeed(tailbook, spec.replace("title: Alone", "when: {size: 2}"), sweep={"clients": [1, 2]})
    first = ok(tailbook.api.get(f"/runs/{run['id']}/answer"))["sentences"][0]
    assert "throughput seems to fall between clients=1 and 2 (-15.0%)" in first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("answer: verdict", "a verdict needs `compare"),
        ("answer: pie", "must be 'verdict', 'table'"),
        ("answer: {view: load, x: b}", "b is not a parameter"),
        ("answer: {view: load, x: a, colour: a}", "a can be only one of"),
        ("answer: {view: tradeoff, metrics: [memory]}", "give both"),
        ("about: {qestion: Why}", "question"),
        ("variants: {one: {a: $key}}", "both be secrets"),
        ("variants: {one: {a: $a}}", "itself set by a variant"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(Invalid) as raised:
        load(
            f"name: x\nmeasure: [{{run: x}}]\nparams: {{a: {{type: string}}, key: {{type: secret}}}}\n{text}"
        )
    (problem,) = raised.value.problems
    assert message in problem.message
    assert problem.line == 4


def test_a_variant_copies_a_parameter_but_leaves_other_dollars_alone():
    spec = load(
        "name: x\nmeasure: [{run: x}]\nparams: {a: {type: string}, b: {type: string}}\n"
        "variants: {one: {a: $b}, two: {a: $home}}"
    )
    assert [cell["a"] for cell in make_plan(spec, {"b": "$a"}, {}).cells] == ["$a", "$home"]


def test_every_built_in_is_installed_with_its_files_and_is_described(tailbook):
    built_in = {one["name"]: one for one in ok(tailbook.api.get("/experiments")) if one["builtin"]}
    assert set(built_in) == {path.stem for path in LIBRARY.glob("*.yaml")}
    for name, experiment in built_in.items():
        about = experiment["spec"]["about"]
        assert all(about[key] for key in ("question", "needs", "takes")), name
        assert about["variant_of"] in (None, *built_in), name
        assert bool(about["untested"]) == name.endswith(("-cockroach", "-yugabyte", "-spanner")), name
        assert not about["guide"] or name in (Path(__file__).parents[2] / about["guide"]).read_text()
        for path in experiment["spec"]["files"]:
            assert experiment["files"][path] == hashlib.sha256((LIBRARY / path).read_bytes()).hexdigest()


def test_a_copy_has_its_own_files_and_runs(tailbook, tmp_path):
    folder = tmp_path / unique("mine")
    assert tailbook.cli("experiment", "copy", "before-after", folder).returncode == 0
    script = folder / "before-after/builds.sh"
    assert script.read_bytes() == (LIBRARY / "before-after/builds.sh").read_bytes()
    script.write_text(script.read_text() + "echo edited\n")
    options = ["--host=local", "--set=prepare=", "--set=command=true", "--repeat=1", "--wait"]
    ran = tailbook.cli("run", folder / f"{folder.name}.yaml", *options)
    assert "edited" in ran.stderr
    assert "is inconclusive" in ran.stdout
    assert "exists; name a new folder" in tailbook.cli("experiment", "copy", "fio", folder).stderr
    assert tailbook.api.get("/experiments/fio/file", params={"path": "../fio.yaml"}).status_code == 404
