"""What an entry point does to its process. Importing sepset changes nothing."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def limit_blas_threads() -> None:
    """BLAS threads in several processes fight over the cores, so `Context.map` shares out work.

    BLAS reads its setting once, so this must come before the first import of numpy.
    """
    for library in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(library, "1")


def reuse_freed_memory() -> None:
    """Let the process keep up to 62 MB that it has freed, as new pages are slow to come by.

    glibc keeps twice the size of the largest block under 32 MB that it has seen freed. This block
    is never touched, so it takes no memory.
    """
    bytes(31 * 2**20)


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("sepset does without pandas", name=name)


def hide_pandas() -> None:
    """We never use it, but pyarrow imports it wherever it is installed, which takes a second."""
    sys.meta_path.insert(0, _NoPandas())


@contextmanager
def loading() -> Iterator[None]:
    """Imports make a million objects that stay, so looking for cycles among them is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
