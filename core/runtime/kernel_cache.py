"""Where compiled kernels are kept."""

import atexit
import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from platformdirs import user_cache_path

from core.runtime import compiling

# The file that says that a cache holds every kernel.
COMPLETE = "compiled"


def cache_name(package: Path) -> str:
    """A name that changes with the processor, and with every source file of the package.

    numba checks only a kernel's own file, and would run stale callees and constants from others.
    """
    processor = get_host_cpu_name(), get_host_cpu_features().flatten()
    digest = hashlib.sha256(f"{package} {numba.__version__} {processor}".encode())
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"kernels-{digest.hexdigest()[:16]}"


def _usable(directory: Path) -> Path:
    """The directory if it is complete or can be filled, or else one that lasts for this run."""
    with contextlib.suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        if (directory / COMPLETE).exists() or os.access(directory, os.W_OK):
            return directory
    root = tempfile.mkdtemp(prefix="sepset-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return _usable(Path(root) / directory.name)


_ROOT = Path(os.environ.get("SEPSET_CACHE_DIR") or user_cache_path("sepset"))
CACHE_DIRECTORY = _usable(_ROOT / cache_name(Path(__file__).parents[1]))


def _lock(path: Path) -> contextlib.AbstractContextManager[object]:
    from filelock import FileLock  # It is slow to import, and a full cache needs none.

    return FileLock(path)


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    """numba's own locators pass over a directory that they could only read."""

    @classmethod
    def from_function(cls, function: Any, source: str) -> "_Locator":
        return cls(function, source)

    def get_cache_path(self) -> str:
        return str(CACHE_DIRECTORY / self.get_suitable_cache_subpath(self._py_file))


class _Files(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of one function, in our directory, and safe for several processes to fill."""

    _impl_class = _Files

    def lock_name(self, signature: Any) -> str:
        name = f"{self._py_func.__module__}.{self._py_func.__name__}{signature}"
        return f"locks/{hashlib.sha256(name.encode()).hexdigest()[:16]}"

    @contextlib.contextmanager
    def turn_for(self, signature: Any, codegen: Any) -> Iterator[None]:
        """If the code is not here yet, one process compiles it, and the others wait to load it."""
        with contextlib.ExitStack() as stack:
            if self._index_key(signature, codegen) not in self._cache_file._load_index():
                stack.enter_context(compiling.waiting())
                with contextlib.suppress(OSError):
                    stack.enter_context(_lock(CACHE_DIRECTORY / self.lock_name(signature)))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which takes longer than a small analysis.
        with contextlib.suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Unlocked, two processes could give one file name to code for different types. On a
        # read-only or full disk the kernel still runs, from memory.
        with contextlib.suppress(OSError), _lock(CACHE_DIRECTORY / "saving"):
            super().save_overload(signature, compiled)
