"""Array types. Kernels compile once for each dtype, so the whole project keeps to these."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Bools = NDArray[np.bool_]
# Variable numbers in tables of p * p cells, where width matters.
Shorts = NDArray[np.int16]
# The numbers that vector instructions take in one step of a loop.
LANES = 32


def for_kernel(values: Floats) -> Floats:
    """Doubles, in C order and writable, or numba would compile a kernel once more for them."""
    is_plain = values.flags.carray and values.dtype == np.float64
    return values if is_plain else np.array(values, np.float64, order="C")


def vector_rows(count: int, length: int) -> Floats:
    """Scratch rows, lengthened and aligned so that a loop over one is all vector instructions."""
    length, line = -(-length // LANES) * LANES, 64
    cells = np.empty(count * length + line)
    start = -cells.ctypes.data % line // cells.itemsize
    return cells[start : start + count * length].reshape(count, length)
