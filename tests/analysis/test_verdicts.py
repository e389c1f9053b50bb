from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from tailbook.analysis.samples import Reading, Sample
from tailbook.analysis.sentence import opening
from tailbook.analysis.settling import settling
from tailbook.analysis.verdicts import judge
from tailbook.analysis.wording import spoken_names
from tailbook.measure.metric import Metric

IOPS = Metric("fio", "iops")
BASE = [100, 101, 99, 100.5, 99.5, 100]
_ids = count(1)


def side(values, run=1, metric=IOPS, better="higher", **params):
    """A trial a round; None is one that failed."""
    return [
        Sample(
            next(_ids),
            run,
            round_,
            params,
            value is None,
            {} if value is None else {metric: Reading(value, "ops/s", better)},
        )
        for round_, value in enumerate(values, 1)
    ]


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        ([110, 110, 110, 111, 109, 111], "better"),
        ([90, 90, 90, 91, 89, 91], "worse"),
        ([100.5, 101.6, 99.4, 101, 100, 100.5], "same"),
        ([90, 110, 95, 105, 93, 108], "inconclusive"),
        ([100, 101, 99, 100.5, 99.5, 50], "inconclusive"),  # `same` may not rest on clipping
    ],
)
def test_verdicts_within_a_run(candidate, verdict):
    assert judge(side(BASE), side(candidate)).verdict == verdict


def test_the_trials_of_one_run_are_one_sample_across_runs():
    found = judge(side(BASE), side([2 * value for value in BASE], run=2))
    assert (found.verdict, found.rows[0].n, found.rows[0].change) == ("inconclusive", (1, 1), 1)
    assert "One run a side" in opening(found, "run 1", "run 2")


def test_failed_rounds_drop_out_in_pairs_and_show():
    found = judge(side([100, 500, 100, 100]), side([110, None, 110, 110]))
    assert (found.rows[0].n, found.rows[0].base) == ((3, 3), 100)
    assert found.notes[0].startswith("1 of the candidate's 4 trials failed")


def test_a_cell_that_always_failed_is_a_missing_primary_metric():
    found = judge(side(BASE, bs=4) + side(BASE, bs=8), side(BASE, bs=4) + side([None] * 6, bs=8))
    assert (found.verdict, found.missing_primary) == ("inconclusive", ["fio.iops at bs=8"])


def test_a_metric_that_every_cell_lacks_is_named_once_with_its_side():
    syncs = Metric("fio", "iops", labels={"op": "sync"})
    base, candidate = (side(BASE, bs=4) + side(BASE, bs=8) for _ in range(2))
    candidate = [replace(one, readings={**one.readings, syncs: one.readings[IOPS]}) for one in candidate]
    assert opening(judge(base, candidate), "a", "b").endswith(
        "There is nothing to compare for fio.iops{op=sync}, which the base lacks."
    )


def test_clipped_trials_are_named():
    candidate = side([110, 111, 60, 109, 112, 108])
    assert judge(side(BASE), candidate).rows[0].clipped == [candidate[2].trial_id]


def test_many_cells_need_stronger_evidence():
    barely = [104, 101.5, 104, 101.5, 104.5, 101]
    assert judge(side(BASE), side(barely)).verdict == "better"
    base, candidate = ([s for bs in range(10) for s in side(values, bs=bs)] for values in (BASE, barely))
    assert judge(base, candidate).verdict == "inconclusive"


def test_a_metric_without_a_direction_is_neither_better_nor_worse():
    found = judge(side(BASE, better=None), side([2 * value for value in BASE], better=None))
    assert found.verdict == "inconclusive"
    assert "which direction is better" in opening(found, "a", "b")


def test_trials_on_both_sides_are_not_tested():
    trials = side(BASE)
    assert judge(trials, trials).rows[0].p is None


def test_ignoring_lines_up_labels_and_parameters():
    def on(device, run):
        return side([100 + run], run, Metric("iostat", "iops", labels={"device": device}), host=f"h{run}")

    base, candidate = on("sda", 1) + on("sda", 2), on("vdb", 3) + on("vdb", 4)
    assert judge(base, candidate).rows == []
    assert "ignore device" in opening(judge(base, candidate, ignore=["host"]), "a", "b")
    (row,) = judge(base, candidate, ignore=["device", "host"]).rows
    assert (row.metric, row.n) == ("iostat.iops", (2, 2))


def test_the_sentence_of_a_wide_trade_off_shows_both_sides():
    factors = [2, 3, 4, 5, 6, 0.9]
    base = [s for bs in range(6) for s in side(BASE, bs=bs)]
    candidate = [s for bs in range(6) for s in side([value * factors[bs] for value in BASE], bs=bs)]
    sentence = opening(judge(base, candidate), "old", "new")
    assert sentence.startswith("New is a trade-off against old: IOPS +500% at bs=4, IOPS -10% at bs=5")


def test_one_failed_trial_of_one_reads_as_a_sentence():
    found = judge(side([100]), side([None], run=2))
    assert found.notes == ["The candidate's only trial failed or was invalid, and is left out."]
    assert (
        opening(found, "a", "b") == "B cannot be judged against a: the candidate gave no results that count."
    )


def test_an_excluded_trial_takes_its_partner_with_it_and_stays_in_sight():
    candidate = side([110, 10, 110, 110])
    candidate[1] = replace(candidate[1], excluded=True)
    (row,) = judge(side([100, 500, 100, 100]), candidate).rows
    assert (row.n, row.base, row.candidate) == ((3, 3), 100, 110)
    assert [(dot.value, dot.use) for dot in row.trials if dot.round == 2] == [
        (500, "unpaired"),
        (10, "excluded"),
    ]


def against_history(candidate, earlier, **params):
    history = [sample for run, value in enumerate(earlier, 10) for sample in side([value], run, **params)]
    return judge(side([100]), side([candidate], run=2), history=lambda: [history])


def test_history_judges_single_runs_despite_a_real_change_in_it():
    earlier = [2 * value for value in BASE] + BASE
    assert (against_history(90, earlier).verdict, against_history(90, earlier).method) == ("worse", "history")
    assert against_history(99, earlier).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("earlier", "params"), [(BASE[:4], {}), ([100] * 9, {}), (BASE, {"bs": 8}), ([*BASE, 80, *BASE], {})]
)
def test_too_little_history_copies_other_cells_and_slow_runs_decide_nothing(earlier, params):
    assert against_history(90, earlier, **params).verdict == "inconclusive"


def test_the_rounds_that_are_asked_for_settle_most_reruns():
    base, candidate = np.array([100.0] * 5), np.array([107, 96, 104, 99, 109.0])
    need = settling(judge(side(base), side(candidate)))
    steps, random = np.log(candidate / base), np.random.default_rng(1)

    def power(rounds):
        reruns = 100 * random.lognormal(steps.mean(), steps.std(ddof=1), (200, rounds))
        return np.mean(
            [judge(side([100] * rounds), side(one)).verdict == "better" for one in reruns.tolist()]
        )

    assert power(need.rounds // 2) < 0.6 < 0.7 < power(need.rounds) < 0.9


def test_the_luckiest_of_many_cells_does_not_promise_a_short_rerun():
    values = np.random.default_rng(1).normal(100, 2, (2, 100, 6)).tolist()
    base, candidate = ([s for bs, one in enumerate(cells) for s in side(one, bs=bs)] for cells in values)
    assert settling(judge(base, candidate)).rounds > 40


def test_names_say_only_what_tells_metrics_apart():
    metrics = [
        Metric("fio", "latency", "p99_9", {"op": "read"}),
        Metric("fio", "latency", "mean", {"op": "read"}),
        Metric("fio", "latency", "mean", {"op": "write"}),
        IOPS,
        Metric("iostat", "iops"),
        Metric("iostat", "iops", labels={"device": "sda"}),
    ]
    names = spoken_names(metrics)
    assert [names[metric.key] for metric in metrics] == [
        *("p99.9", "read mean latency", "write mean latency"),
        *("fio IOPS", "iostat IOPS", "iostat IOPS (device=sda)"),
    ]


def sweep(level, noise):
    """Ten cells of four rounds, each noisy in other rounds than the one before."""
    return [s for n in range(10) for s in side(level + noise * np.roll([-1, -0.3, 0.3, 1], n), n=n)]


def test_a_change_that_all_cells_share_is_found_though_no_cell_shows_it():
    found = judge(sweep(100, 0), sweep(97, 3))
    assert {row.verdict for row in found.rows} == {"inconclusive"}
    assert found.verdict == "worse"
    assert found.across_cells[0].change == pytest.approx(-0.03, abs=0.001)
    assert opening(found, "old", "new").endswith("over 10 cells together.")
    assert "the geometric mean of all 10 is" in found.notes[-1]
    assert judge(sweep(100, 0), sweep(100, 3)).verdict == "inconclusive"


def test_a_better_verdict_mentions_a_loss_that_is_not_settled():
    base = side(BASE, n=1) + side(BASE, n=2)
    candidate = side([110, 110, 110, 111, 109, 111], n=1) + side([50, 110, 60, 105, 70, 108], n=2)
    sentence = opening(judge(base, candidate), "old", "new")
    assert sentence.startswith("New is better than old: IOPS +10% at n=1.")
    assert sentence.endswith("It may have a cost that is not settled: IOPS -20% at n=2.")
