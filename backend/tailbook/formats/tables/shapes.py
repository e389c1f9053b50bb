"""Telling a plain table from other text, and cutting its lines into cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tailbook.formats.tables.quantities import split_unit, unit_of, written

MAX_COLUMNS = 200
MAX_LINE = 8000
_ALIGNED, _SPACED = "  ", " "
RULE = re.compile(r"(?=.*[-=─━═]{2}|.*\|)(?=.*[-=─━═])[-=:|+ \t\u2500-\u257f]+")
_BARS = str.maketrans("│┃║", "|||")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_BLANKS = re.compile(r"|[-–—?]+|n/?a|nan|null|none|fail(?:ed)?|error|time ?out|oom", re.IGNORECASE)
# Code, diffs, comments, lists, and sentences.
_NOT_A_NAME = re.compile(r"[{};\"`]|^(?:[-+@*$=<!]|//|/\*)|[:=,?!]$|[a-z]{3}\.$| [=:]=? |: ")
_MARKUP = re.compile(r"\*\*|`")


@dataclass(frozen=True)
class Shape:
    separator: str
    header: list[str]
    is_ruled: bool
    has_units_row: bool = False

    def cells(self, line: str, indent: int = 0) -> list[str]:
        """`indent` counts the tabs before the line. Empty cells at its ends look like space around it."""
        cells = _split(line, self.separator)
        if self.separator == "\t" and (absent := len(self.header) - len(cells)) > 0:
            before = min(max(indent, 0), absent)
            return [""] * before + cells + [""] * (absent - before)
        while len(cells) > len(self.header) and not cells[-1]:
            cells.pop()
        return cells

    def is_row(self, line: str) -> bool:
        """Whether the line goes on with the table, even if it is ragged."""
        if len(line) > MAX_LINE:
            return False
        if self.separator == "|" and self.is_ruled:
            return "|" in line.translate(_BARS)
        cells = _split(line, self.separator)
        numbers = sum(map(is_numeric, cells))
        if self.separator == _SPACED:
            return 2 * numbers >= len(cells) and len(cells) > 1
        if len(cells) == 1:
            return self.separator != _ALIGNED and line.isdigit()
        return numbers > 0 or (len(cells) >= len(self.header) and all(map(_BLANKS.fullmatch, cells[1:])))


def is_numeric(cell: str) -> bool:
    return all(map(written, cell.split(" / ")))


def is_blank(cell: str) -> bool:
    return bool(_BLANKS.fullmatch(cell))


def shape_of(lines: Sequence[str]) -> Shape | None:
    """From the first few lines. None unless they are a header and rows with a column of numbers."""
    if len(lines) < 2 or len(lines[0]) > MAX_LINE or lines[0].startswith(("+", "-", "@@", "# ", "##")):
        return None
    if "====" in lines[0] or "----" in lines[0]:  # a drawing
        return None
    is_ruled = bool(RULE.fullmatch(lines[1][:MAX_LINE]))
    below = [line for line in lines[1:] if not RULE.fullmatch(line[:MAX_LINE])]
    for separator in ("|", "\t", ";", ",", _ALIGNED, _SPACED):
        header = _split(lines[0], separator)
        if separator == _SPACED and " / " in lines[0]:
            header = _slashed_header(lines[0], [_split(line[:MAX_LINE], separator) for line in below[:1]])
        while header and not header[-1]:
            header.pop()
        if not 1 < len(header) <= MAX_COLUMNS:
            continue
        units = [cell.strip("()[]") for line in below[:1] for cell in _split(line[:MAX_LINE], separator)]
        has_units = (
            len(units) == len(header)
            and any(units)
            and all(unit_of(unit) for unit in units if unit not in "-")
        )
        if has_units:
            header = [
                name if unit in ("", "-", split_unit(name)[1]) else f"{name} ({unit})"
                for name, unit in zip(header, units, strict=True)
            ]
        shape = Shape(separator, header, is_ruled, has_units)
        rows = []
        for line in below[has_units:]:
            if not shape.is_row(line):
                break
            rows.append(shape.cells(line))
        if fitted := _fitted(shape, rows, lines[0]):
            return fitted
    return None


def _fitted(shape: Shape, rows: list[list[str]], first_line: str) -> Shape | None:
    width = len(shape.header)
    if (
        shape.separator == "\t"
        and rows
        and all(len(row) == width + 1 and not is_numeric(row[0]) for row in rows)
    ):
        # An empty corner cell looks like indentation.
        shape, width = Shape("\t", ["", *shape.header], shape.is_ruled), width + 1
    fitting = [row for row in rows if len(row) == width]
    filled = [
        [cell for cell in column if not _BLANKS.fullmatch(cell)] for column in zip(*fitting, strict=True)
    ]
    numeric = sum(2 * sum(map(is_numeric, column)) > len(column) for column in filled)
    if shape.separator == "|" and shape.is_ruled:
        return shape if numeric or any(is_numeric(cell) for row in rows for cell in row) else None
    if not numeric or not all(map(_is_name, shape.header[1:])) or not _is_name(shape.header[0] or "corner"):
        return None
    is_spaced = shape.separator == _SPACED
    if is_spaced and " / " in first_line:
        return shape
    # One row is enough only where nothing but a table is likely to be written so.
    is_plain = shape.separator in "\t;," and ", " not in first_line and 2 * numeric >= width
    least = 1 if shape.is_ruled or is_plain else 2
    if len(fitting) < least or 2 * len(fitting) < len(rows):
        return None
    return None if is_spaced and numeric < width - 1 else shape


def _is_name(cell: str) -> bool:
    is_balanced = cell.count("(") == cell.count(")") and cell.count("[") == cell.count("]")
    is_short = len(cell) <= 80 and len(cell.replace(" / ", "/").split()) <= 8
    is_word = cell == "#" or bool(re.search(r"[^\W\d_]|%", cell))
    is_value = is_numeric(cell) and not re.fullmatch(r"(?:[5-9]\d|100)(?:\.\d+)?%", cell)
    return (
        is_balanced
        and is_short
        and is_word
        and cell.isprintable()
        and not (is_value or _NOT_A_NAME.search(cell))
    )


def _split(line: str, separator: str) -> list[str]:
    if separator == "|":
        inner = line.translate(_BARS).removeprefix("|").removesuffix("|")
        cells = [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
    elif separator == _ALIGNED:
        cells = re.split(r"\s{2,}|\t", re.sub(r"(?<=\S)\s++/\s++", " / ", line))
    elif separator == _SPACED:
        cells = _words(line)
    else:
        cells = next(csv.reader([line.replace("\r", " ")], delimiter=separator, skipinitialspace=True), [])
    return [_MARKUP.sub("", " ".join(cell.translate(_FULL_WIDTH).split())) for cell in cells]


def _words(line: str) -> list[str]:
    """A slash, a unit or a remark in brackets stays with the word before it."""
    cells: list[list[str]] = []
    for word in line.split():
        follows_number = (
            cells and cells[-1][-1][-1].isdigit() and cells[-1][-1][0].isdigit() and unit_of(word)
        )
        if cells and (word == "/" or cells[-1][-1] == "/" or word[0] == "(" or follows_number):
            cells[-1].append(word)
        else:
            cells.append([word])
    return [" ".join(cell) for cell in cells]


def _slashed_header(line: str, rows: list[list[str]]) -> list[str]:
    """A web page's table, copied without its borders: each name ends with its `qps / p50 / p99`."""
    leading = next((index for row in rows for index, cell in enumerate(row) if " / " in cell), 0)
    words = _words(line)
    header, pending = words[:leading], []
    for word in words[leading:]:
        pending.append(word)
        if " / " in word:
            header, pending = [*header, " ".join(pending)], []
    return header + pending
