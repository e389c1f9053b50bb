"""How collectors run beside a step. What each one measures is tested with the collector."""

import pytest

from tests.harness.runs import artifact, jobs, ok, run, spec_text, succeed


def names(tailbook, finished):
    return [(job["name"], job["role"], job["state"]) for job in jobs(tailbook, finished["id"])]


def test_a_collector_on_another_role_is_ready_before_its_step_and_gone_after_it(tailbook):
    count = 'grep -alF "TB_RUN_TOKEN=$TB_RUN_TOKEN" /proc/[0-9]*/environ 2>/dev/null'
    count += " | sed s/environ/comm/ | xargs cat 2>/dev/null | grep -c iostat || true"
    spec = f"""
        roles: {{db: {{}}, load: {{}}}}
        params: {{every: {{type: integer, default: 1}}}}
        measure:
          - name: load
            role: load
            run: {count}
            observe: [{{use: iostat, role: db, with: {{interval: $every}}}}]
        after_each:
          - role: db
            run: {count}
    """
    finished = succeed(tailbook, spec, {"db": "local", "load": "local"})
    assert [name[:2] for name in names(tailbook, finished)] == [
        ("iostat", "db"),
        ("iostat ready", "db"),
        ("load", "load"),
        ("after_each", "db"),
    ]
    assert [artifact(tailbook, job) for job in jobs(tailbook, finished["id"])[2:]] == [b"1\n", b"0\n"]


def test_a_collector_can_be_added_at_submission_and_swept(tailbook):
    spec = "params: {traced: {type: boolean}}\nmatrix: {traced: [true, false]}\nmeasure: [{run: 'true'}]"
    observe = [{"use": "iostat", "when": {"traced": True}}]
    finished = succeed(tailbook, spec, observe=observe)
    (watching,) = jobs(tailbook, finished["id"], "iostat")
    assert [
        trial["params"]["traced"] for trial in finished["trials"] if trial["id"] == watching["trial_id"]
    ] == [True]
    assert ok(tailbook.api.get(f"/runs/{finished['id']}/request"))["observe"][0]["when"] == {"traced": True}


def test_a_collector_stops_with_a_step_that_fails(tailbook):
    finished = run(tailbook, "measure: [{run: exit 3, observe: [{use: iostat}]}]")
    assert [state for _, _, state in names(tailbook, finished)] == ["succeeded", "succeeded", "failed"]


@pytest.mark.parametrize(("value", "fires"), [(5, False), (50, True)])
def test_a_trigger_starts_its_collector_once_the_watched_value_passes(tailbook, value, fires):
    until_it_prints = 'until grep -q . "$TB_RUN_DIR"/../control/*-collector-*.stdout; do sleep 0.1; done'
    spec = f"""
        measure:
          - run: echo {value} >depth; {until_it_prints if fires else "sleep 2"}
            observe: [{{use: iostat, trigger: {{watch: cat depth 2>/dev/null, above: 10, every: 50ms}}}}]
    """
    (watching,) = jobs(tailbook, succeed(tailbook, spec)["id"], "iostat")
    assert bool(artifact(tailbook, watching)) is fires


@pytest.mark.parametrize(
    ("observe", "field", "mend"),
    [
        ({"use": "iostats"}, "observe[0].use", "did you mean iostat?"),
        ({"use": "iostat", "role": "db"}, "observe[0].role", "not declared"),
        ({"use": "iostat", "with": {"intervall": 1}}, "observe[0].with.intervall", "did you mean interval?"),
        ({"use": "iostat", "with": {"interval": 0}}, "observe[0].with.interval", "at least 1"),
        ({"use": "iostat", "with": {"interval": "$zero"}}, "params.zero", "for iostat, must be at least 1"),
    ],
)
def test_a_bad_collector_is_refused_with_its_field(tailbook, observe, field, mend):
    spec = spec_text("params: {zero: {type: integer, default: 0}}\nmeasure: [{run: 'true'}]")
    reply = tailbook.api.post("/runs", json={"spec": spec, "hosts": {"": "local"}, "observe": [observe]})
    (problem,) = reply.json()["problems"]
    assert problem["field"] == field
    assert mend in problem["message"]
