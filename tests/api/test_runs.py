from concurrent.futures import ThreadPoolExecutor

import pytest

from tailbook.core.database import transaction
from tailbook.experiments import service as experiments
from tailbook.runs import forecast
from tailbook.runs.models import Run
from tests.harness.runs import finish, jobs, ok, run, spec_text, succeed, unique

TRIVIAL = "measure: [{run: echo hello}]"
FIO = {"experiment": "fio", "hosts": {"": "local"}}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"experiment": "fioo"}, "experiment"),
        ({"version": 99}, "experiment"),
        ({"spec": "name: both"}, "experiment"),
        ({"params": {"block_size": "4k; reboot"}}, "params.block_size"),
        ({"params": {"depth": [1]}}, "params.depth"),
        ({"hosts": {}}, "hosts.main"),
        ({"hosts": {"main": ["local", "local"]}}, "hosts.main"),
        ({"hosts": {"main": "absent"}}, "hosts.main"),
        ({"files": {"a": "0" * 64}}, "files.a"),
        ({"files": {"../a": "0" * 64}}, "files.../a"),
        ({"repeat": 0}, "repeat"),
        ({"parameters": {}}, "parameters"),
    ],
)
def test_a_bad_request_is_refused_before_anything_runs(tailbook, change, field):
    def newest():
        return [run["id"] for run in ok(tailbook.api.get("/runs", params={"limit": 1}))["runs"]]

    before = newest()
    reply = tailbook.api.post("/runs", json=FIO | change)
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, field)
    assert newest() == before


@pytest.mark.parametrize("text", ["\\u0000", "\\ud800"])
def test_text_that_cannot_be_stored_is_bad_input(tailbook, text):
    for field in (
        f'"title": "{text}"',
        f'"labels": {{"a": "{text}"}}',
        f'"params": {{"directory": "{text}"}}',
    ):
        body = f'{{"experiment": "fio", "hosts": {{"": "local"}}, {field}}}'
        assert (
            tailbook.api.post("/runs", content=body, headers={"Content-Type": "application/json"}).status_code
            == 422
        )


def test_a_body_past_the_limit_is_refused(tailbook):
    assert tailbook.api.post("/runs", json={"spec": "#" * 3_000_000}).status_code == 413


def test_a_misspelt_parameter_is_refused_and_not_ignored(tailbook):
    gate = tailbook.api.get("/compare", params={"base": 1, "candidate": 1, "treshold": "5%"})
    upload = tailbook.api.post("/imports/file", params={"experiment": "x", "lable": "a=b"}, content=b"")
    assert [reply.json()["problems"][0]["field"] for reply in (gate, upload)] == ["treshold", "lable"]


def test_a_poll_can_leave_out_the_findings(tailbook):
    finished = run(tailbook, TRIVIAL + "\nprimary: [custom.throughput]")
    polled = ok(tailbook.api.get(f"/runs/{finished['id']}", params={"findings": False}))
    assert finished["findings"]
    assert polled == finished | {"findings": []}


def test_requests_with_one_idempotency_key_make_one_run(tailbook):
    request, headers = (
        {"spec": spec_text(TRIVIAL), "hosts": {"": "local"}},
        {"Idempotency-Key": unique("key")},
    )
    with ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda _: tailbook.api.post("/runs", json=request, headers=headers), range(4))
        )
    assert {reply.status_code for reply in replies} == {202}
    (run_id,) = {reply.json()["id"] for reply in replies}
    assert tailbook.api.post("/runs", json=request | {"title": "other"}, headers=headers).status_code == 409
    finish(tailbook, run_id)


def test_a_run_keeps_the_version_that_it_ran(tailbook):
    source = spec_text(TRIVIAL)
    first = ok(tailbook.api.post("/experiments", json={"source": source}))
    assert ok(tailbook.api.post("/experiments", json={"source": source})) == first
    name = first["name"]
    run_id = ok(tailbook.api.post("/runs", json={"experiment": name, "hosts": {"": "local"}}))["id"]
    edit = {"source": source.replace("hello", "goodbye"), "based_on": 1}
    assert ok(tailbook.api.post("/experiments", json=edit))["version"]["number"] == 2
    assert tailbook.api.post("/experiments", json=edit | {"source": source}).status_code == 409
    assert (
        finish(tailbook, run_id)["version"] == ok(tailbook.api.get(f"/runs/{run_id}/request"))["version"] == 1
    )
    assert ok(tailbook.api.get(f"/experiments/{name}", params={"version": 1}))["source"] == source
    ok(tailbook.api.delete(f"/experiments/{name}"))
    assert name not in [experiment["name"] for experiment in ok(tailbook.api.get("/experiments"))]


def test_a_built_in_cannot_be_overwritten(tailbook):
    assert "built in" in tailbook.api.post("/experiments", json={"source": f"name: fio\n{TRIVIAL}"}).text


def test_a_preview_counts_and_estimates_and_saves_nothing(tailbook):
    request = FIO | {"params": {"seconds": 1000}, "sweep": {"depth": [1, 8, 32]}, "repeat": 2}
    preview = ok(tailbook.api.post("/runs/preview", json=request))
    assert (preview["cells"], preview["trials"], preview["estimated_seconds"]) == (3, 6, 6 * 1002)
    ok(tailbook.api.post("/hosts/local/check"))
    request = {"spec": spec_text(f"requires: [no-such-program]\n{TRIVIAL}"), "hosts": {"": "local"}}
    preview = ok(tailbook.api.post("/runs/preview", json=request))
    assert "no-such-program" in preview["warnings"][0]
    assert tailbook.api.get(f"/experiments/{preview['experiment']}").status_code == 404


def test_a_long_queue_leaves_the_estimate_its_history(tailbook):
    request = {"experiment": succeed(tailbook, TRIVIAL)["experiment"], "hosts": {"": "local"}}
    before = ok(tailbook.api.post("/runs/preview", json=request))["estimated_seconds"]
    with transaction() as db:
        version = experiments.get_version(db, request["experiment"])
        db.add_all(Run(experiment_id=version.experiment_id, user_id=version.author_id) for _ in range(60))
        assert forecast.trial_seconds(db, version.experiment_id, version.spec, [{}]) == [before]
        db.rollback()


def test_a_run_goes_to_the_trash_and_comes_back(tailbook):
    run_id = succeed(tailbook, TRIVIAL)["id"]
    ok(tailbook.api.delete(f"/runs/{run_id}"))
    assert ok(tailbook.api.get(f"/runs/{run_id}"))["trashed_at"]
    assert ok(tailbook.api.post(f"/runs/{run_id}/restore"))["trashed_at"] is None


def test_an_artifact_downloads_as_an_inert_file_and_reads_as_whole_characters(tailbook):
    spec = """measure: [{run: 'printf "<b>ééé" >"a\\"é;.html"', collect: ['*']}]"""
    (job,) = jobs(tailbook, succeed(tailbook, spec)["id"])
    path = f"/artifacts/{job['artifacts'][0]['id']}"
    headers = tailbook.api.get(path).headers
    assert headers["content-disposition"] == "attachment; filename*=UTF-8''a%22%C3%A9%3B.html"
    assert (headers["content-type"], headers["x-content-type-options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    first = ok(tailbook.api.get(f"{path}/text", params={"limit": 4}))
    rest = ok(tailbook.api.get(f"{path}/text", params={"start": first["end"]}))
    assert (first["text"], rest["text"]) == ("<b>", "ééé")


@pytest.mark.parametrize("cells", [None, [{"a": 1, "b": 1}, {"a": 2, "b": 2}]])
def test_a_runs_request_has_the_cells_that_it_had(tailbook, cells):
    spec = """
        params: {a: {type: integer}, b: {type: integer}}
        matrix: {a: [1, 2], b: [1, 2]}
        exclude: [{a: 1, b: 2}]
        measure: [{run: 'true'}]
    """
    first = run(tailbook, spec, cells=cells, repeat=1)
    again = ok(tailbook.api.get(f"/runs/{first['id']}/request"))
    assert ok(tailbook.api.post("/runs/preview", json=again))["trials"] == len(first["trials"])
    assert again["cells"] == cells
