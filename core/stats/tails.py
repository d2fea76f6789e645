"""Chi-squared and F statistics as normal deviates, for use inside kernels.

Each function returns the z whose two-sided p-value is the statistic's upper tail. That keeps
tests of different sizes comparable, and in order long after their p-values have underflowed.
"""

import math
import re
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import scipy.special
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import get_cython_function_address
from scipy import LowLevelCallable
from scipy.special import cython_special

from core.runtime.arrays import Floats
from core.runtime.jit import inlined, inner, primitive

# Below this, a tail comes from the first term of its continued fraction, on the log scale.
_SMALLEST_TAIL = 1e-290
# From here on, Hill's expansion of Student's t agrees with the exact tail to eight digits.
_MANY_DEGREES = 20


def _special(name: str, arguments: int) -> Callable[..., float]:
    """A function of scipy.special. In kernels it is linked by name, so they can be cached."""
    # Which functions also exist in single precision, and so have a prefix, varies by version.
    exported = next(
        key
        for key, capsule in vars(cython_special)["__pyx_capi__"].items()
        if re.fullmatch(rf"(__pyx_fuse_\d)?{name}", key)
        and LowLevelCallable(capsule).signature.startswith("double (" + "double, " * arguments)
    )
    address = get_cython_function_address(cython_special.__name__, exported)
    llvmlite.binding.add_symbol(f"sepset_{name}", address)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        doubles = [context.cast(builder, value, kind, types.float64) for value, kind in typed]
        # Cython's functions take one more argument, which must be 0.
        passed = [*doubles, ir.IntType(32)(0)]
        shape = ir.FunctionType(ir.DoubleType(), [value.type for value in passed])
        return builder.call(get_or_insert_function(builder.module, shape, f"sepset_{name}"), passed)

    def in_python(*values: float) -> float:
        return float(getattr(scipy.special, name)(*values))

    return primitive(types.float64, call)(in_python)


_chi2_tail = _special("chdtrc", 2)
_f_tail = _special("fdtrc", 3)
_log_beta = _special("betaln", 2)
_normal_quantile = _special("ndtri", 1)
_normal_quantile_of_log = _special("ndtri_exp", 1)


@inner
def chi_squared_z(statistic: float, freedom: float) -> float:
    """`freedom` is positive, and may be fractional."""
    if statistic <= 0:
        return 0.0
    if freedom == 1 or statistic == math.inf:
        return math.sqrt(statistic)
    tail = _chi2_tail(freedom, statistic)
    if tail > _SMALLEST_TAIL:
        return abs(_normal_quantile(tail / 2))
    a, x = freedom / 2, statistic / 2
    return _z_of_log_tail(a * math.log(x) - x - math.lgamma(a) - math.log(x + 1 - a))


@inner
def f_z(statistic: float, numerator: float, denominator: float) -> float:
    """The degrees of freedom are positive; those of the denominator may be infinite."""
    if denominator > 1e9 or statistic <= 0 or statistic == math.inf:
        return chi_squared_z(statistic * numerator, numerator)
    if numerator == 1 and denominator >= _MANY_DEGREES:
        return _student_z(statistic, denominator)
    tail = _f_tail(numerator, denominator, statistic)
    if tail > _SMALLEST_TAIL:
        return abs(_normal_quantile(tail / 2))
    a, b = numerator / 2, denominator / 2
    odds = a * statistic / b
    density = a * math.log(odds) - (a + b) * math.log1p(odds) - _log_beta(a, b)
    return _z_of_log_tail(density - math.log(b - b * (a + b) / (b + 1) / (1 + odds)))


@inlined
def recorded_f_z(last: Floats, statistic: float, numerator: float, denominator: float) -> float:
    """`f_z`, which also leaves in `last` what `core.stats.interface.reference` returns."""
    last[0], last[1], last[2] = max(statistic, 0.0) * numerator, numerator, denominator
    return f_z(statistic, numerator, denominator)


def recorded(last: Floats, z: float) -> tuple[float, float, float]:
    """A test that finds nothing to measure gives a z of 0, and records nothing."""
    return (last[0], last[1], last[2]) if z else (0.0, math.nan, math.inf)


@inlined
def larger_of_two_z(z: float) -> float:
    """Šidák's correction, for the larger of two independent deviates."""
    tail = math.erfc(z / math.sqrt(2))
    return abs(_normal_quantile(tail * (1 - tail / 2))) if tail > _SMALLEST_TAIL else z


@inlined
def resampling_bias(is_redrawn: bool, freedom: float) -> float:
    """What to take from a chi-squared statistic, if its rows were drawn with replacement.

    Such a draw adds about 1 for each degree of freedom, so a test with many would nearly always
    reject. The first is left in, as it is in Fisher's z.
    """
    return max(freedom - 1, 0.0) if is_redrawn else 0.0


@inlined
def _student_z(t_squared: float, freedom: float) -> float:
    """Hill's expansion (CACM algorithm 395), many times quicker than the incomplete beta."""
    a = freedom - 0.5
    b, y = 48 * a * a, a * math.log1p(t_squared / freedom)
    correction = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b)
    return ((correction + y + 3) / b + 1) * math.sqrt(y)


@inlined
def _z_of_log_tail(log_tail: float) -> float:
    return -_normal_quantile_of_log(log_tail - math.log(2))
