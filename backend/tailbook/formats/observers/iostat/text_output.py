"""The text of sysstat's iostat."""

import re
from functools import lru_cache

from tailbook.formats.block import Block
from tailbook.formats.inputs import Source
from tailbook.formats.observers.iostat.columns import meaning
from tailbook.formats.observers.iostat.reports import CPU, Reports
from tailbook.formats.stream import DECIMAL, NEXT_LINE, decimal
from tailbook.formats.text import MARGIN, Text, compile_pattern
from tailbook.formats.timeline import STAMP, read_stamp

_FIRST_TITLE = r"(?:tps|[rwdf]/s|rrqm/s)"
_HEADER = (
    rf"avg-cpu:[ \t]+%user|Device:?[ \t]+{_FIRST_TITLE}[ \t]|{_FIRST_TITLE}[ \t][^\n]*[ \t]Device:?[ \t\r]*$"
)
_REPORT = rf"(?:{STAMP}{NEXT_LINE})?(?:{_HEADER})"
_BANNER = rf"Linux \d[^\n]*\([^\n]*(?:{NEXT_LINE}(?:\w+[ \t]+)?\(?(?:\d+ )?CPU\))?{NEXT_LINE}"
_PROMPT = rf"(?:[ -~]*[$#%] +)?(?:sudo )?iostat [^\n]*{NEXT_LINE}"
_LAUNCH = rf"1\d{{9}}\.\d+{NEXT_LINE}"  # `date +%s.%N` just before iostat
# A time in the words of any locale, such as "Heure: 19:13:32" or "2015年01月15日 19時13分32秒".
_LOCAL_TIME = re.compile(r"(?:.{0,25}\s)?(\d\d)\D{1,2}(\d\d)\D{1,2}(\d\d)[^\x00-\x7f]?(?: [A-Z+]\w{1,4})?")
_IS_HEADER = re.compile(_HEADER)
_CELL = re.compile(rf"({DECIMAL})([kMGTP%B]?)")
_PLAIN_CELLS = re.compile(rf"(?:{DECIMAL} )*+")


class IostatText(Block):
    format = "iostat"
    tool = "iostat"
    observer = "iostat"
    start = rf"(?:{_PROMPT}|{_LAUNCH})?{_BANNER}(?:[^\n]*\d[^\n]*{NEXT_LINE})?(?:{_HEADER})|{_REPORT}"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._reports = Reports()
        self._rows: list[int] = [0, 0]  # of the latest two reports
        self._shows_idle = False  # so there was no -z
        self._damaged_report = 0

    def read(self, text: Text) -> None:
        command, has_banner, launched = self.source.input.command, False, None
        if text.match(compile_pattern(rf"{MARGIN}{_LAUNCH}Linux")):
            launched = read_stamp(text.peek() or "")
            text.advance()
        if text.match(compile_pattern(rf"{MARGIN}{_PROMPT}Linux")):
            command = text.peek()
            text.advance()
        if (text.peek() or "").startswith("Linux "):
            has_banner = True
            text.advance()
            if (text.peek() or "").endswith("CPU)"):  # wrapped by mail
                text.advance()
            if (line := text.peek()) and not _IS_HEADER.match(line) and _stamp(line) is None:
                text.advance()  # a time that cannot be read must not part the banner from its report
        ends_in_stamp = False
        while (line := text.peek()) is not None:
            if _IS_HEADER.match(line):
                self._read_table(text, line)
                ends_in_stamp = False
            elif (stamp := _stamp(line)) is not None:
                self._reports.stamp(stamp)
                self._rows, ends_in_stamp = [self._rows[1], 0], True
                text.advance()
            else:
                break
        if text.last_line < self.first_line and line is not None:
            text.advance()
        is_short = self._rows[1] < self._rows[0] and (self._shows_idle or ends_in_stamp)
        if is_short or 0 < self._damaged_report == len(self._reports.stamps):
            self.warn("the last report breaks off, and is left out", text.last_line)
            self._reports.drop_last()
        if launched:
            self._reports.align(launched)
        self.found = self._reports.evidence(self, has_banner=has_banner, command=command)

    def _read_table(self, text: Text, header: str) -> None:
        text.advance()
        words, is_wrapped = header.split()[:100], False
        while (line := text.peek()) and len(words) < 100 and _continues_header(line[:500]):
            words, is_wrapped = words + line[:500].split(), True
            text.advance()
        is_cpu, is_name_last = words[0] == "avg-cpu:", words[-1].startswith("Device")
        titles = tuple(words[:-1] if is_name_last else words[1:])
        reports = len(self._reports.stamps)
        self._reports.section(titles[0])
        if len(self._reports.stamps) > reports:
            self._rows = [self._rows[1], 0]
        while (line := text.peek()) is not None and _is_row(cells := line[:2000].split(), is_cpu, line):
            number, width = text.line, len(titles) + (not is_cpu)
            text.advance()
            # Mail wraps long lines, and old versions put a long name on a line of its own.
            while len(cells) < width and (is_wrapped or len(cells) == 1) and (more := _numbers_ahead(text)):
                cells += more
                text.advance()
            if len(cells) > width and not is_name_last and not _CELL.match(cells[width]):
                del cells[width:]  # someone's remark
            device = CPU if is_cpu else cells.pop(-1 if is_name_last else 0)
            values = _values(titles, cells) if len(cells) == len(titles) else None
            if values is None or (text.peek() is None and not is_name_last and _is_cut(titles, cells)):
                self.warn("this row does not fit its heading, and is left out", number)
                self._damaged_report = len(self._reports.stamps)
            else:
                self._reports.add(device, titles, values)
                self._rows[1] += 1
                self._shows_idle = self._shows_idle or not any(values)
            if is_cpu:
                break


@lru_cache(maxsize=64)
def _continues_header(line: str) -> bool:
    return not _IS_HEADER.match(line) and all(
        word == "Device" or meaning(word)[2] for word in line.split(maxsplit=100)
    )


def _stamp(line: str) -> float | None:
    if (stamp := read_stamp(line)) is not None or (line.isascii() and line.count(":") < 2):
        return stamp
    local = _LOCAL_TIME.fullmatch(line)
    return read_stamp(":".join(local.groups())) if local else None


def _is_row(cells: list[str], is_cpu: bool, line: str) -> bool:
    if len(cells) > 2:
        return bool(_CELL.fullmatch(cells[1]) and _CELL.match(cells[2]))
    if read_stamp(line) is not None:
        return False
    if len(cells) == 2:
        return bool(re.fullmatch(r"\d+[.,]\d*", cells[1]))
    return not is_cpu and bool(
        re.fullmatch(r"[\w/]+[-/][\w/-]+\d*|[a-z]+\d\w*|(?:s|v|xv)d[a-z]*", line[:200])
    )


def _numbers_ahead(text: Text) -> list[str]:
    cells = (text.peek() or "")[:2000].split()
    return cells if cells and _CELL.fullmatch(cells[0]) else []


def _is_cut(titles: tuple[str, ...], cells: list[str]) -> bool:
    """Whether a final percentage has lost some of the decimals that the row's other numbers have."""
    first, last = (cell.replace(",", ".").partition(".")[2] for cell in (cells[0], cells[-1]))
    return titles[-1].startswith("%") and len(last) < len(first)


def _values(titles: tuple[str, ...], cells: list[str]) -> list[float] | None:
    joined = " ".join(cells) + " "
    if _PLAIN_CELLS.fullmatch(joined):
        return list(map(float, joined.replace(",", ".").split()))
    values = []
    for title, cell in zip(titles, cells, strict=True):
        if not (match := _CELL.fullmatch(cell)):
            return None
        # With -h a size carries its own multiple, whatever the heading says.
        power = "BkMGTP".find(match[2] or "%")
        values.append(decimal(match[1]) * (1024**power / meaning(title)[1] if power >= 0 else 1))
    return values
