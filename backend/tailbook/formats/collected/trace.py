"""`tailbook-trace`: the maps of library/collectors/bpf.sh, which only grow and are printed every interval."""

import json
import re
from collections.abc import Mapping

from tailbook.formats.collected.growth import Growth
from tailbook.formats.collected.headed import NAME, Headed, finite
from tailbook.formats.collected.layers import Layer
from tailbook.formats.evidence import Evidence, Figure
from tailbook.formats.timeline import Timeline, taken_at

_GROWING = ("count", "sum", "errors", "programs", "bytes", "events", "lost")
_UPTIME_STEP = 0.01  # seconds, to which /proc/uptime rounds down


class Trace(Headed):
    format = "tailbook-trace"
    start = rf"tailbook-trace:(?: {NAME}){{1,3}}[ \t\r]*$"

    def begin(self) -> None:
        self._stamps: list[float] = []
        self._maps = {name: Growth() for name in _GROWING}
        self._names: dict[tuple[str, str], str] = {}
        self._facts: dict[str, str] = {}
        self._boot = 0.0  # Unix time at which the kernel's clock was 0
        self._pending: list[float] = []  # when requests began whose end was not seen
        self._is_exiting = False
        self._dropped = 0
        self._has_ended = False

    def add(self, line: str, number: int) -> None:
        if line.startswith('{"type": "lost_events"'):  # some versions print the count in hexadecimal
            self._dropped += 1
        elif line.startswith("{"):
            record = json.loads(line, strict=False)
            if record["type"] == "printf":
                self._tick(record["data"])
            elif record["type"] == "cat":
                self._read_until(self._boot + finite(record["data"].split()[0]) + _UPTIME_STEP)
            elif record["type"] == "map":
                ((name, value),) = record["data"].items()
                self._add_map(name.removeprefix("@tb_"), value)
            elif record["type"] != "attached_probes":
                self._dropped += 1
        elif named := re.fullmatch(r"name (\w+) (\d+) (\S+)", line):
            self._names[named[1], named[2]] = named[3]
        elif line.startswith("end "):
            self._stamps.append(finite(line[4:]))
            self._has_ended = True
        else:
            key, value = line.split()
            self._facts[key] = value

    def _tick(self, text: str) -> None:
        if text == "tb_printed":  # any maps before the next tick are those that bpftrace prints as it exits
            self._is_exiting = True
            return
        _, stamp, nanoseconds = text.split()
        self._boot = finite(stamp) - finite(nanoseconds) / 1e9
        self._stamps.append(float(stamp))
        self._is_exiting = False

    def _read_until(self, ended: float) -> None:
        """Maps that were read only once the step had begun may hold its first events, so end no interval."""
        if len(self._stamps) > 1 and taken_at(self, self._stamps[-1], ended) > self._stamps[-1]:
            self._stamps.pop()

    def _add_map(self, name: str, value: int | Mapping[str, int]) -> None:
        entries = value if isinstance(value, Mapping) else {"": value}
        if name == "pending":
            self._pending = [self._boot + finite(begun) / 1e9 for begun in entries.values()]
        elif name in self._maps:
            is_at_exit = self._is_exiting or len(self._stamps) < 2
            self._maps[name].add(max(len(self._stamps) - (1 if is_at_exit else 2), 0), entries)
        if len(entries) >= finite(self._facts.get("limit", 2**63)):
            self.warn(f"a map is full at {len(entries):,} keys, so events are lost; narrow the target")

    def evidence(self) -> list[Evidence]:
        if not self._has_ended:
            self.warn("the tracer did not end in order, so it gives no numbers", self.last_line)
            return []
        if not (timeline := self.timeline(self._stamps)):
            return []
        layer = Layer(self, timeline, self._maps, self._names, self._facts.get("machine", ""))
        return layer.evidence() + self._losses(timeline)

    def _losses(self, timeline: Timeline) -> list[Evidence]:
        if self._dropped:
            self.warn(
                f"bpftrace reported {self._dropped} losses or errors; intervals or events may be missing"
            )
        given = self.source.input
        end = given.started + given.seconds if given.started and given.seconds else self._stamps[-2]
        lost = self._maps["lost"].total() + sum(begun < end for begun in self._pending)
        if not lost:
            return []
        self.warn(f"the end of {lost:,} events was not seen, so {self.origin}'s counts are that much too low")
        return [Figure(self.subject("lost_events", "count").scalar(lost), timeline.basis, "add")]
