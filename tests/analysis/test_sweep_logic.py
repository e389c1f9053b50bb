import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tailbook.analysis.sweeps import collapse, knee, least_within, pareto_front, summarise
from tailbook.analysis.value_order import ordered

costs = st.lists(st.tuples(st.integers(-5, 20), st.integers(-5, 20)), min_size=1, max_size=25)


def steps(*cells):
    return [summarise(np.atleast_1d(samples).tolist()) for samples in cells]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8), st.booleans())
def test_a_summary_is_finite_and_lies_within_its_samples_and_its_interval(samples, counts):
    found = summarise(samples, counts=counts)
    assert min(samples) <= found.value <= max(samples)
    if found.low is not None:
        assert -np.inf < found.low <= found.value <= found.high < np.inf


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=12, unique=True))
def test_the_interval_is_scipys_on_logarithms(samples):
    found = summarise(samples)
    expected = np.exp(stats.ttest_1samp(np.log(samples), 0).confidence_interval())
    assert (found.value, found.low, found.high) == pytest.approx((stats.gmean(samples), *expected))


def test_one_sample_or_two_equal_ones_give_no_interval():
    assert [summarise([5.0] * n).low for n in (1, 2, 3)] == [None, None, 5]


@given(st.integers(2, 200))
def test_a_closed_system_has_its_knee_where_it_saturates(servers):
    clients = np.arange(1, 2 * servers)
    throughputs = np.minimum(clients, servers) * 100.0
    assert clients[knee(throughputs, clients / throughputs)] == servers


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=10))
def test_throughput_that_never_falls_never_collapses(values):
    assert collapse(steps(*sorted(values))) is None


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((723, 1198, 1491, 973), (2, 3)),
        ((100, 200, 195, 150, 90), (1, 3)),
        ((200, 170), None),  # too little for single samples
        (([199, 201], [169, 171]), (0, 1)),
        ((100, 200, 190), None),
        ((200, 120, 199), None),  # a dip that recovers
        (([100, 300], [90, 150]), None),  # within the noise
        (([190, 210], [90, 150]), (0, 1)),
    ],
)
def test_a_collapse_is_a_lasting_fall_beyond_the_noise(cells, expected):
    assert collapse(steps(*cells)) == expected


@given(costs)
def test_the_front_is_exactly_the_points_that_nothing_beats(points):
    unbeaten = [
        index
        for index, point in enumerate(points)
        if not any(other != point and other[0] <= point[0] and other[1] <= point[1] for other in points)
    ]
    assert sorted(pareto_front(points)) == unbeaten


@given(costs, st.sampled_from([0, 0.25, 0.5, 2]))
def test_the_choice_is_the_least_within_the_limit_and_on_the_front(points, share):
    choice, limit = least_within(points, share)
    best = min(second for _, second in points)
    assert limit == best + abs(best) * share
    assert points[choice] == min(point for point in points if point[1] <= limit)
    assert choice in pareto_front(points)


@pytest.mark.parametrize(
    "values",
    [
        ["512", "4k", "64k", "1m"],
        ["64kB", "128MB", "1GB", "1.5 GiB"],
        ["-1 (unlimited)", "7K", "7.5K", "10K", "15K"],
        ["0", "500us", "20ms", "2s", "5m", "1h"],
        ["-3", "0.5", "2", "10", "1e3"],
    ],
)
@given(data=st.data())
def test_amounts_order_by_size(values, data):
    assert ordered(data.draw(st.permutations(values))) == (values, True)


def test_names_keep_their_order_and_follow_amounts():
    assert ordered(["old", "new"]) == (["old", "new"], False)
    assert ordered(["1.1", "1.9", "1.10"]) == (["1.1", "1.9", "1.10"], False)
    assert ordered(["auto", "1GB", "128MB"]) == (["128MB", "1GB", "auto"], False)


@given(st.lists(st.text("0123456789.-ekmsGB% (x)", max_size=8), min_size=1, max_size=6, unique=True))
def test_ordering_loses_no_value(values):
    assert sorted(ordered(values)[0]) == sorted(values)
