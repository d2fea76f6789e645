"""How kernels are compiled, cached and stopped.

Everything declared here is also plain Python: an `inner` function whenever Python calls it, and a
kernel under NUMBA_DISABLE_JIT=1.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, overload
from numpy.typing import NDArray

from core.runtime.arrays import Bytes
from core.runtime.kernel_cache import KernelCache
from core.runtime.linking import PART, WHOLE

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and fused, but infinity and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Reference counts on every array of a tuple would cost more than most of our inner calls.
    "_nrt": False,
}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": PART}


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, self._cache.turn_for(signature, self.targetctx.codegen()):
            return super().compile(signature)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached, and releases the GIL.

    Compiled code cannot allocate or return an array: its caller hands it the scratch it needs.
    """
    compiled = numba.njit(nogil=True, pipeline_class=WHOLE, **_OPTIONS)(function)
    if not isinstance(compiled, CPUDispatcher):
        # Compiled code divides by zero in silence, and so must its plain form.
        return np.errstate(all="ignore")(function)
    compiled.__class__, compiled._cache = _Kernel, KernelCache(function)
    return cast(F, compiled)


class _Inner(CPUDispatcher):  # type: ignore[misc]
    """It has machine code only inside kernels, so a call from Python runs its source."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)


def inner(function: F, forceinline: bool = False) -> F:
    """Compile a function as part of each kernel that calls it."""
    compiled = numba.njit(forceinline=forceinline, **_INNER)(function)
    if isinstance(compiled, CPUDispatcher):
        compiled.__class__ = _Inner
    return cast(F, compiled)


def inlined(function: F) -> F:
    """An `inner` function small or hot enough to be merged into each caller."""
    return inner(function, forceinline=True)


_IMPLEMENTATIONS: dict[tuple[Callable[..., Any], type], Callable[..., Any]] = {}


def operation(default: F) -> F:
    """Declare a function whose body is chosen by its first argument's NamedTuple class.

    The decorated body serves the classes that give none of their own with `implements`.
    """

    @wraps(default)
    def declared(*arguments: Any) -> Any:
        return body_for(type(arguments[0]))(*arguments)

    def body_for(cls: type) -> Callable[..., Any]:
        return _IMPLEMENTATIONS.get((declared, cls), default)

    def choose(*arguments: Any) -> Callable[..., Any]:
        return body_for(arguments[0].instance_class)

    overload(declared, strict=False, jit_options=_INNER)(choose)
    return cast(F, declared)


def implements(declared: Callable[..., Any], *classes: type) -> Callable[[F], F]:
    """Give `classes` their own body for an `operation`."""

    def register(body: F) -> F:
        for cls in classes:
            _IMPLEMENTATIONS[declared, cls] = body
        return body

    return register


def primitive(returns: Any, generate: Callable[..., Any]) -> Callable[[F], F]:
    """In compiled code, replace a function by the LLVM instructions that `generate` emits."""

    def declare(function: F) -> F:
        typing = {"key": function, "generic": lambda _, types, __: signature(returns, *types)}
        template = type(function.__name__, (AbstractTemplate,), typing)
        infer_global(function, numba.types.Function(template))
        lower_builtin(function, numba.types.VarArg(numba.types.Any))(generate)
        return function

    return declare


def call_llvm(builder: Any, name: str, returns: Any, arguments: list[Any]) -> Any:
    kind = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _atomic_read(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    array = context.make_array(call.args[0])(context, builder, arguments[0])
    value = builder.load_atomic(array.data, "monotonic", 1)
    return builder.icmp_unsigned("!=", value, value.type(0))


@primitive(numba.types.boolean, _atomic_read)
def is_raised(flag: Bytes) -> bool:
    """Read a flag that another thread sets. LLVM would hoist a plain read out of its loop."""
    return bool(flag[0])


def _prefetch(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    array = context.make_array(call.args[0])(context, builder, arguments[0])
    # For reading, into the nearest cache, as data.
    given = [builder.gep(array.data, [arguments[1]]), *map(ir.IntType(32), (0, 3, 1))]
    call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), given)
    return context.get_dummy_value()


@primitive(numba.types.none, _prefetch)
def prefetch(array: NDArray[Any], index: int) -> None:
    """Start to fetch a cell from memory, without waiting for it. Any index is harmless."""


def _short_loops(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    for attribute in ("optsize", "noimplicitfloat", "noinline"):
        builder.function.attributes.add(attribute)
    return context.get_dummy_value()


@primitive(numba.types.none, _short_loops)
def expect_short_loops() -> None:
    """Have the caller compiled with its loops as written, and apart from its own callers.

    To prepare an unrolled or vectorised loop takes longer than a loop of a few steps does.
    """
