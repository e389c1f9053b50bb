"""A pin names a view and its query, a `name: value` a line. It holds no numbers, so it stays live."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from tailbook.analysis.selectors import Selector
from tailbook.core.errors import BadInput, NotFound
from tailbook.reports import limits, prose
from tailbook.results.markup import fenced

View = Literal["charts", "compare", "sweep", "layers"]

_SELECTING = ("select", "base", "candidate", "reference")


@dataclass(frozen=True)
class Pin:
    view: View
    title: str
    query: Mapping[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> Self:
        _check_length(text)
        query: dict[str, list[str]] = {}
        for line in filter(None, map(str.strip, text.split("\n"))):
            name, colon, value = line.partition(":")
            if not colon:
                raise BadInput("pin", f"{line[:80]!r} is not a line like `select: 12`")
            query.setdefault(name.strip().lower(), []).append(_unquoted(value.strip()))
        named = [name.lower() for name in query.pop("show", [])]
        for view in get_args(View):
            if named == [view]:
                title = " ".join(query.pop("title", []))
                return cls(view, title, query)
        raise BadInput("pin", f"needs one line `show:` with one of {', '.join(get_args(View))}")

    @property
    def text(self) -> str:
        fields: dict[str, list[str]] = {"show": [self.view], "title": [self.title] if self.title else []}
        fields.update(self.query)
        return "\n".join(f"{name}: {_quoted(value)}" for name, values in fields.items() for value in values)

    @property
    def markdown(self) -> str:
        _check_length(self.text)
        return fenced(self.text, prose.PIN_LANGUAGE)

    @property
    def selectors(self) -> list[Selector]:
        """Those that can be read. The view itself explains the others."""
        return readable(text for name in _SELECTING for text in self.query.get(name, []))

    def confined_to(self, runs: Mapping[str, list[int]]) -> Self:
        """The pin with no selector that could find other runs than those given for it."""

        def fixed(text: str) -> str:
            selector = _selector(text)
            if not selector:
                return text
            if selector.text not in runs:
                raise NotFound(f"No run matched {selector.text}.")
            return selector.fixed_to(runs[selector.text][0])

        selecting = {name: list(map(fixed, self.query[name])) for name in _SELECTING if name in self.query}
        return replace(self, query={**self.query, **selecting})


def selectors_in(pin_texts: Iterable[str]) -> list[Selector]:
    selectors = []
    for text in pin_texts:
        with suppress(BadInput):  # such a pin is drawn as its explanation, and selects nothing
            selectors += Pin.parse(text).selectors
    return selectors


def readable(selector_texts: Iterable[str]) -> list[Selector]:
    return [selector for text in selector_texts if (selector := _selector(text))]


def _selector(text: str) -> Selector | None:
    try:
        return Selector.parse(text)
    except ValueError:
        return None


def _check_length(text: str) -> None:
    if len(text) > limits.PIN_CHARACTERS:
        raise BadInput("pin", f"may have {limits.PIN_CHARACTERS:,} characters")


def _quoted(value: str) -> str:
    is_plain = value and value.isprintable() and value == value.strip() and not value.startswith('"')
    return value if is_plain else json.dumps(value)


def _unquoted(written: str) -> str:
    if not written.startswith('"'):
        return written
    try:
        value: str = json.loads(written)
        value.encode()  # JSON can spell half a surrogate pair
    except ValueError:
        raise BadInput("pin", f"{written[:80]!r} starts with a quote, but is not a JSON string") from None
    if "\0" in value:
        raise BadInput("pin", "holds a NUL character")
    return value
