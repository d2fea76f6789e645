"""Where compiled kernels are kept."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from platformdirs import user_cache_path


def cache_name(package: Path) -> str:
    """A name that changes with every source file of the package.

    numba checks only a kernel's own file, and would run stale callees and constants from others.
    """
    digest = hashlib.sha256(f"{package} {numba.__version__}".encode())
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"kernels-{digest.hexdigest()[:16]}"


_ROOT = Path(os.environ.get("SEPSET_CACHE_DIR") or user_cache_path("sepset"))
CACHE_DIRECTORY = _ROOT / cache_name(Path(__file__).parents[1])


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of one function, in our directory, and safe for several processes to fill."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # numba reads the setting only here, so other users of numba keep their own.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_DIRECTORY)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = theirs

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Unlocked, two processes could give one file name to code for different types.
        with FileLock(CACHE_DIRECTORY / "saving"):
            super().save_overload(signature, compiled)
