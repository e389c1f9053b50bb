import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.formats.tables.sweeps import cells_of, columns_of
from tests.formats.outputs import complaints, parsed, table_of


def sweep(text: str, parameter: str, **units: str) -> list[tuple[object, list[dict[str, float]]]]:
    (block,) = parsed(text).blocks
    return [
        (
            *cell.params.values(),
            [{each.metric.key[6:]: each.value for each in sample} for sample in cell.samples],
        )
        for cell in cells_of(table_of(block), [parameter], units, {})
    ]


STYLES = {
    "markdown": lambda rows: [f"| {' | '.join(row)} |" for row in [rows[0], [":--"] * 3, *rows[1:]]],
    "psql": lambda rows: [" | ".join(rows[0]), "----+----+----", *map(" | ".join, rows[1:]), "(3 rows)"],
    "csv": lambda rows: map(",".join, rows),
    "quoted csv": lambda rows: [",".join(f'"{cell}"' for cell in row) for row in rows],
    "decimal commas": lambda rows: [";".join(row).replace(".", ",") for row in rows],
    "tsv": lambda rows: map("\t".join, rows),
    "aligned": lambda rows: ["".join(cell.rjust(14) for cell in row) for row in rows],
    "spaced": lambda rows: map(" ".join, rows),
}


@given(
    st.sampled_from(list(STYLES)),
    st.dictionaries(
        st.integers(1, 9999), st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)), min_size=2, max_size=20
    ),
)
def test_every_style_gives_back_what_was_written(style: str, data: dict[int, tuple[int, int]]) -> None:
    rows = [
        ["clients", "tps", "p99 (ms)"],
        *([str(n), str(a), f"{b / 100:.2f}"] for n, (a, b) in data.items()),
    ]
    text = "\n".join(["Results", *STYLES[style](rows), "", "So 2 clients are enough, it seems."])
    assert sweep(text, "clients") == [
        (n, [{"throughput": a, "latency.p99": pytest.approx(b / 1e5)}]) for n, (a, b) in data.items()
    ]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("time", ("1.5 s", "250ms"), [1.5, 0.25]),
        ("time_us", ("**15**", "~2k"), [15e-6, 2e-3]),
        ("size (MiB)", ("2M", "1 GiB"), [2**21, 2**30]),
        ("rate", ("973", "1,198"), [973, 1198]),
        ("rate", ("1.234,5", "2.000"), [1234.5, 2000]),
        ("rate", ("1 234", "12 ± 3"), [1234, 12]),
        ("share", ("−5%", "7 % (noisy)"), [-0.05, 0.07]),
    ],
)
def test_units_and_spellings(header: str, cells: tuple[str, str], expected: list[float]) -> None:
    result = parsed(f"| n | {header} |\n|-|-|\n| a | {cells[0]} |\n| b | {cells[1]} |\n")
    assert [row[5] for row in table_of(result.blocks[0]).rows] == expected
    assert not result.warnings


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1|2,500\n2|1,198", "thousands"), ("1|5ms\n2|5 MB", "another kind"), ("1|5\n2|6|7", "ragged")],
)
def test_what_is_ambiguous_is_left_out_with_its_line(rows: str, cause: str) -> None:
    result = parsed(f"n|x\n--|--\n{rows}\n")
    assert cause in complaints(result)[4]
    assert table_of(result.blocks[0]).rows[1][5] is None


def test_equal_parameters_are_samples_and_versions_are_not_numbers() -> None:
    assert sweep("version,time\n1.1,5\n1.10,6\n1.1,7\n", "version", time="ms") == [
        ("1.1", [{"time": 0.005}, {"time": 0.007}]),
        ("1.10", [{"time": 0.006}]),
    ]


@pytest.mark.parametrize(
    ("header", "metric", "value", "better"),
    [
        ("95%", "latency.p95", 12, "lower"),
        ("read latency 99.9%", "read_latency.p99_9", 12, "lower"),
        ("p99_9_ms", "latency.p99_9", 0.012, "lower"),
        ("p9999 (ms)", "latency.p99_99", 0.012, "lower"),
        ("999th (ms)", "latency.p99_9", 0.012, "lower"),
        ("p100 (ms)", "latency.p100", 0.012, "lower"),
        ("100%", "latency.p100", 12, "lower"),
        ("P99 Ms", "latency.p99", 0.012, "lower"),
        ("CPU %", "cpu", 0.12, None),
        ("B", "b", 12, None),
        ("size in B", "size", 12, None),
        ("errors/s", "error_rate", 12, "lower"),
        ("Mops/s", "throughput", 12e6, "higher"),
    ],
)
def test_a_header_names_its_metric(header: str, metric: str, value: float, better: str | None) -> None:
    (cell,) = cells_of(table_of(parsed(f"n,{header}\n1,12\n").blocks[0]), ["n"], {}, {})
    assert [(m.metric.key, m.value, m.better) for m in cell.samples[0]] == [
        (f"table.{metric}", value, better)
    ]


@pytest.mark.parametrize("margin", ["", "\t", "> "])
def test_empty_cells_between_tabs_move_no_number(margin: str) -> None:
    lines = ["n\ttps\tp99\tlag", "1\t973\t12\t", "\t980\t13\t", "4\t1198\t20\t"]
    assert sweep("".join(f"{margin}{line}\n" for line in lines), "n") == [
        (n, [{"throughput": tps, "latency.p99": p99}])
        for n, tps, p99 in ((1, 973, 12), ("", 980, 13), (4, 1198, 20))
    ]


@pytest.mark.parametrize("corner", ["", "\t"])
def test_a_header_over_named_rows_may_lack_its_corner(corner: str) -> None:
    assert sweep(f"{corner}tps\tp99\nold\t973\t12\nnew\t1198\t20\n", "column 1") == [
        ("old", [{"throughput": 973, "latency.p99": 12}]),
        ("new", [{"throughput": 1198, "latency.p99": 20}]),
    ]


def test_parameters_are_not_converted() -> None:
    table = table_of(parsed("delay (ms),bs,buffers,rows,tps\n5,4k,128MB,15K,1\n10,1M,1GB,2M,2\n").blocks[0])
    assert [cell.params for cell in cells_of(table, columns_of(table)[:4], {}, {})] == [
        {"delay_ms": 5, "bs": "4k", "buffers": "128MB", "rows": 15000},
        {"delay_ms": 10, "bs": "1M", "buffers": "1GB", "rows": 2000000},
    ]


def test_a_prefix_among_plain_numbers_is_decimal() -> None:
    table = table_of(parsed("rows,tps\n10,1\n100,2\n1k,3\n").blocks[0])
    assert [cell.params["rows"] for cell in cells_of(table, ["rows"], {}, {})] == [10, 100, 1000]


def test_sub_columns_share_a_name_and_a_unit() -> None:
    assert sweep("n  latency p50/p99 (ms)  MB/s\n1  1/2  3\n2  4/5  6\n", "n")[1] == (
        2,
        [{"latency.p50": 0.004, "latency.p99": 0.005, "bandwidth": 6e6}],
    )


def test_tables_in_a_row_stay_apart() -> None:
    blocks = parsed("a|b\n-|-\n1|2\n\nc|d\n-|-\n3|4\n\ne,f,g,h\n1,2,0,4\n5,6,1,8\n").blocks
    assert ["".join(columns_of(table_of(block))) for block in blocks] == ["ab", "cd", "efgh"]


def test_a_wrong_mapping_is_explained() -> None:
    table = table_of(parsed("n,qps,tps\n1,2,3\n").blocks[0])
    for parameters, units, cause in (
        (["m"], {}, "no column 'm'"),
        ([], {"n": "mps"}, "unknown unit"),
        ([], {}, "named like another"),
    ):
        with pytest.raises(ValueError, match=cause):
            cells_of(table, parameters, units, {})


@pytest.mark.parametrize(
    "text",
    [
        "We ran it twice, then again\n3 times, 4 in all\n",
        "The results are below\n10 runs failed and 3 passed\n12 runs were slow\n",
        "call(first, second,\n     1, 2,\n     3, 4)\n",
        "const (\n\tname  = iota\n\tsmall = 1\n\tlarge = 2\n)\n",
        "Name:  value,\nSize:  3,\nMore:  4,\n",
        "@@ -1,3 +1,3 @@\n-a,b\n-1,2\n+a,b\n+1,3\n",
        "|==== client ====|==== server ====|\n+-----+   +-----+\n|  a  | => |  6  |\n",
        "+| n | x |\n+|---|---|\n+| 1 | 2 |\n",
        "| flag | meaning |\n|---|---|\n| -v | verbose |\n",
        "read   12ms  3\nwrite  14ms  4\nsync   15ms  5\n",
        "INFO  server  starting\nINFO  worker  3  started\nINFO  done\n",
    ],
)
def test_prose_code_diffs_and_logs_are_not_tables(text: str) -> None:
    assert parsed(text).to_document() == {"blocks": [], "warnings": []}


def test_a_table_past_the_limit_is_refused() -> None:
    result = parsed("a,b,c,d,e,f,g,h,i,j\n" + "1,2,3,4,5,6,7,8,9,0\n" * 30_000 + "tailbook: x=1\n")
    assert [block.format for block in result.blocks] == ["custom"]
    assert "200,000 cells" in complaints(result)[1]


def test_units_in_a_row_of_their_own_and_words_among_numbers() -> None:
    text = "n,time,P99 (MS)\n,s,\n1,2,3\n2,about 4,５\n3,6,7\n"
    assert sweep(text, "n")[:2] == [(1, [{"time": 2, "latency.p99": 0.003}]), (2, [{"latency.p99": 0.005}])]
    assert "'about 4' is not a number" in complaints(parsed(text))[4]
