"""Uncorrelated combinations of columns, some of which the others may determine."""

import numpy as np

from core.runtime.arrays import Floats


def whitening(products: Floats, negligible: float) -> Floats:
    """Rows W with W @ products @ W.T the identity. They span all but the negligible directions."""
    variances, directions = np.linalg.eigh(products)
    kept = variances > negligible
    return np.asarray((directions[:, kept] / np.sqrt(variances[kept])).T, np.float64)
