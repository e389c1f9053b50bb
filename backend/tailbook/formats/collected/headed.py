"""What the collectors' two formats share: a first line that names the source, and records to the end."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Evidence, Subject
from tailbook.formats.text import Text
from tailbook.formats.timeline import Timeline
from tailbook.measure.units import Unit

NAME = r"[a-z][a-z0-9_]{0,40}"
_LATE_SECONDS = 0.05  # hosts' clocks are not known more closely


class Headed(Block):
    tool = "collector"

    def read(self, text: Text) -> None:
        self.origin, *self.label_names = (text.peek() or "").split()[1:]
        text.advance()
        self.begin()
        while (line := text.peek()) is not None and not line.startswith(("tailbook-", "```")):
            try:
                self.add(line, text.line)
            except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
                self.warn("this line is cut short or garbled, and is left out", text.line)
            text.advance()
        self.found = self.evidence()

    @abstractmethod
    def begin(self) -> None:
        """Make room for the records."""

    @abstractmethod
    def add(self, line: str, number: int) -> None: ...

    @abstractmethod
    def evidence(self) -> list[Evidence]: ...

    def subject(
        self, name: str, unit: Unit | None, labels: Mapping[str, str] | None = None, line: int | None = None
    ) -> Subject:
        subject = super().subject(name, unit, labels, line)
        return replace(subject, metric=replace(subject.metric, source=self.origin))

    def timeline(self, stamps: Sequence[float]) -> Timeline | None:
        """Of the intervals between readings."""
        if len(stamps) < 2:
            return None
        if not (np.diff(stamps) > 0).all():
            self.warn(f"the host's clock went back while {self.origin} was read, so it gives no numbers")
            return None
        timeline = Timeline.of(self, stamps[1:], stamps[0])
        if timeline.origin and (late := stamps[0] - timeline.origin) > _LATE_SECONDS:
            self.warn(
                f"{self.origin} was read only from {late:.2f} s into the step, and its totals lack that time"
            )
        return timeline


def finite(text: str | float) -> float:
    if not abs(value := float(text)) < 2.0**64:
        raise ValueError(text)
    return value
