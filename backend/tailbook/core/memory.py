"""Readies a server process's memory, before and after its modules are imported."""

import gc


def expect_imports() -> None:
    """Until `settle`. Imports make many objects and no garbage, which would be walked again and again."""
    gc.set_threshold(500_000)


def settle() -> None:
    # What exists by now lasts, and would slow every full collection and the exit.
    gc.freeze()
    gc.set_threshold(20_000)  # more objects than a usual request makes, nearly all of which it frees itself
    # glibc returns freed memory to the kernel at once, until it has seen a large block freed; see mallopt(3).
    # Each array of a long series would otherwise be faulted in anew.
    bytes(4 * 2**20)
