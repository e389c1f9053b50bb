"""Every repetition of the Go benchmarks in a comparison."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median

from sqlalchemy.orm import Session

from tailbook.analysis import benchstat
from tailbook.analysis.samples import Reading, Sample, cell_key, line_up
from tailbook.formats.tools.go.repetitions import repetitions_of
from tailbook.measure.kinds import Scalar, Table
from tailbook.measure.metric import Metric
from tailbook.measure.units import Unit
from tailbook.results import readings


def tables(
    db: Session, base: Sequence[Sample], candidate: Sequence[Sample], ignore: Collection[str]
) -> list[benchstat.Table]:
    sides = _repetitions(db, base), _repetitions(db, candidate)
    benchmarks = []
    for cell in line_up(*sides, ignore):
        before, after = _values(cell.base), _values(cell.candidate)
        benchmarks += [
            benchstat.Benchmark(*key, cell.params, values, after[key])
            for key, values in before.items()
            if key in after
        ]
    return benchstat.tables(benchmarks)


def _is_benchmark(metric: Metric) -> bool:
    return metric.source == "go" and "benchmark" in metric.labels


def _repetitions(db: Session, samples: Sequence[Sample]) -> list[Sample]:
    """A trial whose scalars are the medians of its table of samples stands for all that are in the table.

    An import may instead have made each repetition a trial, and have left the table with the first.
    """
    benchmarks = [sample for sample in samples if any(map(_is_benchmark, sample.readings))]
    stored = readings.tables(db, [s.trial_id for s in benchmarks], "go.samples") if benchmarks else {}
    split = {(s.run_id, cell_key(s.params)) for s in benchmarks if s.trial_id not in stored}
    repetitions = []
    for sample in (sample for sample in benchmarks if not sample.excluded):
        is_split = (sample.run_id, cell_key(sample.params)) in split
        each = [
            replace(sample, readings=_readings(table, scalars))
            for table in ([] if is_split else stored[sample.trial_id])
            for scalars in repetitions_of(table)
        ]
        medians = {key: [median(values)] for key, values in _values(each).items()}
        repetitions += each if medians == _values([sample]) else [sample]
    return repetitions


def _readings(table: Table, scalars: Sequence[Scalar]) -> dict[Metric, Reading]:
    """The table's own labels, such as its step, were added after its rows were written."""
    found = {}
    for one in scalars:
        labels = {**table.metric.labels, **one.metric.labels}
        found[replace(one.metric, labels=labels)] = Reading(one.value, one.unit, one.better)
    return found


def _values(samples: Sequence[Sample]) -> dict[tuple[Metric, Unit | None], list[float]]:
    values: dict[tuple[Metric, Unit | None], list[float]] = defaultdict(list)
    for sample in samples:
        for metric, reading in sample.readings.items():
            if _is_benchmark(metric):
                values[metric, reading.unit].append(reading.value)
    return values
