"""Tables in Markdown, CSV, TSV or aligned text. `layout` says what they become."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure
from tailbook.formats.tables.layout import AS_WRITTEN, GROUP_MARK, LEADING_COLUMNS
from tailbook.formats.tables.quantities import decimal_mark, read_column, split_unit, written
from tailbook.formats.tables.shapes import RULE, Shape, is_blank, is_numeric, shape_of
from tailbook.formats.text import MARGIN, Pattern, Text, compile_pattern
from tailbook.measure.kinds import Column, Table

MAX_CELLS = 200_000
_LINES_TO_JUDGE = 12
_NEXT_LINE = r"\n[\s>]*"
_RULED = rf"{_NEXT_LINE}(?:[|+: ]|├|╞|┡|╠)*(?:-|=|─|━|═)[-=:|+ \t\x80-\xe2]*"
_LETTER = r"[^\x00-\x20,;|{}]"
_WORD = rf"[\d.]*[^\d.\x00-\x20,;|{{}}=*@$<!+-]{_LETTER}*"  # not a bare number, nor an operator
_INLINE = r"[^\x00-\x08\n-\x1f]*"  # text, unlike binary data
_UNITS = rf"{_NEXT_LINE}[,;\t(\[-]*[\w/%µ]*[)\]]?(?:[,;\t][ ,;\t(\[-]*[A-Za-z/%µ]*[)\]]?)+"
_GAP = r"[ \t,;|]+"
_NUMBER = r'["*~]*[-+]?\.?\d[^\s,;|:]*'


@dataclass
class _Row:
    line: int
    cells: list[list[str]]  # the samples in each column
    unplaced: str | None = None


class PlainTable(Block):
    format = "table"
    tool = "table"
    # Only a sieve, fine enough that logs and prose seldom reach `shape_of`.
    start = (
        rf"{_INLINE}(?:\||│|┃){_INLINE}{_RULED}{_NEXT_LINE}{_INLINE}\d{_INLINE}$"
        rf"|\|{_INLINE}{_RULED}{_NEXT_LINE}\|"
        rf"|[,;|]?[ ]*{_WORD}(?:{_GAP}(?:{_WORD}|[-+*]))+[ \t,;|]*(?:{_UNITS})?(?:{_RULED})?"
        rf"(?:{_NEXT_LINE}[,;]+[ \t]*)*{_NEXT_LINE}"
        rf"(?:{_NUMBER}[ \t,;|]|{_INLINE}(?:[\t,;|] *|  ){_NUMBER}(?:[ \t,;|]|$)"
        rf"|\S+ {_NUMBER}(?: {_NUMBER})*[ \t]*$)"
    )
    rivals: Pattern  # the starts of the other formats, whose lines are never a table's

    def read(self, text: Text) -> None:
        lines = text.ahead(_LINES_TO_JUDGE)
        own = takewhile(lambda line: not self._is_claimed(line), lines[1:])
        shape = shape_of([*lines[:1], *(line for line in own if line.strip(",; \t"))])
        text.peek()
        tabs = text.margin().count(b"\t")
        text.advance()
        if not shape:
            self.is_false_start = True
        elif rows := self._read_rows(text, shape, max(0, tabs - (shape.header[0] == ""))):
            self._finish(shape, rows)

    def _is_claimed(self, line: str) -> bool:
        # fio puts a space after each comma of its logs, and a CSV file does not.
        return not re.fullmatch(r"[\d,]+", line) and bool(self.rivals.match(line.encode() + b"\n"))

    def _read_rows(self, text: Text, shape: Shape, tabs: int) -> list[tuple[int, list[str]]]:
        """`tabs` is how far the whole table is indented."""
        rows: list[tuple[int, list[str]]] = []
        is_at_units = shape.has_units_row
        while (line := text.peek()) is not None:
            is_filled = bool(line.strip(",; \t")) and not RULE.fullmatch(line[:1000])
            if is_filled and is_at_units:
                is_at_units = False
            elif is_filled:
                if not shape.is_row(line) or self._is_claimed(line):
                    break
                cells = shape.cells(line, text.margin().count(b"\t") - tabs)
                if not any(map(is_numeric, cells)) and _is_above_rule(text):
                    break
                rows.append((text.line, cells))
            text.advance()
            if len(rows) * len(shape.header) > MAX_CELLS:
                self.warn(f"this table is left out, as it has more than {MAX_CELLS:,} cells")
                rest = compile_pattern(rf"(?:{MARGIN}[^\n]*{re.escape(shape.separator[0])}[^\n]*\n)+")
                while text.peek() is not None and (run := text.match(rest)):
                    text.skip(run.end() - run.start())
                return []
        return rows

    def _finish(self, shape: Shape, lines: list[tuple[int, list[str]]]) -> None:
        width = len(shape.header)
        whole = [cells for _, cells in lines if len(cells) == width]
        parts = [
            _sub_columns(name, [cells[index] for cells in whole]) for index, name in enumerate(shape.header)
        ]
        names = _names(shape.header, parts)
        rows = [self._row(line, cells, parts) for line, cells in lines]
        samples = [(row, index) for row in rows for index in range(max(map(len, row.cells), default=1))]
        texts = [
            ["".join(row.cells[column][index : index + 1]) if row.cells else "" for row, index in samples]
            for column in range(len(names))
        ]
        mark = decimal_mark(texts)
        columns = list(LEADING_COLUMNS)
        body: list[list[str | float | None]] = [[row.line, index + 1, row.unplaced] for row, index in samples]
        for name, own in zip(names, texts, strict=True):
            read = read_column(own, split_unit(name.rpartition(GROUP_MARK)[2])[1], mark)
            words = [index for index, cell in enumerate(own) if not (is_blank(cell) or written(cell))]
            if len(words) < sum(value is not None for value in read.values):
                read.problems.extend((index, f"{own[index][:60]!r} is not a number") for index in words)
            for index, problem in read.problems:
                self.warn(f"in the column {name[:80]!r}, {problem}", samples[index][0].line)
            columns += [Column(name, read.unit), Column(name + AS_WRITTEN)]
            for cells, value, cell in zip(body, read.values, own, strict=True):
                cells += [value, cell or None]
        described = self.subject("rows", None).described()
        table = Table(**described, columns=tuple(columns), rows=tuple(map(tuple, body)))
        self.found.append(Figure(table, Basis.STATED))

    def _row(self, line: int, cells: list[str], parts: list[list[str]]) -> _Row:
        problem = f"it has {len(cells)} cells for {len(parts)} columns" if len(cells) != len(parts) else None
        columns: list[list[str]] = []
        for cell, names in zip(cells, parts, strict=False):
            if not names:
                columns.append(cell.split(" / ", 99) if is_numeric(cell) else [cell])
            elif len(pieces := _pieces(cell)) == len(names):
                columns += [[piece] for piece in pieces]
            elif any(map(written, pieces)):
                problem = problem or f"{cell[:60]!r} does not have the {len(names)} parts of its column"
            else:
                columns += [[cell] for _ in names]
        if not problem:
            return _Row(line, columns)
        self.warn(f"this row is ragged, so its numbers are not placed: {problem}", line)
        return _Row(line, [], "\t".join(cells))


def _is_above_rule(text: Text) -> bool:
    """As the header of the next Markdown table is."""
    return any(re.fullmatch(r"[|: -]*-[|: -]*", line[:1000]) for line in text.ahead(2)[1:])


def _pieces(cell: str) -> list[str]:
    return [piece.strip() for piece in cell.split(" / " if " / " in cell else "/")]


def _sub_columns(header: str, cells: list[str]) -> list[str]:
    """The parts of a header such as `qps / p50 / p99`, if the cells have as many."""
    pieces = _pieces(header)
    is_split = any(len(own := _pieces(cell)) == len(pieces) and any(map(written, own)) for cell in cells)
    return pieces if 1 < len(pieces) <= 20 and is_split else []


def _names(header: list[str], parts: list[list[str]]) -> list[str]:
    names = []
    has_groups = sum(map(bool, parts)) > 1
    for number, (name, own) in enumerate(zip(header, parts, strict=True), 1):
        if not own:
            names.append(name or f"column {number}")
            continue
        # The first part carries the words that all share, and the last may carry the unit of all.
        words = own[0].split(" ")
        kept = 2 if words[-1].startswith("(") else 1
        group, own = " ".join(words[:-kept]), [" ".join(words[-kept:]), *own[1:]]
        if (unit := re.search(r" \([^()]*\)$", own[-1])) and not any(
            split_unit(each)[1] for each in own[:-1]
        ):
            own = [*(each + unit[0] for each in own[:-1]), own[-1]]
        names += [f"{group}{GROUP_MARK if has_groups else ' '}{each}" if group else each for each in own]
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        names[index] = name if seen[name] == 1 else f"{seen[name]}. {name}"
    return names
