"""benchstat's tables: the old style, the new one, and CSV. A block for each table."""

import csv
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure
from tailbook.formats.inputs import Source
from tailbook.formats.printed import DECIMAL, MAX_METRICS
from tailbook.formats.tables.quantities import unit_of
from tailbook.formats.text import Text
from tailbook.formats.tools.go.units import GoUnit, go_unit
from tailbook.measure.units import Unit, to_base

_MAX_LINE = 4000
_NOTES = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PREFIXES = {"": Decimal(1), "n": Decimal("1e-9"), "m": Decimal("1e-3")} | dict.fromkeys(
    "µμ", Decimal("1e-6")
)
_PREFIXES |= {prefix: Decimal(1000**power) for power, prefix in enumerate("kMGT", 1)}
_PREFIXES |= {f"{prefix}i": Decimal(1024**power) for power, prefix in enumerate("KMGT", 1)}
_NUMBER = rf"-?{DECIMAL}(?:[eE][-+]?\d\d?)?"
_VALUE = re.compile(rf"(?<=\s)({_NUMBER})([A-Za-zµμ/]{{0,5}})(?: +± *(?:({DECIMAL})%|∞|\?))?(?=\s|$)")
_CHANGE = re.compile(rf"(?<![^\s,])([-+]{DECIMAL})%")
_TEST = re.compile(r"(?:p=(\d\.\d{1,9}) )?n=(\d{1,9})(?:\+(\d{1,9}))?")
_GEOMEAN = re.compile(r"geomean|\[Geo mean\]")
_GROUP = re.compile(r"[a-z][\w.-]*:\S*(?: +[a-z][\w.-]*:.*)?")


@dataclass
class _Entry:
    """One benchmark in one input. `change` and `p` compare it with the first input."""

    line: int
    benchmark: str
    column: int
    value: float
    spread: float | None
    n: int | None = None
    change: float | None = None
    p: float | None = None


class _Summary(Block):
    """The numbers are kept as benchstat gave them: they are summaries, not samples."""

    tool = "benchstat"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._inputs: list[str] = []
        self._unit: GoUnit = go_unit("")
        self._entries: list[tuple[str, _Entry]] = []
        self._group = ""  # the old style's `pkg:… goos:…` line

    def _read_rows(self, text: Text) -> None:
        while (line := text.peek()) is not None and len(line) < _MAX_LINE:
            if _GROUP.fullmatch(line) and line[line.index(":") + 1 :][:1].strip():
                self._group = line
            elif not line.startswith(tuple(_NOTES)):
                try:
                    entries = self._row(line, text)
                except ValueError as error:
                    self.warn(f"this row is left out: {error}", text.line)
                else:
                    if not entries:
                        break
                    if len(self._entries) < MAX_METRICS:
                        self._entries += [(self._group, entry) for entry in entries]
                    else:
                        self.warn(f"only the first {MAX_METRICS} values of a table are read")
            text.advance()
        self._finish()

    def _row(self, line: str, text: Text) -> list[_Entry]:
        """Empty if the line is not a row. Raises ValueError for a row that cannot be read."""
        raise NotImplementedError

    def _value(self, digits: str, suffix: str) -> float:
        if suffix in _PREFIXES:
            return self._unit.to_base(float(Decimal(digits) * _PREFIXES[suffix]))
        if not (unit := unit_of(suffix)) or unit != self._unit.unit:
            raise ValueError(f"the unit {suffix!r} does not fit the table's")
        return to_base(float(digits), suffix)[0]

    def _finish(self) -> None:
        if not self._entries:
            self.warn("this benchstat table has no rows that can be read")
            return
        if len(set(self._inputs)) < len(self._inputs):
            self._inputs = [f"{name}#{number}" for number, name in enumerate(self._inputs)]
        has_groups = len({group for group, _ in self._entries}) > 1
        rows = []
        for group, each in self._entries:
            name = (
                f"{group} {each.benchmark}" if has_groups and each.benchmark != "geomean" else each.benchmark
            )
            column = self._inputs[each.column]
            labels = {"benchmark": name} | ({"input": column} if len(self._inputs) > 1 else {})
            subject = replace(
                self.subject(self._unit.name, self._unit.unit, labels, each.line), better=self._unit.better
            )
            self.found.append(Figure(subject.scalar(each.value, self._unit.stat), Basis.STATED))
            rows.append((name, column, each.value, each.spread, each.n, each.change, each.p))
        columns: dict[str, Unit | None] = {"benchmark": None, "input": None, "value": self._unit.unit}
        columns |= {"spread": "ratio", "n": "count", "change": "ratio", "p": "ratio"}
        of = ".".join(filter(None, (self._unit.name, self._unit.stat)))
        self.found += self.table("summary", columns, rows, Basis.STATED, labels={"of": of})


class BenchstatText(_Summary):
    format = "benchstat"
    start = (
        r"name \\ \S+ +\S|name +[^\n]* delta[ \t]*$|name +(?:\S*/op|speed)[ \t]*$"
        r"|name +\S+[ \t]*\n[\s>]*[^\n]*±|(?:│[^\n]*\n[\s>]*)*│[^\n]*│[ \t]*\n[\s>]*[^\n]*±"
    )

    def read(self, text: Text) -> None:
        self._edges: list[int] = []  # where each input's column begins
        headers = []
        while (line := text.peek() or "").startswith("│") or text.line == self.first_line:
            headers.append((text.indentation(), line[:_MAX_LINE]))
            text.advance()
        if headers[0][1].startswith("│"):
            self._read_new_header(headers[-10:])
        else:
            self._read_old_header(*headers[0])
        if self._inputs:
            self._read_rows(text)
        else:
            self.is_false_start = True

    def _read_new_header(self, headers: list[tuple[int, str]]) -> None:
        spans = [
            [(margin + cell.start(), cell[0].strip()) for cell in re.finditer("[^│]+", line)]
            for margin, line in headers
        ]
        # Where a line's indentation was lost, its cells are matched by their order.
        for index, (edge, unit) in enumerate(spans[-1]):
            above = [
                row[index][1]
                if len(row) == len(spans[-1])
                else max((cell for cell in row if cell[0] <= edge), default=(0, ""))[1]
                for row in spans[:-1]
            ]
            self._inputs.append(" ".join(filter(None, above)))
            self._edges.append(edge)
            self._unit = go_unit(unit.partition(" ")[0])

    def _read_old_header(self, margin: int, line: str) -> None:
        if several := re.match(r"name \\ (\S+)", line):
            self._unit = go_unit(several[1])
            for name in re.compile(r"\S+").finditer(line, several.end()):
                self._inputs.append(name[0])
                self._edges.append(margin + name.start())
        elif pair := re.fullmatch(r"name (\S+) (\S+) (\S+) \2 delta", " ".join(line.split())):
            self._inputs, self._unit = [pair[1], pair[3]], go_unit(pair[2])
        elif len(words := line.split()) == 2:
            self._inputs, self._unit = [""], go_unit(words[1])

    def _row(self, line: str, text: Text) -> list[_Entry]:
        geomean = _GEOMEAN.match(line)
        name = geomean[0] if geomean else line.partition(" ")[0].partition("\t")[0]
        values = list(_VALUE.finditer(line, len(name)))
        if not values or line[len(name) : values[0].start()].strip(f" \t?{_NOTES}"):
            return []
        if not (geomean or "±" in line or len(values) == len(self._inputs)):
            return []
        columns = self._columns([text.indentation() + value.start() for value in values])
        entries: list[_Entry] = []
        for value, column, end in zip(
            values, columns, [*(each.start() for each in values[1:]), len(line)], strict=True
        ):
            amount = self._value(value[1], value[2])
            entries.append(
                _Entry(text.line, "geomean" if geomean else name, column, amount, _share(value[3]))
            )
            _compare(entries, line[value.end() : end])
        return entries

    def _columns(self, positions: list[int]) -> list[int]:
        if len(positions) == len(self._inputs):
            return list(range(len(positions)))
        columns = [sum(edge <= position for edge in self._edges) - 1 for position in positions]
        if min(columns) < 0 or len(set(columns)) < len(columns):
            raise ValueError(f"it has {len(positions)} values for {len(self._inputs)} columns")
        return columns


class BenchstatCsv(_Summary):
    format = "benchstat-csv"
    # A spreadsheet may have saved it again, with another separator or with quotes.
    start = (
        r'(?:(?:"")?[,;][^\n]*\n[\s>]*)*(?:"")?[,;] ?[^,;\n]+[,;] ?"?(?i:CI)"?(?:[,;]|[ \t]*$)'
        r"|name,(?:old )?[^,\n]+,±|(?:[^\s±]+\t\t[^\n]*\n[\s>]*)?\S+\t(?i:CI)(?:\t|$)"
    )

    def read(self, text: Text) -> None:
        headers = []
        while (line := text.peek()) is not None:
            headers.append(line)
            text.advance()
            if re.search(r'[,;\t] ?"?(?:CI\b|±)', line, re.IGNORECASE):
                break
        self._separator = next((each for each in "\t;" if each in headers[-1]), ",")
        corner = [""] if self._separator == "\t" else []  # an empty first cell looks like indentation
        *above, units = (corner + self._cells(line) for line in headers[-10:])
        self._places = [at - 1 for at, cell in enumerate(units) if at and cell.upper() in ("CI", "±")]
        self._places = [place for place in self._places if units[place] != "delta"]
        self._width = len(units)
        for place in self._places:
            # The old style has `old time/op (ns/op)`.
            old = re.fullmatch(r"(?:(old|new) )?(\S+)(?: \((.*)\))?", units[place])
            names = [next(filter(None, row[place::-1]), "") for row in above]
            self._inputs.append(" ".join(filter(None, names)) or (old and old[1]) or "")
            self._unit = go_unit(old[3] or old[2] if old else units[place])
        self._read_rows(text)

    def _row(self, line: str, text: Text) -> list[_Entry]:
        cells = self._cells(line)
        if not cells[0] or not any(re.fullmatch(_NUMBER, cell.replace(",", ".")) for cell in cells[1:]):
            return []
        if self._separator == ";":
            cells = [cells[0], *(cell.replace(",", ".") for cell in cells[1:])]
        if any(cells[self._width :]):
            raise ValueError(f"it has {len(cells)} cells for {self._width} columns")
        cells += [""] * (self._width - len(cells))
        entries: list[_Entry] = []
        name = "geomean" if _GEOMEAN.fullmatch(cells[0]) else cells[0]
        for column, (place, end) in enumerate(
            zip(self._places, [*self._places[1:], self._width], strict=False)
        ):
            if re.fullmatch(_NUMBER, cells[place]):
                spread = re.fullmatch(rf"({DECIMAL})%", cells[place + 1])
                entries.append(
                    _Entry(
                        text.line, name, column, self._value(cells[place], ""), _share(spread and spread[1])
                    )
                )
                _compare(entries, ",".join(cells[place + 2 : end]))
        return entries

    def _cells(self, line: str) -> list[str]:
        rows = csv.reader([line[:_MAX_LINE].replace("\r", " ")], delimiter=self._separator)
        return [cell.strip() for cell in next(rows, [])] or [""]


def _compare(entries: list[_Entry], remark: str) -> None:
    """Read what follows the last value. A change printed as ~ is not significant, and stays None."""
    last = entries[-1]
    last.change = _share(change[1]) if (change := _CHANGE.search(remark)) else None
    if test := _TEST.search(remark):
        last.p, last.n = float(test[1]) if test[1] else None, int(test[3] or test[2])
        if entries[0].column == 0:
            entries[0].n = int(test[2])


def _share(percent: str | None) -> float | None:
    return to_base(float(percent), "%")[0] if percent else None
