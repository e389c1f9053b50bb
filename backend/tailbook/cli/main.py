"""The entry point of `tailbook`. Most of a command's time is its start, which this shortens."""

import gc
import sys


def main() -> None:
    # Imports make many objects and no garbage, and at the usual threshold they are walked again and again.
    gc.set_threshold(500_000)
    # httpx imports a command line of its own, with Rich, Click and Pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from tailbook.cli import tree

    try:
        tree.run()
    finally:
        gc.freeze()  # or they are all walked once more at the exit
