"""From tools' raw output to measurements: the public face of `formats`."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tailbook.formats.block import Block
from tailbook.formats.combining import add_up, reconcile
from tailbook.formats.evidence import Evidence
from tailbook.formats.extracts import warn_of_unmatched
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Extract, Input, Problem, Source
from tailbook.formats.scanning import scan
from tailbook.measure.document import to_document
from tailbook.measure.kinds import Measurement

__all__ = [
    "Extract",
    "Input",
    "Parsed",
    "ParsedBlock",
    "Problem",
    "TrialReading",
    "parse",
    "read_executions",
    "read_trial",
]

_Node = tuple[str | None, int | None]  # role and index


@dataclass(frozen=True)
class ParsedBlock:
    format: str
    lines: tuple[int, int]
    measurements: list[Measurement]
    title: str | None = None  # the heading or short line of prose above it


@dataclass(frozen=True)
class Parsed:
    blocks: list[ParsedBlock]
    warnings: list[Problem]

    def to_document(self) -> dict[str, Any]:
        return {
            "blocks": [
                {
                    "format": block.format,
                    "title": block.title,
                    "lines": list(block.lines),
                    "measurements": [to_document(measurement) for measurement in block.measurements],
                }
                for block in self.blocks
            ],
            "warnings": [{"line": problem.line, "message": problem.message} for problem in self.warnings],
        }


@dataclass(frozen=True)
class TrialReading:
    measurements: list[Measurement]
    warnings: list[Problem]


@dataclass(frozen=True)
class Execution:
    """The blocks that one execution of a tool printed, such as a report and its logs, read together."""

    parts: list[tuple[int, str, tuple[int, int]]]  # each block's input, format and lines
    title: str | None
    measurements: list[Measurement]


def read_executions(inputs: Sequence[Input]) -> tuple[list[Execution], list[Problem]]:
    """For inputs of which it is not yet known how many trials they are."""
    sources = [Source(input, index) for index, input in enumerate(inputs)]
    found = [
        Execution(
            [(block.source.index, block.format, (block.first_line, block.last_line)) for block in blocks],
            blocks[0].title,
            measurements,
        )
        for blocks in _executions(sources)
        if (measurements := _measurements(_read_execution(blocks, sources)))
    ]
    return found, _problems(sources)


def parse(input: Input) -> Parsed:
    """Each block of one input by itself. A block that is refused leaves only a warning."""
    source = Source(input, 0)
    parsed = []
    for execution in _executions([source]):
        for block in execution:
            evidence = reconcile(block.interpret([block], execution), [source])
            if measurements := _measurements(evidence):
                lines = (block.first_line, block.last_line)
                parsed.append(ParsedBlock(block.format, lines, measurements, block.title))
    return Parsed(sorted(parsed, key=lambda block: block.lines), _problems([source]))


def read_trial(inputs: Sequence[Input]) -> TrialReading:
    """All the outputs of one trial, combined so that no two measurements share a kind and a metric."""
    sources = [Source(input, index) for index, input in enumerate(inputs)]
    steps = group_by(sources, lambda source: source.input.step or "")
    found = {step: _read_step(members) for step, members in steps.items()}
    return TrialReading(_measurements(_keep_apart("step", found)), _problems(sources))


def _read_step(sources: Sequence[Source]) -> list[Evidence]:
    writers = group_by(sources, lambda source: source.input.collector or "")
    found = {
        name: [each.labelled(members[0].input.labels) for each in _read_nodes(members)]
        for name, members in writers.items()
    }
    return _keep_apart("collector", found)


def _read_nodes(sources: Sequence[Source]) -> list[Evidence]:
    nodes = group_by(sources, lambda source: (source.input.role, source.input.node))
    reports = [(node, evidence) for node, members in nodes.items() for evidence in _read_node(members)]
    found: list[Evidence] = []
    for of_tool in group_by(reports, lambda report: report[1].metric.source).values():
        roles = {role for (role, _), _ in of_tool}
        expected = [node for node in nodes if node[0] in roles]
        if len(expected) == 1:
            found += [evidence for _, evidence in of_tool]
            continue
        totals = add_up([evidence for _, evidence in of_tool])
        reporting = Counter(evidence.identity for _, evidence in of_tool)
        if partial := sorted(
            {each.metric.key for each in totals if reporting[each.identity] < len(expected)}
        ):
            message = f"not all {len(expected)} nodes gave {', '.join(partial)}; totals cover those that did"
            nodes[expected[0]][0].warn(1, message)
        found += totals + [evidence.labelled(_node_labels(node)) for node, evidence in of_tool]
    return found


def _read_node(sources: Sequence[Source]) -> list[Evidence]:
    found: list[Evidence] = []
    for executions in group_by(_executions(sources), lambda blocks: blocks[0].tool).values():
        readings = [reading for blocks in executions if (reading := _read_execution(blocks, sources))]
        found += _keep_apart("block", {str(number): each for number, each in enumerate(readings, 1)})
    return found


def _read_execution(blocks: Sequence[Block], sources: Sequence[Source]) -> list[Evidence]:
    by_format = _by_format(blocks)
    return reconcile(
        [each for kind, own in by_format.items() for each in kind.interpret(own, blocks)], sources
    )


def _executions(sources: Sequence[Source]) -> list[list[Block]]:
    blocks = [block for source in sources for block in scan(source)]
    warn_of_unmatched(sources, blocks)
    keys: dict[Block, Hashable] = {}
    for kind, own in _by_format(blocks).items():
        keys.update(zip(own, kind.executions(own, blocks), strict=True))
    return list(group_by(blocks, keys.__getitem__).values())


def _by_format(blocks: Sequence[Block]) -> dict[type[Block], list[Block]]:
    return group_by(blocks, lambda block: type(block))


def _keep_apart(label: str, groups: Mapping[str, Sequence[Evidence]]) -> list[Evidence]:
    """Label with its group each metric that more than one group gives."""
    givers = Counter(key for group in groups.values() for key in {each.metric.key for each in group})
    return [
        each.labelled({label: name}) if name and givers[each.metric.key] > 1 else each
        for name, group in groups.items()
        for each in group
    ]


def _node_labels(node: _Node) -> dict[str, str]:
    role, index = node
    return {"node": str(index or 1)} | ({"role": role} if role else {})


def _measurements(evidence: Sequence[Evidence]) -> list[Measurement]:
    return [measurement for each in evidence for measurement in each.measurements()]


def _problems(sources: Sequence[Source]) -> list[Problem]:
    return [problem for source in sources for problem in sorted(source.problems, key=lambda each: each.line)]
