"""Options that several commands share, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

Command = Callable[..., None]


def shared(name: str, read: Callable[..., object]) -> Callable[[Command], Command]:
    """Puts the parameters of `read` in place of the command's parameter `name`, which gets its result."""
    options = inspect.signature(read).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**values: Any) -> None:
            result = read(**{option: values.pop(option) for option in options})
            command(**values, **{name: result})

        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (options.values() if own.name == name else [own])
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
