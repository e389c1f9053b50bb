"""From an import's blocks and its mapping to runs, cells and trials. Knows no database."""

import posixpath
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from tailbook.analysis.samples import cell_key
from tailbook.core.database import Json
from tailbook.core.errors import Refusal, TooLarge
from tailbook.formats.grouping import group_by
from tailbook.formats.tables import sweeps
from tailbook.formats.tools.go.repetitions import repetitions_of
from tailbook.ingest.blocks import Block
from tailbook.ingest.corrections import Corrector
from tailbook.ingest.inputs import warning
from tailbook.ingest.mapping import BlockChoices, ImportMapping
from tailbook.measure.kinds import Measurement, Table
from tailbook.spec import limits

MAX_RUNS = 100

_Sample = tuple[Json, int, list[Measurement]]  # parameters, and a number within their cell


@dataclass(frozen=True)
class Share:
    """What one block gives to one trial."""

    block: int
    run: str
    params: Json
    trial: Hashable
    origin: str
    measurements: list[Measurement]


@dataclass(frozen=True)
class PlannedTrial:
    cell: int
    round: int
    params: Json
    origin: str
    blocks: list[int]
    measurements: list[Measurement]


@dataclass
class Plan:
    runs: dict[str, list[PlannedTrial]] = field(default_factory=dict)  # by name; "" where none is given
    choices: list[BlockChoices] = field(default_factory=list)  # for each block
    shares: list[list[Share]] = field(default_factory=list)  # for each block; none for one that is dropped
    warnings: list[Json] = field(default_factory=list)


def make_plan(blocks: Sequence[Block], mapping: ImportMapping) -> Plan:
    plan, used = Plan(), set[str]()
    for index, block in enumerate(blocks):
        choices = mapping.choices_for(block.places)
        first = block.parts[0]
        complaints: dict[str, None] = {}
        corrector = Corrector(choices, used, complaints.setdefault)
        samples = _samples(block, corrector)
        is_dropped = block.duplicate_of is not None if choices.drop is None else choices.drop
        trial: Hashable = choices.trial or {
            "import": 1,
            "folder": posixpath.dirname(first.file),
            "file": ("file", first.artifact_id),
            "block": ("block", index),
        }.get(mapping.trial_per)
        plan.choices.append(choices)
        plan.shares.append(
            [
                Share(
                    index, choices.run or "", choices.params | params, (trial, number), origin, measurements
                )
                for (params, number, measurements), origin in zip(
                    samples, _origins(block, samples), strict=True
                )
                if not is_dropped
            ]
        )
        plan.warnings += [warning(first.artifact_id, first.lines[0], text) for text in complaints]
    plan.warnings += [warning(None, None, text) for text in _unused(mapping, blocks, used)]
    by_run = group_by((share for shares in plan.shares for share in shares), lambda share: share.run)
    if len(by_run) > MAX_RUNS:
        raise TooLarge(f"An import may make {MAX_RUNS} runs, and this would make {len(by_run)}.")
    plan.runs = {name: _trials(shares) for name, shares in by_run.items()}
    return plan


def _samples(block: Block, corrector: Corrector) -> list[_Sample]:
    """Most blocks are a single one."""
    choices, format = corrector.choices, block.parts[0].format
    table = next((m for m in block.measurements if isinstance(m, Table)), None)
    found: list[_Sample] = []
    if table and format == "table" and choices.columns is not None:
        try:
            found = _sweep(table, corrector)
        except ValueError as error:
            corrector.warn(f"this table is not made a sweep: {error}")
    elif table and format == "go-bench" and choices.repetitions is not False:
        repetitions = enumerate(repetitions_of(table))
        found = [({}, number, list(map(corrector.corrected, sample))) for number, sample in repetitions]
    if table and found:
        found[0][2].append(table)
        return found
    return [({}, 0, list(map(corrector.corrected, block.measurements)))]


def _origins(block: Block, samples: Sequence[_Sample]) -> Iterator[str]:
    """Each sample's artifact and line, and its place among those of that line."""
    first, seen = block.parts[0], Counter[int]()
    for _, _, measurements in samples:
        line = measurements[0].line if len(samples) > 1 else first.lines[0]
        seen[line] += 1
        yield f"{first.artifact_id}:{first.format}:{line}:{seen[line]}"


def _sweep(table: Table, corrector: Corrector) -> list[_Sample]:
    choices, columns = corrector.choices, sweeps.columns_of(table)
    units, names = (corrector.by_column(chosen, columns) for chosen in (choices.units, choices.names))
    if sweeps.VARIANT in choices.names:
        corrector.used.add(sweeps.VARIANT)
        names[sweeps.VARIANT] = choices.names[sweeps.VARIANT]
    cells = sweeps.cells_of(table, choices.columns or [], units, names, choices.missing or [])
    return [
        (dict(cell.params), number, list(sample))
        for cell in cells
        for number, sample in enumerate(cell.samples)
    ]


def _unused(mapping: ImportMapping, blocks: Sequence[Block], used: set[str]) -> list[str]:
    texts = [
        f"the mapping's rule {number} touches no block"
        for number, rule in enumerate(mapping.blocks, 1)
        if not any(rule.covers(block.places) for block in blocks)
    ]
    given = [key for rule in (mapping, *mapping.blocks) for key in (*rule.units, *rule.names)]
    texts += [
        f"a unit or name is given for {key!r}, which is no metric here, nor a column of a sweep"
        for key in dict.fromkeys(given)
        if key not in used
    ]
    if mapping.columns and not any(block.parts[0].format == "table" for block in blocks):
        texts.append("columns are marked as parameters, but there is no table")
    return texts


def _trials(shares: Sequence[Share]) -> list[PlannedTrial]:
    cells = group_by(_without_empty_cells(shares), lambda share: cell_key(share.params))
    trials = []
    for cell, of_cell in enumerate(cells.values(), 1):
        in_order = sorted(group_by(of_cell, lambda share: share.trial).items(), key=_given_number)
        trials += [
            PlannedTrial(
                cell, number, own[0].params, own[0].origin, [share.block for share in own], _kept_apart(own)
            )
            for number, (_, own) in enumerate(in_order, 1)
        ]
    if len(cells) > limits.CELLS or len(trials) > limits.TRIALS:
        raise TooLarge(
            f"A run may have {limits.CELLS:,} cells and {limits.TRIALS:,} trials, "
            f"and this would have {len(cells):,} and {len(trials):,}."
        )
    return trials


def _without_empty_cells(shares: Sequence[Share]) -> list[Share]:
    """A table that is no sweep has no numbers for a cell of its own, so it joins one that it fits."""
    measured = [share for share in shares if not all(isinstance(m, Table) for m in share.measurements)]
    cells = {cell_key(share.params): share for share in reversed(measured)}
    with_numbers, joining = set(map(id, measured)), []
    for share in shares:
        if id(share) not in with_numbers:
            key = cell_key(share.params)
            host = cells.get(key) or next(
                (one for other, one in reversed(cells.items()) if key < other), share
            )
            joining.append(replace(share, params=host.params, trial=host.trial))
    return measured + joining


def _given_number(trial: tuple[Hashable, object]) -> float:
    """Trials that the mapping numbers come in that order, and then the others in the order of the text."""
    match trial[0]:
        case (int(number), _):
            return number
    return float("inf")


def _kept_apart(shares: Sequence[Share]) -> list[Measurement]:
    """A metric that several blocks give is labelled with each one's place among its tool's, as in a run."""
    givers = Counter(key for share in shares for key in {m.metric.key for m in share.measurements})
    places: Counter[str] = Counter()
    found: dict[tuple[str, str], Measurement] = {}
    for share in shares:
        places[tool := share.measurements[0].metric.source] += 1
        for m in share.measurements:
            if givers[m.metric.key] > 1:
                m = replace(
                    m, metric=replace(m.metric, labels={**m.metric.labels, "block": str(places[tool])})
                )
            if found.setdefault((m.kind, m.metric.key), m) is not m:
                raise Refusal(f"The mapping names two metrics {m.metric.key}; give one another name.")
    return list(found.values())
