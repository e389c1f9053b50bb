"""Metric names: `source.name[.stat]{label=value,…}`. Standard library only, so it is cheap to import."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_PART = r"[A-Za-z0-9_-]+"
_PATTERN = re.compile(rf"\s*({_PART}(?:\.{_PART}){{0,2}})\s*(?:\{{(.*)\}})?\s*", re.DOTALL)
_LABEL = re.compile(r"\s*([\w.-]+)\s*=((?:\\.|[^,\\])*)(?:,|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Metric:
    """What was measured. `stat` is None for a plain value, such as a rate, and for a whole distribution."""

    source: str
    name: str
    stat: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> str:
        path = ".".join(filter(None, (self.source, self.name, self.stat)))
        labels = ",".join(f"{name}={_escape(value)}" for name, value in sorted(self.labels.items()))
        return f"{path}{{{labels}}}" if labels else path

    def __hash__(self) -> int:
        return hash((self.source, self.name, self.stat, frozenset(self.labels.items())))


@dataclass(frozen=True)
class MetricPattern:
    """A metric as people write it: the source and any label may be left out."""

    path: tuple[str, ...]
    labels: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "MetricPattern":
        error = ValueError(f"{text!r} is not a metric; write one like fio.latency.p99{{op=read}}")
        match = _PATTERN.fullmatch(text)
        if not match:
            raise error
        inner, position, labels = (match[2] or "").strip(), 0, {}
        while position < len(inner):
            label = _LABEL.match(inner, position)
            if not label:
                raise error
            labels[label[1]] = re.sub(r"\\(.)", r"\1", label[2].strip())
            position = label.end()
        return cls(tuple(match[1].split(".")), labels)

    def matches(self, metric: Metric) -> bool:
        path = tuple(filter(None, (metric.source, metric.name, metric.stat)))
        return self.path in (path, path[1:]) and self.labels.items() <= metric.labels.items()


def _escape(value: str) -> str:
    return re.sub(r"([,\\])", r"\\\1", value)
