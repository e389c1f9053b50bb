from datetime import date

import pytest

from tailbook.client import Refused, Tailbook, Unavailable, api, models, notebook
from tailbook.client.filters import Filters
from tailbook.results.history.query import HistoryView
from tests.harness.installation import free_port
from tests.harness.runs import ok, spec_text
from tests.harness.seeding import new_name, seed_run, trial

# The server's schema that each of the client's models is a part of, where their names differ.
SCHEMAS = {"Run": "RunOut", "Trial": "TrialOut", "MetricRange": "RunMetricOut"}


@pytest.fixture
def book(tailbook):
    with Tailbook(tailbook.url, tailbook.token) as client:
        yield client


def test_a_sweep_is_submitted_compared_and_read_as_a_frame(book, tmp_path):
    (tmp_path / "factor").write_text("100")
    spec = spec_text("""
        params: {rate: {type: integer, default: 1}}
        measure: [{run: 'echo "tailbook: throughput=$((rate * $(cat "$TB_RUN_DIR/factor") + TB_ROUND)) ops/s"'}]
        primary: [custom.throughput]
    """)
    request = {"hosts": "local", "sweep": {"rate": range(1, 3)}, "files": {"factor": tmp_path / "factor"}}
    first, again = (book.submit(spec=spec, repeat=2, idempotency_key=spec[:17], **request) for _ in range(2))
    run = book.wait(first)
    assert (again.id, run.state, len(run.trials)) == (run.id, "succeeded", 4)

    frame = book.frame("scalars", run, only="custom.throughput")
    assert sorted(frame["param.rate", "value"].rows()) == [(1, 101), (1, 102), (2, 201), (2, 202)]
    (row,) = (row for row in book.compare(f"{run.id}:rate=1", f"{run.id}:rate=2").rows if row.primary)
    assert (row.n, row.change) == ((2, 2), pytest.approx(0.985, abs=0.001))
    assert book.compare(f"{run.id}:rate=2", f"{run.id}:rate=1").gate == "failed"
    assert book.compare(f"{run.id}:rate=2", f"{run.id}:rate=1", threshold="90%").gate == "passed"


def test_a_wait_that_times_out_leaves_the_run_going(book):
    run = book.submit(spec=spec_text("measure: [{run: sleep 600}]"), hosts="local")
    try:
        with pytest.raises(TimeoutError):
            book.wait(run, timeout=0)
        with pytest.raises(Refused, match="Cancel it first"):
            book.change(run, trashed=True)
    finally:
        book.cancel(run)
    assert book.wait(run).state == "cancelled"


def test_results_are_imported_curated_and_found(book):
    name = new_name()
    old, new = (
        book.import_results(
            name,
            "tailbook: latency.p99=5 ms",
            params={"direct": True},
            labels={"draft": "yes"},
            measured_at=date(2024, month, 1),
        )
        for month in (1, 6)
    )
    assert [(one.metric, one.value) for one in new.trials[0].measurements] == [("custom.latency.p99", 0.005)]
    assert book.change(old, starred=True, labels={"draft": None, "by": "ci"})[0].labels == {"by": "ci"}
    book.pin_baseline(new)

    def found(**filters):
        return [row.id for row in book.runs(experiment=name, **filters)]

    assert found(param={"direct": True}, since=date(2024, 2, 1)) == found(baseline=True) == [new.id]
    assert found(starred=True, label={"by": "ci"}) == [old.id]
    book.unpin_baseline(name)
    assert found(baseline=True) == []


@pytest.mark.parametrize(("limit", "count"), [(None, 5), (3, 3), (0, 0)])
def test_runs_go_on_across_pages(book, monkeypatch, limit, count):
    monkeypatch.setattr(notebook, "_PAGE_SIZE", 2)
    name = new_name()
    ids = [seed_run(trial({"paged.iops": 1}), experiment=name) for _ in range(5)]
    assert [row.id for row in book.runs(experiment=name, order="asc", limit=limit)] == ids[:count]


def test_mistakes_raise_and_never_select_everything(book):
    with pytest.raises(Refused, match="experimnet"):
        next(book.runs(experimnet="fio"))
    with pytest.raises(Refused, match=r"^since"):
        book.frame("runs", since="yesterday")
    with pytest.raises(ValueError, match="select is empty"):
        book.frame("runs", [])
    with pytest.raises(Unavailable), Tailbook(f"http://127.0.0.1:{free_port()}", "token") as absent:
        absent.run(1)


def test_the_types_keep_up_with_the_server(tailbook):
    assert Filters.__annotations__.keys() == HistoryView.model_fields.keys()
    schemas = ok(tailbook.api.get("/openapi.json"))["components"]["schemas"]
    for name in ("Run", "Trial", "MetricRange", "HistoryRow"):
        model = getattr(models, name)
        theirs = schemas[SCHEMAS.get(name, name)]["properties"]
        for field, ours in model.model_json_schema()["properties"].items():
            assert ours.get("enum") == theirs[field].get("enum"), f"{name}.{field}"


def test_a_download_that_breaks_off_spoils_no_file(tmp_path):
    def pieces():
        yield b"half"
        raise Unavailable

    (path := tmp_path / "results.csv").write_text("earlier")
    with pytest.raises(Unavailable):
        api.save(pieces(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
