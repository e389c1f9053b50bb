"""YAML as plain data, with the line of every place in it."""

import re
from dataclasses import dataclass, field

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, NodeEvent
from ruamel.yaml.nodes import Node

from tailbook.spec import limits
from tailbook.spec.problems import Invalid, Location, Problem, field_path

_MERGE = "tag:yaml.org,2002:merge"


@dataclass
class Tree:
    data: object = None
    lines: dict[Location, int] = field(default_factory=dict)
    _nodes: int = 0
    _characters: int = 0

    @classmethod
    def read(cls, source: str) -> "Tree":
        if len(source.encode(errors="replace")) > limits.SPEC_BYTES:
            raise Invalid(
                [Problem("", f"The spec is over {limits.SPEC_BYTES // 1024} KiB; move scripts to `files`.")]
            )
        tree = cls()
        try:
            _refuse_excess(source)
            root = YAML(typ="safe", pure=True).compose(source)
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise Invalid([Problem("", _explain(error, source), mark.line + 1)]) from None
        except YAMLError as error:
            raise Invalid([Problem("", f"not valid YAML: {str(error).splitlines()[0]}")]) from None
        if root is not None:
            tree.lines[()] = root.start_mark.line + 1
            tree.data = tree._convert(root, ())
        return tree

    def problem(self, location: Location, message: str) -> Problem:
        """Located at the place, or at the nearest around it that the text has."""
        known = next((location[:n] for n in range(len(location), 0, -1) if location[:n] in self.lines), ())
        return Problem(field_path(location), message, self.lines.get(known, 1))

    def _convert(self, node: Node, place: Location) -> object:
        self._count(node, place)
        if isinstance(node, SequenceNode):
            for index, item in enumerate(node.value):
                self.lines[*place, index] = item.start_mark.line + 1
            return [self._convert(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return self._mapping(node, place)
        if re.search("[\0\ud800-\udfff]", node.value):
            raise Invalid([self.problem(place, "holds a NUL or half a character")])
        return _scalar(node)

    def _mapping(self, node: MappingNode, place: Location) -> dict[str, object]:
        merged: dict[str, object] = {}
        own: dict[str, object] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                raise Invalid(
                    [Problem(field_path(place), "a key must be a word; quote text with { or [", line)]
                )
            self.lines[*place, key.value] = line
            if key.value in own:
                raise Invalid([self.problem((*place, key.value), "is given twice; keep one")])
            converted = self._convert(value, (*place, key.value))
            # What follows a comma in {run: cut -d, -f1} is a key without a value, and would be dropped.
            if node.flow_style and converted is None and not value.value and any(own.values()):
                message = "has no value; between { and }, put text that has a comma in quotes"
                raise Invalid([self.problem((*place, key.value), message)])
            if key.tag == _MERGE and isinstance(converted, dict):
                merged |= converted
            else:
                own[key.value] = converted
        return merged | own

    def _count(self, node: Node, place: Location) -> None:
        self._nodes += 1
        self._characters += len(node.value)
        if (
            self._nodes > limits.SPEC_NODES
            or self._characters > 4 * limits.SPEC_BYTES
            or len(place) > limits.SPEC_DEPTH
        ):
            message = (
                f"the spec is too large with its aliases expanded (the limit is {limits.SPEC_NODES:,} values)"
            )
            raise Invalid([self.problem(place[:1], message)])


def _scalar(node: Node) -> object:
    """A number only where that keeps its spelling: `1.10`, `007` and the commit `662e41` stay text."""
    text: str = node.value
    match str(node.tag).rpartition(":")[2]:
        case "null":
            return None
        case "bool":
            return text.lower() == "true"
        case "int" if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
            return int(text)
        case "float" if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text:
            return float(text)
    return text


def _refuse_excess(source: str) -> None:
    """Composing recurses and is slow, so this stops at the first event that is past a limit."""
    depth = nodes = 0
    for event in YAML(typ="safe", pure=True).parse(source):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        nodes += isinstance(event, NodeEvent)
        line = event.start_mark.line + 1
        if depth > limits.SPEC_DEPTH:
            raise Invalid([Problem("", f"nested more than {limits.SPEC_DEPTH} deep", line)])
        if nodes > limits.SPEC_NODES:
            message = f"the spec is too large (the limit is {limits.SPEC_NODES:,} keys and values)"
            raise Invalid([Problem("", message, line)])


def _explain(error: MarkedYAMLError, source: str) -> str:
    problem = error.problem or error.context or ""
    if "\\t" in problem:
        return "YAML cannot be indented with tabs; use spaces"
    if pasted := re.search(r"(?m)^[ -]*\w*:?\xa0", source):
        line = source.count("\n", 0, pasted.start()) + 1
        return f"not valid YAML: line {line} has a no-break space, as web pages do; type a plain one"
    if "mapping values are not allowed" in problem:
        return "not valid YAML: check the indentation, and write a command that holds ': ' after `run: |`"
    if "flow" in (error.context or ""):
        return f"not valid YAML: {problem}; inside {{ }} and [ ], quote text that holds , [ ] {{ or }}"
    return f"not valid YAML: {problem}"
