"""What differed between the two sides of a comparison, besides their results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tailbook.analysis.parameters import as_text
from tailbook.measure.units import format_value

Kind = Literal["parameter", "label", "spec", "host", "setting", "collector"]

# A machine's name says nothing about its speed, and a missing tool shows as a missing version.
_UNTELLING = {"hostname", "user", "sudo", "missing_tools"}
_NAMING = ("path", "name")  # the field that identifies an entry of a list, such as a mount


@dataclass(frozen=True)
class Difference:
    kind: Kind
    name: str
    base: str | None
    candidate: str | None


def between(
    kind: Kind, base: Sequence[Mapping[str, object]], candidate: Sequence[Mapping[str, object]]
) -> list[Difference]:
    """Each side is several mappings, a trial or a run each; a name differs if its sets of values do."""
    before, after = _values(base), _values(candidate)
    return [
        Difference(kind, name, _listed(before.get(name)), _listed(after.get(name)))
        for name in sorted(before.keys() | after.keys())
        if set(before.get(name, [""])) != set(after.get(name, [""]))  # empty is as good as absent
    ]


def stable_facts(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """A host's facts under dotted names."""
    for name, value in facts.items():
        if name in _UNTELLING or value is None:
            continue
        if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
            value = dict(_named(entry, position) for position, entry in enumerate(value, 1))
        if isinstance(value, dict):
            yield from stable_facts(value, f"{prefix}{name}.")
        elif name.endswith("_bytes") and isinstance(value, int):
            # Rounded, because a machine's usable memory moves by a few pages between boots.
            yield prefix + name.removesuffix("_bytes"), format_value(value, "B")
        else:
            yield prefix + name, value


def _named(entry: Mapping[str, Any], position: int) -> tuple[str, dict[str, Any]]:
    rest = dict(entry)
    return next((str(rest.pop(name)) for name in _NAMING if name in entry), str(position)), rest


def _values(mappings: Iterable[Mapping[str, object]]) -> dict[str, dict[str, None]]:
    values: dict[str, dict[str, None]] = {}
    for mapping in mappings:
        for name, value in mapping.items():
            values.setdefault(name, {})[as_text(value)] = None
    return values


def _listed(values: Iterable[str] | None) -> str | None:
    return None if values is None else ", ".join(values)
