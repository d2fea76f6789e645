"""Compiling the kernels ahead of the first request, by running small analyses."""

import multiprocessing
import sys
from collections.abc import Callable, Iterable, Sequence

import numba
from filelock import FileLock

from core.runtime.kernel_cache import CACHE_DIRECTORY, COMPLETE

Step = Callable[[], object]

_COMPILED = CACHE_DIRECTORY / COMPLETE


def warm_up(steps: Iterable[Step]) -> None:
    """Compile each kernel that the steps use, or load it from the cache."""
    for step in steps:
        step()


def fill_cache(make_steps: Callable[[], Sequence[Step]]) -> None:
    """Compile whatever the cache lacks. Processes that start together wait for the first."""
    if numba.config.DISABLE_JIT or _COMPILED.exists():
        return
    print("Compiling the kernels. This happens once, and takes about a minute.", file=sys.stderr)
    with FileLock(CACHE_DIRECTORY / "lock"):
        if not _COMPILED.exists():
            _from_both_ends(make_steps())
            _COMPILED.touch()


def _from_both_ends(steps: Sequence[Step]) -> None:
    """Two processes work towards each other, and then find the rest in the cache."""
    forking = multiprocessing.get_context("fork")
    helper = forking.Process(target=warm_up, args=(steps[::-1],), daemon=True)
    helper.start()
    warm_up(steps)
    helper.join()
