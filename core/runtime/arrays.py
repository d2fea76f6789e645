"""Array types. Kernels compile once for each dtype, so the whole project keeps to these."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Bools = NDArray[np.bool_]
# Variable numbers in tables of p * p cells, where width matters.
Shorts = NDArray[np.int16]
