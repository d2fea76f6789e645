"""Wishart draws."""

import numpy as np

from core.runtime.arrays import Floats


def bartlett_factor(size: int, freedom: float, random: np.random.Generator) -> Floats:
    """A such that A @ A.T is Wishart on the identity. `freedom` may be fractional or small."""
    rank = min(size, int(np.ceil(freedom)))
    factor = np.tril(random.standard_normal((size, rank)), -1)
    np.fill_diagonal(factor, np.sqrt(random.chisquare(freedom - np.arange(rank))))
    return factor
