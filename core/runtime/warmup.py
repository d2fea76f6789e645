"""Compiling or loading the kernels ahead of the first request, by running small analyses."""

import multiprocessing
import sys
from collections.abc import Callable, Iterable, Sequence

import numba

from core.runtime.kernel_cache import CACHE_DIRECTORY, COMPLETE

Step = Callable[[], object]
Steps = Callable[[], Sequence[Step]]

_COMPILED = CACHE_DIRECTORY / COMPLETE
_loaded: set[Steps] = set()


def is_compiled() -> bool:
    return bool(numba.config.DISABLE_JIT) or _COMPILED.exists()


def _run(steps: Iterable[Step]) -> None:
    for step in steps:
        step()


def load_if_compiled(make_steps: Steps) -> None:
    """Load the steps' kernels, once, unless that could mean waiting for them to compile."""
    if make_steps not in _loaded and is_compiled():
        _loaded.add(make_steps)
        _run(make_steps())


def compile_all(steps: Iterable[Step]) -> None:
    """The steps use every kernel that this process has not yet."""
    _run(steps)
    _COMPILED.touch()


def fill_cache(make_steps: Steps) -> None:
    """Two processes work towards each other, and then find the rest in the cache."""
    if is_compiled():
        return
    print("Compiling the kernels. This happens once, and takes a few minutes.", file=sys.stderr)
    steps, forking = make_steps(), multiprocessing.get_context("fork")
    helper = forking.Process(target=_run, args=(steps[::-1],), daemon=True)
    helper.start()
    compile_all(steps)
    helper.join()
