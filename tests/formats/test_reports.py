"""Reports from the real tools, and text in the layout of those that cannot be run here."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.formats.tools.go.repetitions import repetitions_of
from tests.formats.outputs import (
    Reading,
    complaints,
    fixture_inputs,
    fixture_text,
    parsed,
    table_of,
    text_input,
    values,
)


def test_a_block_is_named_after_the_text_above_it() -> None:
    line = "tailbook: x=1\n"
    note = f"{line}## Disk\n\n{'word ' * 40}\n```\n{line}```\n**After:**\n\n{line}\n{line}"
    document = parsed(note).to_document()
    assert [block["title"] for block in document["blocks"]] == [None, "Disk", "After", "After"]


def test_one_fio_run_in_three_formats_counts_once_and_they_agree() -> None:
    text = fixture_text("fio-3.33-three-formats/stdout")
    (exact,) = parsed(text).blocks
    terse = next(line for line in text.splitlines() if line.startswith("3;"))
    for part in (terse, text[text.index("r: (groupid") :]):
        (block,) = parsed(part).blocks
        for name in ("iops", "bandwidth", "bytes", "total_latency.mean", "latency.max"):
            assert values(block)[f"{name}{{op=read}}"] == pytest.approx(
                values(exact)[f"{name}{{op=read}}"], rel=0.002
            )


def test_the_last_status_report_is_read_and_clones_add_up() -> None:
    text = fixture_text("fio-3.33-text-status/stdout")
    (block,) = parsed(text).blocks
    assert values(block)["ios{op=read}"] == sum(map(int, re.findall(r"total=(\d+)", text)[-2:]))
    assert "latency.p99{clone=2,op=sync}" in values(block)
    assert "latency.p99{op=read}" not in values(block)
    (block,) = parsed(fixture_text("fio-3.33-terse-status/stdout")).blocks
    assert values(block)["runtime{op=read}"] == 2.502


def test_a_text_report_gives_its_logs_their_unit() -> None:
    reading = Reading(fixture_inputs("fio-3.33-text-logs"))
    assert reading.scalars["fio.iops{op=read}"] == 500
    assert reading.series["fio.latency.mean{op=read}"].unit == "s"


def test_a_lost_carry_is_restored() -> None:
    text = "read: IOPS=11.0k, BW=46.8MiB/s (49.1MB/s)(468MiB/10000msec)\nissued rwt: total=119900,0,0\n"
    assert values(parsed(text).blocks[0])["iops{op=read}"] == 12000


@pytest.mark.parametrize(
    ("folder", "cut_at", "cause"),
    [
        ("fio-3.33-text-failed", None, "failed with error 28"),
        ("fio-3.33-text-logs", "clat percentiles", "breaks off"),
        ("fio-3.33-text-logs", "r: (groupid", "results are missing"),
        ("fio-3.33-terse-status", "99.0", "cut short"),
        ("psql-15-explain", "Planning Time", "Execution Time"),
        ("psql-15-explain-json", '"Planning Time', "breaks off"),
        ("psql-15-timing", None, "statement failed"),
        ("sysbench-1.0.20-oltp", "SQL statistics", "breaks off"),
        ("go-1.26-noisy", None, "BenchmarkBroken"),
        ("go-1.26-samples", " ns/op", "no numbers"),
        ("benchstat-old", "Hash", "no rows"),
    ],
)
def test_a_failed_or_truncated_run_is_warned_of(folder: str, cut_at: str | None, cause: str) -> None:
    text = fixture_text(f"{folder}/stdout")
    assert cause in " ".join(complaints(parsed(text[: text.index(cut_at)] if cut_at else text)).values())


def test_a_plan_is_the_same_as_text_and_as_json() -> None:
    text, document = (parsed(fixture_text(f"psql-15-explain{end}/stdout")).blocks[0] for end in ("", "-json"))
    outlines = [[(row[1], *row[4:]) for row in table_of(block).rows] for block in (text, document)]
    assert outlines[0] == outlines[1]
    assert [row[0] for row in outlines[0]] == [0, 1, 2, 2, 3, 4][: len(outlines[0])]
    assert values(text)["shared_hit_blocks"] == values(document)["shared_hit_blocks"] == 178


def test_each_statement_of_a_step_is_timed_apart() -> None:
    assert Reading(fixture_inputs("psql-15-timing")).scalars == {
        "psql.latency{block=1}": 1.102321,
        "psql.latency{block=2}": 0.00921,
    }


def test_sysbench() -> None:
    cpu, files = (Reading(fixture_inputs(f"sysbench-1.0.20-{test}")) for test in ("cpu", "fileio"))
    histogram = cpu.histograms["sysbench.latency"]
    assert histogram.counts.sum() == cpu.scalars["sysbench.events"] == 599
    assert histogram.lows[-1] <= cpu.scalars["sysbench.latency.max"] < histogram.highs[-1]
    assert (histogram.lows[1:] >= histogram.highs[:-1]).all()
    assert files.scalars["sysbench.iops{op=read}"] == 16114.06
    assert "sysbench.throughput" not in files.scalars


def test_go_samples_have_benchstats_medians_and_become_trials() -> None:
    (block,) = parsed(fixture_text("go-1.26-samples/stdout")).blocks
    summaries = {
        key: value
        for each in parsed(fixture_text("benchstat-new-csv/stdout")).blocks
        for key, value in values(each).items()
    }
    assert values(block) == pytest.approx(
        {key: summaries[key.replace("}", ",input=old.txt}")] for key in values(block)}
    )
    assert [len(trial) for trial in repetitions_of(table_of(block))] == [10] * 6


@pytest.mark.parametrize("style", ["new", "new-csv", "old", "old-csv"])
def test_benchstat_keeps_its_own_n_and_p(style: str) -> None:
    result = parsed(fixture_text(f"benchstat-{style}/stdout"))
    base, new = table_of(result.blocks[0]).rows[:2]
    assert (base[4:], new[4:]) == ((6, None, None), (6, 1.2971 if "new" in style else 1.3659, 0.002))
    assert (len(result.blocks), result.warnings) == (5, [])


@given(
    st.lists(
        st.tuples(st.sampled_from(["A-8", "B/x=1,y={2}"]), st.integers(1, 10**12), st.booleans()), min_size=1
    )
)
def test_every_go_sample_is_kept_whatever_the_benchmark_prints(results: list[tuple[str, int, bool]]) -> None:
    lines = [
        f"Benchmark{name}\t" + "log line\nanother\n" * is_noisy + f"  9\t{time} ns/op\n"
        for name, time, is_noisy in results
    ]
    run = "goos: linux\npkg: x\n" + "".join(lines) + "PASS\n"
    before, _ = parsed(f"Before:\n{run}After:\n{run}").blocks
    kept = sorted(
        (each for trial in repetitions_of(table_of(before)) for each in trial), key=lambda each: each.line
    )
    assert [(each.metric.labels["benchmark"], round(each.value * 1e9)) for each in kept] == [
        each[:2] for each in results
    ]


TICKS = "_elapsed___errors__ops/sec(inst)___ops/sec(cum)__p50(ms)__p95(ms)__p99(ms)_pMax(ms)\n"
TOTALS = (
    "\n_elapsed___errors_____ops(total)___ops/sec(cum)__avg(ms)__p50(ms)__p95(ms)__p99(ms)_pMax(ms)__result\n"
)


def test_a_workload_with_a_ramp_errors_and_histograms() -> None:
    def ticks(errors: list[int]) -> str:
        rows = (
            f"{second}.0s {count} 10.0 10.0 1.0 2.0 3.0 4.0 {op}\n"
            for second, count in enumerate(errors, 1)
            for op in ("read", "write")
        )
        return TICKS + "".join(rows)

    text = ticks([0, 0]) + ticks([1, 1, 4]) + TOTALS + "3.0s 4 60 20.0 1.5 1.0 2.0 3.0 4.0\n"
    reading = Reading([text_input(text, command="cockroach workload run kv --ramp=2s")])
    assert reading.points("workload.errors") == {1: 0, 2: 0, 3: 1, 4: 0, 5: 3}
    assert set(reading.points("workload.throughput").values()) == {20}
    assert (reading.scalars["workload.latency.p99"], reading.warnings) == (0.003, "")
    assert "without totals" in complaints(parsed(text))[5]


JSON_STYLES = [{"separators": (",", ":")}, {"sort_keys": True}, {"sort_keys": True, "indent": 2}]


@pytest.mark.parametrize("style", JSON_STYLES)
def test_workload_ticks_may_be_written_again_with_sorted_keys(style: dict) -> None:
    rest = {"avgl": 8.5, "p50l": 1, "p95l": 2, "p99l": 3, "maxl": 4, "type": "read"}
    ticks = ({"time": f"2024-01-01T00:00:0{n}Z", "errs": 0, "avgt": 10 * n, **rest} for n in (1, 2, 3))
    reading = Reading([text_input("\n".join(json.dumps(tick, **style) for tick in ticks))])
    assert reading.points("workload.throughput") == {1: 10, 2: 20, 3: 30}


@pytest.mark.parametrize("style", JSON_STYLES)
def test_workload_histograms_leave_a_warm_up_out(style: dict) -> None:
    def line(second: int, op: str, bucket: int) -> str:
        counts = [10 * (index == bucket) for index in range(288)]
        histogram = {
            "LowestTrackableValue": 10**5,
            "HighestTrackableValue": 10**11,
            "SignificantFigures": 1,
            "Counts": counts,
        }
        tick = {
            "Name": op,
            "Hist": histogram,
            "Elapsed": 10**9,
            "Now": f"2024-01-01T00:00:0{second}.123456789Z",
        }
        return json.dumps(tick, **style) + "\n"

    text = "".join(
        line(second, op, bucket + 100 * (second == 1))
        for second in (1, 2, 3)
        for op, bucket in (("read", 15), ("write", 40))
    )
    reading = Reading([text_input(text, warmup=1)])
    assert reading.points("workload.throughput") == {1: 20, 2: 20, 3: 20}
    assert reading.scalars["workload.latency.p99{op=read}"] == ((16 << 16) - 1) / 1e9
    assert reading.scalars["workload.latency.p99"] == ((25 << 17) - 1) / 1e9


def test_ycsb_status_and_report_are_one_run() -> None:
    status = "".join(
        f"2024-01-01 10:00:{second}:062 {second} sec: {second * 5} operations; 5,5 current ops/sec; "
        "[READ: Count=50, Max=900, Min=1, Avg=19,5, 90=45, 99=69, 99.9=108, 99.99=602]\nA driver's line\n"
        for second in (10, 20)
    )
    report = "[OVERALL], Throughput(ops/sec), 5.0135039E7\n[SCAN], Operations, 0\n[SCAN], MinLatency(us), 9223372036854775807\n"
    reading = Reading([text_input(report), text_input(status, "stderr")])
    assert reading.scalars == {"ycsb.throughput": 50135039, "ycsb.operations{op=scan}": 0}
    assert reading.points("ycsb.latency.mean{op=read}") == {10: 19.5e-6, 20: 19.5e-6}


@pytest.mark.parametrize("separator", [";", "\t", ", "])
def test_benchstats_csv_may_have_been_through_a_spreadsheet(separator: str) -> None:
    text = fixture_text("benchstat-new-csv/stdout")
    resaved, original = parsed(text.replace(",", separator)), parsed(text)
    assert [table_of(block).rows for block in resaved.blocks] == [
        table_of(block).rows for block in original.blocks
    ]


def test_a_tick_from_before_1970_ends() -> None:
    tick = '{"time":"0019-09-13T03:25:03Z","errs":0,"avgt":8,"avgl":8,"p50l":1,"p95l":2,"p99l":3,"maxl":4,"type":"read"}'
    assert values(parsed(tick).blocks[0])["throughput"] == 8
