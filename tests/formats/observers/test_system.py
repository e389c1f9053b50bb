"""strace, perf, iostat and iotop."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.formats.observers.iostat.devices import separate_devices
from tailbook.formats.reading import parse
from tailbook.measure.kinds import Scalar
from tailbook.spec.expectations import Expectation
from tests.formats.observers.samples import SAMPLES, read, rows
from tests.formats.outputs import text_input

BANNER = "Linux 6.1.0 (example) \t01/02/24 \t_x86_64_\t(2 CPU)\n\n"


def report(stamp: str = "", **devices: tuple[float, float]) -> str:
    lines = [
        f"{name.replace('_', '-')} {tps:.2f} {4 * tps:.2f} {wait:.2f}"
        for name, (tps, wait) in devices.items()
    ]
    return "\n".join([stamp, "Device   tps   kB/s   await", *lines, "\n"])


def test_strace_and_perf_count_the_same_calls() -> None:
    strace, perf = read(SAMPLES["strace-U.txt"]), read(SAMPLES["perf.txt"])
    assert strace.scalars["strace.calls{call=read}"] == perf.scalars["perf.calls{call=read}"] == 501
    assert strace.scalars["strace.errors"] == perf.scalars["perf.errors"] == 1
    assert strace.scalars["strace.call_time.max{call=read}"] == 0.003867
    assert perf.scalars["perf.wall_time{call=read}"] == 0.017848
    assert strace.tables["strace.syscalls"].columns == perf.tables["perf.syscalls"].columns


def test_a_summary_that_lacks_rows_says_so() -> None:
    lines = SAMPLES["strace-U.txt"].splitlines(keepends=True)
    assert "do not add up" in read("".join(lines[:3] + lines[4:])).warnings


def test_a_call_counts_in_the_second_in_which_it_returns() -> None:
    whole, warm = read(SAMPLES["strace-T.txt"]), read(SAMPLES["strace-T.txt"], warmup=1)
    assert whole.scalars["strace.calls{call=write}"] == 12
    assert warm.scalars["strace.calls{call=write}"] == 7
    assert warm.scalars["strace.latency.max{call=clock_nanosleep}"] == pytest.approx(1.1, abs=0.05)
    assert not whole.warnings


CALLS = st.tuples(st.sampled_from(["read", "futex"]), st.integers(0, 10**7), st.booleans(), st.integers(0, 2))


@given(
    st.lists(CALLS, min_size=1), st.sampled_from(["", "77 ", "[pid    77] ", "77  23:59:59.5 ", "0.000100 "])
)
def test_each_call_counts_once_however_it_is_split(
    calls: list[tuple[str, int, bool, int]], prefix: str
) -> None:
    text = f'{prefix}write(2, "hi\\n", 3hi\n) = 3 <0.000001>\n'  # the program shares the terminal
    for name, micros, failed, split in calls:
        middle = ["", f" <unfinished ...>\n{prefix}<... {name} resumed>", "strace: Process 9 attached\n"][
            split
        ]
        argument = "x" if split == 2 else "f(x) = 1 <9.0>"
        result = "-1 EIO (Input/output error)" if failed else "0"
        text += f'{prefix}{name}(3, "{argument}"{middle}, 1) = {result} <{micros / 1e6:.6f}>\n'
    reading = read(text)
    assert reading.scalars["strace.calls"] == len(calls) + 1
    assert reading.scalars["strace.errors"] == sum(call[2] for call in calls)
    assert reading.scalars["strace.wall_time"] == pytest.approx((sum(call[1] for call in calls) + 1) / 1e6)


def test_the_report_since_boot_is_kept_apart() -> None:
    text, document = read(SAMPLES["iostat.txt"]), read(SAMPLES["iostat.json"])
    reports = json.loads(SAMPLES["iostat.json"])["sysstat"]["hosts"][0]["statistics"]
    writes = [each["disk"][0]["w/s"] for each in reports]
    assert document.points("iostat.write_iops{device=vda}") == dict(enumerate(writes[1:], 1))
    assert document.scalars["iostat.write_iops"] == pytest.approx(sum(writes[1:]) / 3)
    assert text.scalars.keys() == document.scalars.keys()
    # Three ways to print the same counters, of which the last has iostat's own sum of the directions.
    for reading in (text, document, read(SAMPLES["iostat-h.txt"])):
        assert rows(reading, "iostat.since_boot")[1]["iops"] == pytest.approx(210.61)


@pytest.mark.parametrize(
    ("names", "counted"),
    [
        ("sda sda1 sda2 dm-0 md0 loop0 zram0 all sdb1", "sda sdb1"),
        ("nvme0n1 nvme0n1p1 nvme0n10 nvme1n1 nvme1c1n1 vg-root", "nvme0n1 nvme0n10 nvme1c1n1"),
        ("dm-0", "dm-0"),
        ("dm-0 dm-1", ""),
    ],
)
def test_a_total_counts_no_request_twice(names: str, counted: str) -> None:
    assert separate_devices(names.split()) == counted.split()


@pytest.mark.parametrize(("busy", "is_valid"), [(5000, True), (50, False)])
def test_an_expectation_on_iops_ignores_idle_devices(busy: float, is_valid: bool) -> None:
    reading = read(report(sda=(busy, 1), sda1=(busy, 1), dm_0=(busy, 1), sdb=(0, 0), sdc=(2, 1)))
    scalars = [(m.metric, m.value, m.unit) for m in reading.all if isinstance(m, Scalar)]
    assert reading.scalars["iostat.iops"] == busy + 2
    assert (Expectation.parse("iostat.iops > 100").violation(scalars) is None) == is_valid


def test_latency_is_weighted_by_requests_and_an_absent_device_is_idle() -> None:
    stamps = [f"01/02/24 {time}" for time in ("11:59:56 PM", "11:59:58 PM", "12:00:00 AM", "12:00:02 AM")]
    loads = [{"sda": (9, 9)}, {"sda": (100, 1)}, {}, {"sda": (300, 5)}]
    text = BANNER + "".join(report(stamp, **load) for stamp, load in zip(stamps, loads, strict=True))
    assert read(text).points("iostat.iops") == {2: 100, 4: 0, 6: 300}
    assert read(text).scalars["iostat.latency.mean"] == pytest.approx(0.004)
    assert read(text, warmup=2).scalars["iostat.iops"] == 150


def test_an_idle_interval_after_the_step_is_told_by_the_fraction_of_a_second() -> None:
    rates = (0, 100, 100, 100, 5)  # the step runs from 0.95 s to 3.95 s, and reports come at 0.9 s, 1.9 s, …
    reports = (report(f"2023-11-14T22:13:2{n}+0000", sda=(rate, 1)) for n, rate in enumerate(rates))
    reading = read(
        "1700000000.9\n" + BANNER + "".join(reports), collector="c", started=1700000000.95, seconds=3
    )
    assert reading.points("iostat.iops") == {0.95: 100, 1.95: 100, 2.95: 100}


def test_the_command_tells_the_interval_and_whether_the_first_report_is_since_boot() -> None:
    text = BANNER + report(sda=(10, 1)) + report(sda=(30, 1))
    assert read(text).scalars["iostat.iops"] == 30
    for reading in (read(text, command="iostat -sxy 5 2"), read(f"$ iostat -sx -y 5\n{text}")):
        assert reading.points("iostat.iops") == {5: 10, 10: 30}


@pytest.mark.parametrize("stamp", ["Heure: 19:13:{}", "2015年01月15日 19時13分{}秒", "22.03.2006 19:13:{}"])
def test_iostat_in_other_languages(stamp: str) -> None:
    text = "".join(report(stamp.format(second), sda=(second, 1)) for second in (10, 20, 30))
    assert read(BANNER + text.replace(".00", ",00")).points("iostat.iops") == {10: 20, 20: 30}


@pytest.mark.parametrize("indent", [None, 2])
def test_iostat_json_may_be_written_again_with_sorted_keys(indent: int | None) -> None:
    again = json.dumps(json.loads(SAMPLES["iostat.json"]), sort_keys=True, indent=indent)
    assert read(again).scalars == read(SAMPLES["iostat.json"]).scalars


def test_a_killed_iostat_keeps_its_whole_reports() -> None:
    text = SAMPLES["iostat.json"]
    reading = read(text[: text.rindex("\t\t\t]\n")])
    assert len(reading.points("iostat.iops")) == 3
    assert "breaks off" in reading.warnings


@pytest.mark.parametrize("line", ["22:13:2{n} {totals}", "{totals} | Tue Nov 14 22:13:2{n} 2023"])
def test_iotop_leaves_out_an_idle_interval_after_the_step_by_the_collectors_stamps(line: str) -> None:
    text = "".join(
        line.format(n=n, totals=f"Total DISK READ: {rate}.00 B/s | Total DISK WRITE: 0.00 B/s")
        + f" | 170000000{n}.9\n"
        for n, rate in enumerate((0, 100, 100, 100, 5))
    )
    reading = read(text, collector="c", started=1700000000.95, seconds=3)
    assert reading.points("iotop.bandwidth") == {0.95: 100, 1.95: 100, 2.95: 100}


def test_iotop_keeps_only_the_name_of_a_program() -> None:
    text = SAMPLES["iotop.txt"].replace("dd if=", "/bin/dd --password=hidden if=")
    assert read(text).points("iotop.write_bandwidth")[1] == 12687.94 * 1024
    assert {row["program"] for row in rows(read(text), "iotop.processes")} == {"dd"}
    assert read(SAMPLES["iotop-c.txt"]).points("iotop.disk_write_bandwidth")[2] == 15.89 * 2**20
    for variant in (text, text.replace("K/s ?", "?")):
        assert "hidden" not in json.dumps(parse(text_input(variant)).to_document())
