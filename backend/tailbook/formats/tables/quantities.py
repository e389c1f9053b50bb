"""The numbers and units in a plain table's cells and headers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from tailbook.measure.units import Unit, to_base

DecimalMark = Literal[".", ","] | None  # None where the table does not show it

_CELL = re.compile(
    r"[~≈]?(?P<sign>[-+−]?)(?P<digits>[0-9]{1,3}(?:[ '’\u202f][0-9]{3}){1,5}(?:[.,][0-9]{1,20})?"
    r"|[.,]?[0-9][0-9.,]{0,40}+)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    r" ?(?P<suffix>[^\s\d(±][^\s(±]{0,15}+(?: [^\s\d(±]{1,15}+)?)?(?: ?± ?\S+(?: \w+)?)?(?: ?\([^()]*\))?"
)
_GROUPED = {
    mark: re.compile(rf"(?:[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+|[0-9]*)(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}
_EXPONENTS = {"k": 3, "K": 3, "M": 6, "G": 9, "T": 12}
_BRACKETED_UNIT = re.compile(r"(.*?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_TRAILING_UNIT = re.compile(r"(.*?(?:,? in |,? |_|\d)|)([^\s_\d]+)")
_CAPITAL_TIME = re.compile(
    r"(?:(?<=[(\[_/])(?:[NUM]?S(?:ECS?)?|[NUM]s)|(?<=[(\[_/ ])(?:M[Ss]|Sec|Seconds|SECONDS))(?=[)\]]?$)"
)
# Outside brackets these are no units: the least, the second of A and B, and a percentile.
_NAMING_END = re.compile(r"(?<![^\s_\d])min$|(?<!\S)(?<!in )B$|(?<![^\s_])[\d.]+(?:th)? ?%$")
_MAX_LENGTH = 80


@dataclass(frozen=True)
class Written:
    """A number as a cell has it: `1,5k ops/s` has the digits `1,5`, the prefix `k` and a unit."""

    sign: str
    digits: str
    exponent: str
    prefix: str
    unit: str

    def number(self, mark: DecimalMark) -> Decimal | None:
        """Without its prefix. None if it could be read in two ways."""
        readings = _readings(self.digits)
        digits = next(iter(readings.values())) if len(set(readings.values())) == 1 else None
        # With nothing to the contrary, a point is a decimal point.
        digits = digits or readings.get(mark or ("" if "," in self.digits else "."))
        return Decimal(self.sign + digits + self.exponent) if digits else None


@dataclass(frozen=True)
class ColumnValues:
    unit: Unit | None
    values: list[float | None]
    problems: list[tuple[int, str]]  # by the index of a cell


@lru_cache(maxsize=4096)
def unit_of(text: str) -> Unit | None:
    try:
        return to_base(1, text)[1]
    except ValueError:
        return None


def written(cell: str) -> Written | None:
    """None for text. A remark in brackets and a ± spread are passed over."""
    match = _CELL.fullmatch(cell) if len(cell) <= _MAX_LENGTH else None
    if not match or not _readings(digits := re.sub("[ '’\u202f]", "", match["digits"])):
        return None
    prefix, unit = "", match["suffix"] or ""
    if unit[:1] in _EXPONENTS and not unit_of(unit):
        prefix, unit = unit[0], unit[1:].strip()
    if unit and not unit_of(unit):
        return None
    return Written(match["sign"].replace("−", "-"), digits, match["exponent"] or "", prefix, unit)


def split_unit(header: str) -> tuple[str, str]:
    """`p99 (ms)`, `p99_ms` and `p99ms` give `p99` and `ms`. `IOPS` is a name as well as a unit."""
    header = _CAPITAL_TIME.sub(lambda unit: unit[0].lower(), header[-_MAX_LENGTH * 4 :])
    if (match := _BRACKETED_UNIT.fullmatch(header)) and unit_of(match[2]):
        return match[1], match[2]
    match = None if _NAMING_END.search(header) else _TRAILING_UNIT.fullmatch(header)
    if match and (unit := unit_of(match[2])):
        if match[2].lower().startswith("errors/"):  # by its unit alone it would be a throughput
            return f"{match[1]} error rate".strip(), match[2]
        is_name = unit == "count" or match[2].lower() == "iops"
        return header if is_name else match[1].removesuffix(" in ").rstrip(" ,_"), match[2]
    return header, ""


def decimal_mark(columns: Iterable[Sequence[str]]) -> DecimalMark:
    """From the numbers that can be read in only one way."""
    marks = set()
    has_thousands = False
    for cells in columns:
        numbers = [each.digits for cell in cells if (each := written(cell))]
        marks |= {next(iter(ways)) for digits in numbers if len(ways := _readings(digits)) == 1}
        # Who writes three decimals writes them in every row, so 973 beside 1,198 shows a thousands mark.
        has_thousands |= any(len(each) > 1 and each.isdigit() for each in numbers) and any(
            "," in each for each in numbers
        )
    if marks == {","}:
        return ","
    return "." if marks == {"."} or (not marks and has_thousands) else None


def read_column(cells: Sequence[str], default_unit: str, mark: DecimalMark) -> ColumnValues:
    """In base units. A cell's own unit comes before `default_unit`."""
    numbers = [written(cell) for cell in cells]
    stated = list(dict.fromkeys(each.unit for each in numbers if each and each.unit))
    bare = [index for index, each in enumerate(numbers) if each and not each.unit]
    problems = []
    if not default_unit and len(stated) == 1 and bare:
        default_unit = stated[0]
        problems.append(
            (bare[0], f"{cells[bare[0]]!r} has no unit, and is read in {default_unit} like its neighbours")
        )
    unit = unit_of(default_unit or next(iter(stated), ""))
    values: list[float | None] = [None] * len(cells)
    for index, each in enumerate(numbers):
        if not each:
            continue
        if (number := each.number(mark)) is None:
            problems.append(
                (index, f"{cells[index]!r} is left out: its mark may be decimal or for thousands")
            )
        elif unit_of(each.unit or default_unit) != unit:
            problems.append((index, f"{cells[index]!r} is left out: its unit is missing or of another kind"))
        else:
            values[index] = _in_base_units(number, each, default_unit)
    return ColumnValues(unit, values, problems)


def _in_base_units(number: Decimal, cell: Written, default_unit: str) -> float:
    unit = cell.unit or default_unit
    # In a column of MiB, the M of 416.86M only repeats the unit.
    repeats_unit = unit_of(unit) in ("B", "B/s") and not cell.unit and unit[0].upper() == cell.prefix.upper()
    value = float(number.scaleb(0 if repeats_unit else _EXPONENTS.get(cell.prefix, 0)))
    return to_base(value, unit)[0] if unit else value


def _readings(digits: str) -> dict[str, str]:
    """The number in Python's spelling, for each decimal mark with which it makes sense."""
    if digits.isdigit():
        return {".": digits, ",": digits}
    return {
        mark: digits.replace(other, "").replace(mark, ".")
        for mark, other in (".,", ",.")
        if digits[-1].isdigit() and _GROUPED[mark].fullmatch(digits)
    }
