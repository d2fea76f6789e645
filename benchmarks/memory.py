"""The memory of the processes that a benchmark has started. Linux only."""

from contextlib import suppress

import psutil


def descendants_megabytes() -> float:
    """Pages that they share count once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20
