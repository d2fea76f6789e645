"""The Gaussian BIC under known interventions (Hauser and Buehlmann, 2012).

A variable's cost is taken over the rows in which it was not set. In place of the context's node
come a constant for each context, which only marks its targets, and then each one's indicator, so
that a context may also shift a variable that it did not set.
"""

import math

import numpy as np

from core.data.moments.covariance import covariance, standardise
from core.data.moments.matrix import Moments
from core.data.rows import Rows
from core.models.errors import InvalidInput
from core.runtime.arrays import Bools
from core.runtime.limits import MB, Limits
from core.stats.gaussian.bic import Regimes

_MOST_IMPUTATIONS = 5
# A regime's rows may determine a variable. The ridge keeps every cost finite, and with the wider
# tolerance, for each row, it keeps rounding error from leading a search in circles.
_RIDGE, TOLERANCE = 1e-8, 1e-6


def regimes_of(moments: Moments, rows: Rows, targets: Bools, limits: Limits) -> Regimes:
    """`targets` is (contexts, variables). Variables set in the same contexts share a regime."""
    completions, nodes = moments.completions, len(rows.names) - 1
    assert completions
    is_set = np.zeros((nodes + 2 * len(targets), len(targets)), np.bool_)
    is_set[: targets.shape[1]] = targets.T
    patterns, regime = np.unique(is_set, axis=0, return_inverse=True)
    if (size := 8 * len(patterns) * len(is_set) ** 2) > limits.max_stack_bytes:
        message = (
            f"The interventions need {len(patterns)} matrices, {size / MB:,.0f} MB; the limit is "
            f"{limits.max_stack_bytes / MB:,.0f} MB. Choose fewer `variables`."
        )
        raise InvalidInput("stack_too_large", message)

    codes = rows.values[-1].astype(np.int64)
    weights = rows.row_weights * (1 if moments.times is None else moments.times)
    shares = np.bincount(codes, weights, len(targets)) / weights.sum()
    versions = [
        completions.values(draw, imputation, moments.offsets[:nodes])
        for draw in range(completions.draws)
        for imputation in range(min(completions.imputations, _MOST_IMPUTATIONS))
    ]
    means = np.hstack((np.zeros((len(targets), nodes + len(targets))), np.eye(len(targets))))
    covariances = np.zeros((len(patterns), len(is_set), len(is_set)))
    for code in np.flatnonzero(shares):
        values = np.hstack([version[:, codes == code] for version in versions])
        own = np.tile(weights[codes == code], len(versions))
        means[code, :nodes] = values @ own / own.sum()
        within = shares[code] * covariance(values - means[code, :nodes, None], own)
        covariances[~patterns[:, code], :nodes, :nodes] += within
    for matrix, kept in zip(covariances, shares * ~patterns, strict=True):
        centred = means - kept @ means / max(kept.sum(), math.ulp(1))
        matrix += (centred.T * kept) @ centred
        constant = np.flatnonzero(matrix.diagonal() < 1e-20 * covariances[0].diagonal())
        matrix[constant] = matrix[:, constant] = 0
    correlations = np.array([standardise(matrix)[0] for matrix in covariances])
    sizes = ~patterns @ np.bincount(codes, weights > 0, len(targets))
    ridges = np.where(sizes > nodes + 2, _RIDGE, 1 / sizes.clip(1))[:, None, None]
    correlations = (correlations + ridges * np.eye(len(is_set))) / (1 + ridges)
    return Regimes(correlations, moments.n_score * (~patterns @ shares), regime.ravel())
