from pathlib import Path

import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from tailbook.analysis.layers import breakdown, explanation, flame, syscalls
from tailbook.analysis.layers.breakdown import of_step
from tailbook.analysis.layers.explanation import Side
from tailbook.formats.collected.syscall_names import FILE_IO
from tests.analysis.readings import given, parsed, traced
from tests.formats.observers import samples
from tests.formats.outputs import text_input

FIXTURES = Path(samples.__file__).parent / "fixtures"


def side(label, *trials):
    return Side(label, [of_step(given(values)) for values in trials])


def test_each_layer_is_divided_by_transactions_and_a_wait_for_the_client_is_not_io():
    found = of_step(given(traced()))
    assert found.times == pytest.approx({"client": 10e-3, "query": 8e-3, "syscall": 5e-3, "block": 4e-3})
    assert [layer.events for layer in found.layers] == [None, 7, 2, 1]
    assert [part.time for part in breakdown.parts(found.times)] == pytest.approx([2e-3, 3e-3, 1e-3, 4e-3])
    assert breakdown.caveats(found) == []


def test_a_layer_that_was_not_traced_is_absent_and_an_idle_one_is_zero():
    assert of_step(given(traced(io=None, block=0))).times == {"client": 10e-3, "query": 8e-3, "block": 0}


def test_a_tracer_that_ran_for_a_part_of_the_step_is_divided_by_that_part():
    assert of_step(given(traced() | {"block.duration": 5})).times["block"] == pytest.approx(8e-3)


def test_missed_events_are_told():
    (note,) = breakdown.caveats(of_step(given(traced() | {"block.lost_events": 250})))
    assert "missed 20% of the block I/O" in note


def test_layers_are_those_of_the_role_that_runs_the_queries():
    values = traced(query=None, io=None, block=None)
    values |= {"query.time{role=db}": 8, "block.time{role=db}": 4, "block.time{role=load}": 90}
    assert of_step(given(values | {"block.time{node=1,role=db}": 1})).times["block"] == 4e-3


def test_an_inner_layer_that_exceeds_the_outer_is_not_stacked():
    found = of_step(given(traced(block=30e-3)))
    assert [part.layer for part in breakdown.parts(found.times)] == ["client", "query", "syscall"]
    assert "I/O is asynchronous" in breakdown.caveats(found)[0]


@for_any(st.lists(st.floats(0, 100), min_size=4, max_size=4))
def test_parts_are_never_negative_and_add_up(times):
    parts = breakdown.parts(dict(zip(breakdown.TITLES, times, strict=True)))
    assert min(part.time for part in parts) >= 0
    assert sum(part.time for part in parts) == pytest.approx(times[0])


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (traced(20e-3, 18e-3, 15e-3, 13e-3), "9.00 ms (90%) of the 10.0 ms difference is spent in block I/O"),
        (
            traced(20e-3, 17e-3),
            "(90%) of the 10.0 ms difference is spent in the server, outside its I/O calls",
        ),
        (traced(8.4e-3, 7.9e-3), "is spent in the client and the network"),
        (traced(20e-3, 18e-3, 14e-3, None), "(90%) of the 10.0 ms difference is spent in I/O system calls"),
        (traced(20e-3, 18e-3, 14e-3, 0.1), "in I/O system calls; time in block I/O, which overlaps"),
        (
            traced(20e-3, 17e-3, 10e-3, 9e-3),
            "50% of the 10.0 ms difference is spent in block I/O, and 40% in",
        ),
        (traced(10.1e-3), "no difference to explain"),
    ],
)
def test_the_sentence_names_the_layer_that_explains_the_difference(other, words):
    assert words in explanation.explain(side("run 1", traced()), side("run 2", other))


def test_an_overlap_that_is_small_beside_the_difference_keeps_its_layer():
    fast, slow = side("fast", traced(21e-3, 19e-3, 21e-3, 4e-3)), side("slow", traced(1.34, 1.335, 1.33, 3))
    for sides in ((fast, slow), (slow, fast)):
        assert "difference is spent in I/O system calls; time in block I/O" in explanation.explain(*sides)


@for_any(st.lists(st.sampled_from([1, 1.025, 1.05, 1.5, 30]), min_size=8, max_size=8))
def test_any_two_sides_get_a_sentence(times):
    sides = side("one", traced(*times[:4])), side("two", traced(*times[4:]))
    assert explanation.explain(*sides).startswith("Each transaction takes")


def test_trials_that_overlap_explain_nothing():
    noisy = side("run 2", traced(9e-3), traced(15e-3))
    assert "may be noise" in explanation.explain(side("run 1", traced()), noisy)


def test_system_calls_line_up_across_tracers():
    steps = [parsed([text_input((FIXTURES / name).read_text())]) for name in ("strace-T.txt", "perf.txt")]
    table = syscalls.line_up([[syscalls.counted(steps[0])], [], [syscalls.counted(steps[1])]], FILE_IO)
    assert [(column.group, column.tracer) for column in table.columns] == [(0, "strace"), (2, "perf")]
    for column, (step, path) in enumerate(zip(steps, ("strace.calls", "perf.calls"), strict=True)):
        calls = {row.call: row.usages[column].calls for row in table.rows if row.usages[column]}
        assert calls == {call: reading.value for call, reading in step.by("call", path).items()}
    assert table.per is None
    assert "Different tracers" in table.notes[0]


def test_a_flame_graph_zooms_by_whole_frames_and_counts_a_match_once():
    stacks = [("a;b;find", 3), ("a;b", 1), ("a;bc;Find;find", 4), ("z", 2)]
    whole = flame.build(stacks, search="FIND")
    assert (whole.shown, whole.matched) == (10, 7)
    assert [(f.name, f.start, f.samples, f.own) for f in whole.frames if f.depth == 1] == [
        ("b", 0, 4, 1),
        ("bc", 4, 4, 0),
    ]
    zoomed = flame.build(stacks, "a;b")
    assert (zoomed.samples, zoomed.shown, [frame.name for frame in zoomed.frames]) == (10, 4, ["find"])


@for_any(st.lists(st.tuples(st.lists(st.sampled_from("abc"), min_size=1).map(";".join), st.integers(1, 9))))
def test_every_sample_is_in_one_frame_and_frames_lie_within_their_callers(stacks):
    graph = flame.build(stacks)
    assert sum(frame.own for frame in graph.frames) == sum(samples for _, samples in stacks)
    for frame in graph.frames:
        caller = frame if frame.parent is None else graph.frames[frame.parent]
        assert caller.start <= frame.start <= caller.start + caller.samples - frame.samples


def test_a_huge_profile_is_cut_and_a_zoom_shows_what_was_left_out():
    stacks = [(f"main;f{n % 500};a;b;c;d;leaf{n}", 1) for n in range(20_000)]
    whole = flame.build(stacks)
    assert (len(whole.frames), whole.is_cut) == (flame.MOST_FRAMES, True)
    assert "leaf507" in [frame.name for frame in flame.build(stacks, "main;f7").frames]


def test_the_time_that_fio_sees_includes_its_syncs():
    writes = {"fio.iops{op=write}": 100, "fio.ios{op=write}": 1000, "fio.total_latency.mean{op=write}": 1e-5}
    syncs = {"fio.latency.mean{op=sync}": 2e-3}
    assert given(writes | syncs | {"fio.syncs": 500}).workload.latency == pytest.approx(1.01e-3)
    assert given(writes | syncs).workload.latency is None
