import csv
import io
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.harness.runs import ok
from tests.harness.seeding import SeededTrial, histogram, new_name, scalar, seed_run, series, trial

TABLES = ["runs", "trials", "scalars", "series", "histograms"]
AWKWARD = '=HYPERLINK("x"),\n"é"'
DAY = datetime(2024, 3, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def runs(tailbook):
    """An experiment's name, and the ids of a sweep and of a plain run."""
    name = new_name()
    measured = [
        scalar("out.iops", 0.1 + 0.2),
        scalar("out.change", -5),
        series("out.iops", [10, 20, 30]),
        histogram("out.latency", np.array([0.001, 0.001, 0.5])),
    ]
    sweep = seed_run(
        SeededTrial(measured, {"depth": 1, "size": "4k", "direct": True}, warmup=1),
        trial({"out.iops": 800}, depth=8, size="4k", direct=True),
        trial({"out.iops": 1}, "invalid", depth=8, size="4k", direct=True),
        experiment=name,
        spec="primary: [out.iops]",
        title=AWKWARD,
        labels={"commit": "007"},
        started_at=DAY,
    )
    return name, sweep, seed_run(trial({"out.iops": 50}, depth=2.5, size=512), experiment=name)


@pytest.fixture
def export(tailbook, runs):
    def get(table, format="parquet", **query):
        chosen = query if "select" in query else {"experiment": runs[0], "order": "asc", **query}
        reply = tailbook.api.get(f"/export/{table}", params={"format": format, **chosen})
        assert reply.is_success, reply.text
        return pl.read_parquet(reply.content) if format == "parquet" else reply

    return get


def test_scalars_are_exact_and_only_of_trials_that_count(export, runs):
    _, sweep, plain = runs
    assert export("scalars", only="out.iops")["run_id", "cell", "unit", "value"].rows() == [
        (sweep, 1, "ops/s", 0.1 + 0.2),
        (sweep, 2, "ops/s", 800),
        (plain, 1, "ops/s", 50),
    ]
    assert export("scalars", all_trials=True).filter(state="invalid")["value"].to_list() == [1]


def test_a_column_has_one_type_that_holds_all_of_its_values(export):
    trials = export("trials")
    assert trials["param.depth", "param.size", "param.direct", "label.commit"].rows()[::3] == [
        (1.0, "4k", True, "007"),
        (2.5, "512", None, None),
    ]
    assert trials["date"][0] == DAY


def test_a_run_has_the_range_of_its_cells_and_the_chosen_columns(export):
    row = export("runs", column="out.change").row(0, named=True)
    assert (row["out.iops low (ops/s)"], row["out.iops high (ops/s)"]) == (0.1 + 0.2, 800)
    assert (row["out.change low"], row["title"]) == (-5, AWKWARD)


def test_a_metric_whose_better_direction_has_changed_is_one_column(export):
    name = new_name()
    for value, better in ((1, "lower"), (2, "higher")):
        seed_run(SeededTrial([scalar("out.iops", value, better=better)], {}), experiment=name)
    assert export("runs", experiment=name)["out.iops low (ops/s)"].to_list() == [1, 2]


def test_series_and_histograms_have_a_row_for_each_point_and_bucket(export):
    assert export("series")["time", "value", "warmup"].rows() == [
        (1, 10, True),
        (2, 20, False),
        (3, 30, False),
    ]
    quick, slow = export("histograms").iter_rows(named=True)
    assert (quick["count"], slow["count"]) == (2, 1)
    assert slow["low"] <= 0.5 < slow["high"]


def test_selectors_choose_trials(export, runs):
    assert export("scalars", select=[f"{runs[1]}:depth=8", runs[2]])["value"].to_list() == [800, 50]
    assert export("runs", limit=1)["run_id"].to_list() == [runs[1]]


@pytest.mark.parametrize("table", TABLES)
def test_the_formats_agree(export, table):
    parquet = export(table)
    assert_frame_equal(pl.read_json(export(table, "json").content, schema=parquet.schema), parquet)
    as_csv = pl.read_csv(export(table, "csv").content, schema=parquet.schema)
    assert_frame_equal(as_csv.drop("title"), parquet.drop("title"))


def test_csv_holds_no_formula_and_keeps_negative_numbers(export):
    (row,) = csv.DictReader(io.StringIO(export("scalars", "csv", only="out.change").text))
    assert (row["title"], float(row["value"])) == (f"'{AWKWARD}", -5)


@pytest.mark.parametrize("table", TABLES)
def test_an_export_of_nothing_is_a_valid_file(export, table):
    empty = export(table, label="no=such")
    assert (empty.height, export(table, "json", label="no=such").json()) == (0, [])
    assert export(table, "csv", label="no=such").text == ",".join(empty.columns) + "\n"


def test_a_long_export_is_whole_across_its_pieces(tailbook, export):
    run_id = seed_run(SeededTrial([series("out.iops", np.arange(60_000))]))
    assert export("series", select=run_id)["value"].to_list() == list(range(60_000))
    assert len(ok(export("series", "json", select=run_id))) == 60_000


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({"format": "xlsx"}, "format"),
        ({"select": "twelve"}, "select"),
        ({"select": "1", "label": "a=b"}, "label"),
        ({"only": "no.such_metric"}, "only"),
        ({"metric": "out.iops"}, "metric"),
    ],
)
def test_bad_input_names_its_field(tailbook, query, field):
    reply = tailbook.api.get("/export/scalars", params=query)
    assert [problem["field"] for problem in reply.json()["problems"]] == [field]
