"""How kernels are compiled, cached and stopped."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numba
from numba.extending import intrinsic, overload
from platformdirs import user_cache_path

from core.arrays import Bytes
from core.linking import PART, WHOLE

F = TypeVar("F", bound=Callable[..., Any])


def _cache_directory() -> Path:
    """A directory named after every kernel source.

    numba checks only the caller's own file, and would run stale callees from other files.
    """
    digest = hashlib.sha256(f"{__file__} {numba.__version__}".encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"numba" in source or b"core.jit" in source:
            digest.update(source)
    root = os.environ.get("SEPSET_CACHE_DIR") or user_cache_path("sepset")
    return Path(root) / f"kernels-{digest.hexdigest()[:16]}"


CACHE_DIRECTORY = _cache_directory()
numba.config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = str(CACHE_DIRECTORY)

# Sums may be reordered and fused, but infinity and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Reference counts on every array of a tuple would cost more than most of our inner calls.
    "_nrt": False,
}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": PART}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached, and releases the GIL.

    Compiled code cannot allocate or return an array: its caller hands it the scratch it needs.
    """
    return cast(F, numba.njit(cache=True, nogil=True, pipeline_class=WHOLE, **_OPTIONS)(function))


def inner(function: F) -> F:
    """Compile a function that only compiled code may call; from Python it would crash."""
    return cast(F, numba.njit(**_INNER)(function))


def inlined(function: F) -> F:
    """An `inner` function small or hot enough to be merged into each caller."""
    return cast(F, numba.njit(forceinline=True, **_INNER)(function))


_IMPLEMENTATIONS: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def operation(default: F) -> F:
    """Declare a compiled function whose body is chosen by its first argument's NamedTuple class.

    The decorated body serves the classes that give none of their own with `implements`.
    """

    def choose(*arguments: Any) -> Callable[..., Any]:
        return _IMPLEMENTATIONS.get((default, arguments[0].instance_class), default)

    overload(default, strict=False, jit_options=_INNER)(choose)
    return default


def implements(declared: Callable[..., Any], *classes: type) -> Callable[[F], F]:
    """Give `classes` their own body for an `operation`."""

    def register(body: F) -> F:
        for cls in classes:
            _IMPLEMENTATIONS[declared, cls] = body
        return body

    return register


if TYPE_CHECKING:

    def is_raised(flag: Bytes) -> bool: ...

else:

    @intrinsic
    def is_raised(_typing_context, flag):
        """Read a flag that another thread sets. LLVM would hoist a plain read out of its loop."""

        def generate(context, builder, signature, arguments):
            array = context.make_array(signature.args[0])(context, builder, arguments[0])
            value = builder.load_atomic(array.data, "monotonic", 1)
            return builder.icmp_unsigned("!=", value, value.type(0))

        return numba.types.boolean(flag), generate
