"""Quick looks at the rows, which spare plain Gaussian data from every pilot search."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.data.narrow import Deferred
from core.runtime.arrays import Floats, Ints, for_kernel
from core.runtime.jit import kernel

# Each look raises a false alarm about this often. That costs only time.
FALSE_ALARMS = 1e-3
# The look for curves takes as many rows as keep it to these multiplications, within these bounds.
_MULTIPLICATIONS = 2 * 10**8
_FEWEST_ROWS, _MOST_ROWS = 500, 20_000
_MOST_SUSPECTS = 50


class Margins(NamedTuple):
    """Of each column's observed values."""

    size: Floats
    mean: Floats
    deviation: Floats
    skewness: Floats
    excess_kurtosis: Floats
    autocorrelation: Floats


def margins_of(values: Floats | Deferred) -> Margins:
    if isinstance(values, Deferred):
        return Margins(*np.hstack([margins_of(column[None]) for column in values]))
    out = np.empty((len(Margins._fields), len(values)))
    _margins(for_kernel(values), out)
    return Margins(*out)


@kernel
def _margins(values: Floats, out: Floats) -> None:
    for v in range(len(values)):
        column, count, total = values[v], 0.0, 0.0
        for i in range(len(column)):
            is_seen = column[i] == column[i]
            count += 1.0 if is_seen else 0.0
            total += column[i] if is_seen else 0.0
        mean, second, third, fourth, lagged = total / count, 0.0, 0.0, 0.0, 0.0
        for i in range(len(column)):
            x = column[i] - mean if column[i] == column[i] else 0.0
            second += x * x
            third += x * x * x
            fourth += x * x * x * x
        for i in range(1, len(column)):
            product = (column[i] - mean) * (column[i - 1] - mean)
            lagged += product if product == product else 0.0
        variance = second / count
        out[0, v], out[1, v], out[2, v] = count, mean, math.sqrt(variance)
        out[3, v] = third / count / variance**1.5
        out[4, v] = fourth / count / variance**2 - 3
        out[5, v] = lagged / second


def critical_square(tests: float) -> float:
    """What a chi-squared statistic with 2 degrees of freedom, or fewer, seldom reaches."""
    return 2 * math.log(max(tests, 1) / FALSE_ALARMS)


def look_normal(margins: Margins) -> bool:
    """Jarque and Bera's test, with room for its long tail in small samples."""
    n = margins.size
    statistic = n / 6 * (margins.skewness**2 + margins.excess_kurtosis**2 / 4)
    return bool((statistic < critical_square(len(n)) * (1 + 25 / np.sqrt(n))).all())


def look_straight(values: Floats | Deferred, margins: Margins) -> bool:
    """Whether no normal column's square or cube adds to what its line says of another."""
    critical = critical_square(len(values) ** 2)
    suspects = _look_bent(values, margins, critical)
    # In a few rows of a wide table, one far cell can look like a bend. Fewer columns get more rows.
    if 0 < len(suspects) <= _MOST_SUSPECTS < len(values):
        theirs = Margins(*(part[suspects] for part in margins))
        suspects = _look_bent(values[suspects], theirs, critical)
    return not len(suspects)


def _look_bent(values: Floats | Deferred, margins: Margins, critical: float) -> Ints:
    """The columns of the pairs that seem to bend."""
    p, n = values.shape
    most = int(np.clip(_MULTIPLICATIONS // (3 * p * p), _FEWEST_ROWS, _MOST_ROWS))
    part = values[:, :: math.ceil(n / most)]
    powers = np.empty((3, *part.shape), np.float32)
    _powers(for_kernel(part), margins.mean, margins.deviation, powers)
    line, square, cube = powers @ powers[0].T / part.shape[1]
    own = np.maximum(line.diagonal(), 1e-6)
    slope = line / own[:, None]
    bends = sum((bend - slope * bend.diagonal()[:, None]) ** 2 for bend in (square, cube))
    left = np.maximum(own - slope * line, 1e-4)
    limit = critical * (1 + 10 / math.sqrt(part.shape[1]))
    is_bent = ~(part.shape[1] * bends / left < limit)
    return np.flatnonzero(is_bent.any(axis=0) | is_bent.any(axis=1))


@kernel
def _powers(values: Floats, mean: Floats, deviation: Floats, out: NDArray[np.float32]) -> None:
    """The first three Hermite polynomials, which are 0 where a cell is missing."""
    for v in range(len(values)):
        scale = 1 / deviation[v]
        for i in range(values.shape[1]):
            x = (values[v, i] - mean[v]) * scale
            out[0, v, i] = x if x == x else 0.0
            out[1, v, i] = (x * x - 1) * 0.5**0.5 if x == x else 0.0
            out[2, v, i] = x * (x * x - 3) * 6**-0.5 if x == x else 0.0
