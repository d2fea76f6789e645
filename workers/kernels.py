"""Compiling the kernels once, and loading them before a process forks."""

import gc
import sys

from filelock import FileLock

from core.analysis.registry import ANALYSES
from core.analysis.warm import fill_cache, warm_kernels
from core.jit import CACHE_DIRECTORY

_COMPILED = CACHE_DIRECTORY / "compiled"


def compile_kernels() -> None:
    """Compile whatever the cache lacks. Processes that start together wait for the first."""
    if _COMPILED.exists():
        return
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    print("Compiling the kernels. This happens once, and takes about a minute.", file=sys.stderr)
    with FileLock(CACHE_DIRECTORY / "lock"):
        if not _COMPILED.exists():
            fill_cache()
            _COMPILED.touch()


def preload() -> None:
    """Do now what a first job would otherwise wait for, so that forked children inherit it."""
    compile_kernels()
    warm_kernels()
    for analysis in ANALYSES.values():
        analysis.request.model_rebuild()
        analysis.result.model_rebuild()
    # A full collection would stall on these objects, and unshare their pages in every child.
    gc.freeze()
