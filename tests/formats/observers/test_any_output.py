"""What holds for every observer: the same values however it was passed on, and no silent damage."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailbook.formats.reading import parse
from tailbook.formats.registry import FORMATS
from tailbook.measure.document import to_document
from tests.formats.observers.samples import SAMPLES, read
from tests.formats.outputs import FIXTURES, text_input
from tests.formats.test_any_text import DISGUISES, SCRAPS, values_of


def test_every_format_has_a_sample() -> None:
    texts = [*SAMPLES.values(), *(path.read_text() for path in FIXTURES.glob("*/stdout"))]
    found = {block.format for text in texts for block in parse(text_input(text)).blocks}
    # schedstat is in the tests of the investigations.
    assert {kind.format for kind in FORMATS if ".observers." in kind.__module__} - found == {"schedstat"}


@pytest.mark.parametrize("name", SAMPLES)
def test_passing_output_on_changes_no_value(name: str) -> None:
    data = SAMPLES[name].encode()
    clean = values_of([text_input(data)])
    assert [
        kind for kind, change in DISGUISES.items() if values_of([text_input(change(data))]) != clean
    ] == []


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("bpftrace-0.17.txt", "[4K, 8K)              6"),
        ("bpftrace-0.17.txt", "count 98, aver"),
        ("bpftrace-0.17.json", '"max": 8191'),
        ("bpftrace-0.17-shapes.txt", "syscall+25"),
        ("bcc", "4 -> 7     "),
        ("queries", "[12]Query done : (   "),
        ("strace-U.txt", "write                  50"),
        ("strace-T.txt", "write(1, "),
        ("perf.txt", "write                503      0     6.6"),
        ("iostat.txt", "vda              0.00   "),
        ("iostat.json", '"w/s": 43'),
        ("iotop.txt", "17:12:01 Total DISK READ:  "),
        ("hdr.hlog", "1.000,1.000,0.200,HISTFAAA"),
        ("hdr.hgrm", "0.100000"),
        ("wrk", "99.900%    2.00s"),
        ("scrapes", 'le="0.1"} 100'),
        ("datadog", "1700000060000"),
    ],
)
def test_output_that_is_cut_short_gives_a_warning_at_its_end(name: str, ending: str) -> None:
    text = "".join(SAMPLES[name].partition(ending)[:2])
    assert text != SAMPLES[name]
    last_line = text.count("\n") + 1
    assert [problem for problem in read(text).problems if last_line - 1 <= problem.line <= last_line]


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(sorted(SAMPLES)), st.sampled_from([0, 1, 60]), st.data())
def test_damaged_output_gives_sound_measurements_or_none(name: str, warmup: int, data: st.DataObject) -> None:
    damaged = bytearray(SAMPLES[name].encode())
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(damaged)))
        damaged[start : start + data.draw(st.sampled_from([0, 1, 3, 30, 10**6]))] = data.draw(
            st.sampled_from(SCRAPS)
        )
    reading = read(damaged.decode(errors="replace"), warmup=warmup)
    assert json.dumps([to_document(m) for m in reading.all], allow_nan=False)
    assert all((series.times[1:] >= series.times[:-1]).all() for series in reading.series.values())


@pytest.mark.parametrize(
    "text",
    [
        "@alice: thanks, that helps\n@bob:\n[1] see the paper\n",
        "@Override\n@media screen {\n",
        "f(1) = 2\ng(2) = 3\n",
        '{"type": "map", "data": {"zoom": 3}}\n{"status": "ok", "series": [1, 2]}\n',
        "12:00:01\nLinux 6.1 (the old one) was slower.\n",
    ],
)
def test_text_that_only_resembles_output_gives_nothing(text: str) -> None:
    assert parse(text_input(text)).to_document() == {"blocks": [], "warnings": []}
