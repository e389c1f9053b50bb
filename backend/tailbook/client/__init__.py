"""Tailbook from Python: `from tailbook.client import Tailbook`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tailbook.client.api import Refused, Unavailable
    from tailbook.client.notebook import Tailbook

__all__ = ["Refused", "Tailbook", "Unavailable"]


def __getattr__(name: str) -> object:
    # The command line imports this package with no use for the models, and the server with none for httpx.
    if name in __all__:
        return getattr(import_module(f"{__name__}.{'notebook' if name == 'Tailbook' else 'api'}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
