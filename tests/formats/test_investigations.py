"""Whole notes and threads, and what holds for every published file in any format."""

from pathlib import Path
from typing import Any

import pytest

from tailbook.formats.reading import Parsed, ParsedBlock
from tailbook.formats.tables.sweeps import cells_of
from tests.formats.outputs import DISGUISES, SHARED, complaints, parsed, table_of, values, without_lines

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the corpus is not at ../shared")

CORPUS = sorted(SHARED.glob("corpus/*/*"))
FILES = [*CORPUS, *sorted(SHARED.glob("investigations/*"))]


def investigation(number: str) -> Parsed:
    return parsed(next(SHARED.glob(f"investigations/{number}_*")).read_bytes())


def of_format(result: Parsed, format: str) -> list[ParsedBlock]:
    return [block for block in result.blocks if block.format == format]


def contents(data: bytes, name: str) -> list[Any]:
    document = parsed(data, name=name).to_document()
    blocks = [
        (block["format"], list(map(without_lines, block["measurements"]))) for block in document["blocks"]
    ]
    return [blocks, len(document["warnings"])]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_passing_a_file_on_changes_no_value(path: Path) -> None:
    data = path.read_bytes().replace(b"\r\n", b"\n")
    data += b"" if data.endswith(b"\n") else b"\n"
    expected = contents(data, path.name)
    ways = ("crlf", "bom", "colour", "indented", "quoted", "fenced")
    assert [way for way in ways if contents(DISGUISES[way](data), path.name) != expected] == []


def test_no_part_of_a_tools_output_is_taken_for_a_plain_table() -> None:
    assert [
        path.name for path in CORPUS if of_format(parsed(path.read_bytes(), name=path.name), "table")
    ] == []


def test_scheduling_latency() -> None:
    (block,) = investigation("000").blocks
    assert (values(block)["latency.p99"], values(block)["latency_spikes"]) == (75.9e-6, 0)
    assert block.title == "schedstat results (at 13 span/sec)"


def test_a_pull_request_thread() -> None:
    result = investigation("001")
    assert [block.format for block in result.blocks] == ["workload"] * 4 + ["benchstat"] * 18
    assert [(block.title, values(block)["throughput"]) for block in result.blocks[:4]] == [
        ("Before", 11005.7),
        ("After", 12795.6),
        ("Before", 806.1),
        ("After", 753.7),
    ]
    assert table_of(result.blocks[4]).rows[:2] == (
        ("ReadOnlyMix/size=1-4", "cmdq", 897e-9, 0.21, 8, None, None),
        ("ReadOnlyMix/size=1-4", "spanlatch", 917e-9, 0.18, 10, None, 0.897),
    )
    assert not result.warnings


def test_ragged_rows_are_placed_only_when_someone_says_what_they_lack() -> None:
    result = investigation("002")
    (block,) = result.blocks
    assert [line for line, message in complaints(result).items() if "ragged" in message] == [27, 28, 29]

    def throughputs(**options: Any) -> dict[tuple[Any, ...], float]:
        cells = cells_of(table_of(block), ["concurrency"], {"p50": "ms", "p99": "ms"}, {}, **options)
        assert {each.metric.key for cell in cells for each in cell.samples[0]} == {
            "table.throughput",
            "table.latency.p50",
            "table.latency.p99",
        }
        return {tuple(cell.params.values()): cell.samples[0][0].value for cell in cells}

    static = "static numChannels=32"
    assert throughputs() == {
        (400, static): 973,
        (400, "dynamic channel pool"): 5384,
        (400, "grpc-gcp OFF"): 5862,
    }
    placed = throughputs(missing=["dynamic channel pool"])
    assert [placed[clients, static] for clients in (50, 100, 200, 400)] == [723, 1198, 1491, 973]


def test_a_lab_note() -> None:
    result = investigation("003")
    fio = [values(block) for block in of_format(result, "fio-text")]
    assert [(each["iops{op=read}"], each["total_latency.mean{op=read}"]) for each in fio] == [
        (6276, 158.81e-6),
        (1894, 526.69e-6),
        (3171, 313.77e-6),
        (2426, 410.72e-6),
    ]
    # One has lost a carry in its MB/s, the other in its MiB/s.
    assert [round(each["bandwidth{op=read}"] / 1e5) for each in fio[2:]] == [260, 199]
    assert [values(block)["throughput"] for block in of_format(result, "pgbench")] == [0.062698, 0.044463]
    (plan,) = of_format(result, "explain")
    assert (values(plan)["plan_time"], values(plan)["shared_read_blocks"]) == (6.426156, 40984)
    assert "Execution Time" in complaints(result)[465]
    assert not of_format(result, "table")


def test_tables_become_sweeps_over_batch_size() -> None:
    blocks = investigation("004").blocks
    assert [block.format for block in blocks] == ["table"] * 6
    batch, time = "Batch size for copy tables", "Latency of create db"
    cells = cells_of(
        table_of(blocks[1]), [batch], {"Peak mem usage": "MiB", time: "s"}, {batch: "batch", time: "latency"}
    )
    assert [cell.params["batch"] for cell in cells] == [-1, 15000, 10000, 7000]
    assert [{each.metric.name: each.value for each in sample} for sample in cells[1].samples] == [
        {"peak_mem_usage": 276.53 * 2**20, "latency": 17.12, "number_of_batches": 3},
        {"latency": 17.2},
    ]
