"""PostgreSQL's EXPLAIN ANALYZE, as text and as JSON, with or without psql's frame."""

import re
from dataclasses import dataclass, field

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure
from tailbook.formats.inputs import Source
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.printed import DECIMAL, Report, squeezed
from tailbook.formats.text import Text
from tailbook.measure.units import Unit, to_base

_MAX_NODES = 10_000
_COUNTERS = [
    *(
        f"{place}_{use}_blocks"
        for place in ("shared", "local")
        for use in ("hit", "read", "dirtied", "written")
    ),
    *("temp_read_blocks", "temp_written_blocks", "wal_records", "wal_fpi", "wal_bytes"),
]
_IO_TIMES = ("io_read_time", "io_write_time")
# A node's figures, in the units of PostgreSQL. Times and rows are for one loop; blocks include children.
_NODE_COLUMNS = {"startup_time": "ms", "total_time": "ms", "rows": "count", "loops": "count"}
_NODE_COLUMNS |= {"shared_hit_blocks": "count", "shared_read_blocks": "count"}
_NODE = re.compile(
    rf"(?:-> )?(?P<name>.*?) (?:\(cost=[^()]*\) )?\((?:never executed|actual "
    rf"(?:time=(?P<startup_time>{DECIMAL})\.\.(?P<total_time>{DECIMAL}) )?"
    rf"rows=(?P<rows>{DECIMAL}) loops=(?P<loops>{DECIMAL}))\)"
)
_TOTAL = re.compile(rf"(planning time|execution time|total runtime): ({DECIMAL}) ms", re.IGNORECASE)
_TRIGGER = re.compile(rf"Trigger .*: time=({DECIMAL}) calls=")
_JIT = re.compile(rf"Timing: Generation .* Total ({DECIMAL}) ms")
_DETAIL = re.compile(r"Planning:|JIT:|Settings: |Query Identifier: |Serialization: |Trigger |Peak Memory")
_JSON_KEYS = {f"Actual {name.replace('_', ' ').title()}": name for name in list(_NODE_COLUMNS)[:4]}
_JSON_KEYS |= {
    name.replace("_", " ").title().replace("Wal", "WAL").replace("Fpi", "FPI"): name for name in _COUNTERS
}


@dataclass
class _Node:
    line: int
    depth: int
    name: str
    figures: dict[str, tuple[float, int]] = field(default_factory=dict)  # each with its line

    def add(self, name: str, value: float, line: int) -> None:
        self.figures[name] = (self.figures.get(name, (0, 0))[0] + value, line)


class _Plan(Block):
    tool = "explain"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._report = Report(self)
        self._nodes: list[_Node] = []

    def _add_node(self, node: _Node) -> None:
        if len(self._nodes) < _MAX_NODES:
            self._nodes.append(node)
        else:
            self.warn(f"only the first {_MAX_NODES} nodes of a plan are listed")

    def _finish(self, last_line: int) -> None:
        if not self._report.get("latency"):
            self.warn("this plan ends without its Execution Time, so it gives no latency", last_line)
        for name, (value, line) in self._nodes[0].figures.items():
            if name not in ("startup_time", "loops"):
                unit = "ms" if name.endswith("_time") else "B" if name.endswith("_bytes") else "count"
                self._report.add("plan_time" if name == "total_time" else name, value, unit, line)
        columns: dict[str, Unit | None] = {"node": None, "depth": None}
        columns |= {name: to_base(1, unit)[1] for name, unit in _NODE_COLUMNS.items()}
        rows = (
            (
                node.name,
                node.depth,
                *(
                    to_base(node.figures[name][0], unit)[0] if name in node.figures else None
                    for name, unit in _NODE_COLUMNS.items()
                ),
            )
            for node in self._nodes
        )
        self.found = [Figure(each, Basis.STATED) for each in self._report.scalars.values()]
        self.found += self.table("nodes", columns, rows, Basis.STATED, self._nodes[0].line)


class ExplainText(_Plan):
    format = "explain"
    start = r"[^\n]* \(actual (?:time=[\d.]+ )?rows=[\d.]+ loops=\d+\)"

    def read(self, text: Text) -> None:
        margins: list[int] = []  # of the nodes above the current one
        owner: _Node | None = None  # of the counters that follow
        triggers = _Node(0, 0, "")
        if (text.peek() or "").startswith(("->", "Worker ")):
            self.warn("this is only a branch of a plan, so its figures are not the whole statement's")
        while (line := squeezed(text)) is not None:
            margin = text.indentation()
            if line.startswith("|"):  # psql's border 2
                raw = (text.peek() or "")[1:]
                margin, line = len(raw) - len(raw.lstrip()), line.strip("| ")
            if (node := _NODE.match(line)) and (line.startswith("->") or not self._nodes):
                while margins[1:] and margins[-1] >= margin:
                    margins.pop()
                owner = _Node(text.line, len(margins), node["name"])
                margins.append(margin)
                for name, digits in node.groupdict().items():
                    if digits and name != "name":
                        owner.add(name, float(digits), text.line)
                self._add_node(owner)
            elif not self._nodes:
                self.warn("this line of a plan is too long or garbled, so the plan is left out")
                text.advance()
                return
            elif total := _TOTAL.match(line):
                name = "planning_time" if total[1].lower().startswith("planning") else "latency"
                self._report.add(name, float(total[2]), "ms", text.line)
                if name == "latency":
                    text.advance()
                    break
            elif trigger := _TRIGGER.match(line):
                triggers.add("trigger_time", float(trigger[1]), text.line)
            elif jit := _JIT.match(line):
                self._report.add("jit_time", float(jit[1]), "ms", text.line)
            elif _DETAIL.match(line) or line.startswith("Worker "):
                owner = None
            elif node or not (margin > margins[0] or re.match(r"[A-Z][\w /-]{1,40}: .*[=(]|-> ", line)):
                break
            elif owner:
                _read_counters(owner, line, text.line)
            text.advance()
        for name, (value, line_number) in triggers.figures.items():
            self._report.add(name, round(value, 3), "ms", line_number)
        self._finish(text.last_line)


def _read_counters(node: _Node, line: str, number: int) -> None:
    kind, _, rest = line.partition(": ")
    if kind not in ("Buffers", "WAL", "I/O Timings"):
        return
    if kind == "Buffers":  # text leaves zeros out
        node.add("shared_hit_blocks", 0, number)
        node.add("shared_read_blocks", 0, number)
    for part in rest.split(", "):
        place = part.partition(" ")[0]
        for use, digits in re.findall(rf"\b(\w+)=({DECIMAL})", part):
            name = {"Buffers": f"{place}_{use}_blocks", "WAL": f"wal_{use}"}.get(kind, f"io_{use}_time")
            if name in _COUNTERS or name in _IO_TIMES:
                node.add(name, float(digits), number)


class ExplainJson(_Plan):
    format = "explain-json"
    start = r'(?:\[[ +]*)?\{(?:[\s>+]|↵)*"Plan": *\{'

    def read(self, text: Text) -> None:
        def unframe(line: str) -> str:
            return line.rstrip("+↵ ").removeprefix("[" if text.line == self.first_line else "").lstrip()

        try:
            document = read_object(text, unframe)
            if "Actual Loops" not in document.child("Plan"):
                return  # an estimate, without ANALYZE
            self._read_node(document.child("Plan"), 0)
            totals = {
                "Execution Time": "latency",
                "Total Runtime": "latency",
                "Planning Time": "planning_time",
            }
            for key in filter(document.__contains__, totals):
                self._report.add(totals[key], document.number(key), "ms", document.line_of(key))
            if times := [each.number("Time") for each in document.children("Triggers") if "Time" in each]:
                self._report.add("trigger_time", round(sum(times), 3), "ms", document.line_of("Triggers"))
            if "Total" in (jit := document.child("JIT").child("Timing")):
                self._report.add("jit_time", jit.number("Total"), "ms", jit.line_of("Total"))
        except JsonError as error:
            self.warn(f"this plan cannot be read: {error}", error.line)
            return
        self._finish(text.last_line)

    def _read_node(self, plan: JsonObject, depth: int) -> None:
        name = " on ".join(str(plan[key]) for key in ("Node Type", "Relation Name") if key in plan)
        node = _Node(plan.line, depth, name)
        for key in plan:
            if timing := re.fullmatch(r"(?:\w+ )?I/O (Read|Write) Time", key):
                node.add(f"io_{timing[1].lower()}_time", plan.number(key), plan.line_of(key))
            elif key in _JSON_KEYS:
                node.add(_JSON_KEYS[key], plan.number(key), plan.line_of(key))
        self._add_node(node)
        for child in plan.children("Plans"):
            self._read_node(child, depth + 1)
