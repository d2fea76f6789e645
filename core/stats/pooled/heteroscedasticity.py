"""How much two categories' spreads rise and fall together, given a conditioning set.

A level's variance follows from its chance. Where the set makes both variables uncertain, chance
alone correlates them more than their average variances would allow for.
"""

from typing import NamedTuple

import numpy as np

from core.data.moments.matrix import Moments, Profile
from core.runtime.arrays import Floats
from core.runtime.jit import inner
from core.stats.pooled.residuals import Residuals
from core.stats.pooled.vectors import add, dot

# Fitted chances can pass 0 or 1, which would make a variance negative.
LEAST_VARIANCE = 0.02


class Heteroscedasticity(NamedTuple):
    # As in `Profile`; `scores` has no rows of data if there is no profile.
    scores: Floats
    slopes: Floats
    coefficients: Floats
    fitted: Floats
    # x's and y's variance in each row, over its mean.
    x_variances: Floats
    y_variances: Floats


def heteroscedasticity(moments: Moments) -> Heteroscedasticity:
    q = len(moments.correlation)
    profile = moments.profile or Profile(np.empty((q, 0)), np.empty(0))
    fitted, x_variances, y_variances = np.empty((3, profile.scores.shape[1]))
    return Heteroscedasticity(
        profile.scores, profile.slopes, np.empty(q), fitted, x_variances, y_variances
    )


@inner
def fit_variances(
    model: Heteroscedasticity,
    given: Residuals,
    size: int,
    first: int,
    middle: int,
    last: int,
    out: Floats,
) -> None:
    """For the variable with the columns first:last, of which those before `middle` lead.

    Its variance is its expected squared distance from the centre, less that of its fitted value.
    """
    coefficients, fitted = model.coefficients, model.fitted
    out[:] = middle - first
    for column in range(first, last):
        coefficients[:size] = 0.0
        for t in range(size):
            loading = 0.0
            for s in range(t + 1):
                loading += given.coefficients[t, s] * given.correlation[given.columns[s], column]
            for s in range(t + 1):
                coefficients[s] += loading * given.coefficients[t, s]
        fitted[:] = 0.0
        for s in range(size):
            add(fitted, coefficients[s], model.scores[given.columns[s]])
        slope, leads = model.slopes[column], 1.0 if column < middle else 0.0
        for i in range(len(out)):
            out[i] += fitted[i] * (slope - leads * fitted[i])
    total = 0.0
    for i in range(len(out)):
        out[i] = out[i] if out[i] > LEAST_VARIANCE else LEAST_VARIANCE
        total += out[i]
    scale = len(out) / total
    for i in range(len(out)):
        out[i] *= scale


@inner
def variance_ratio(model: Heteroscedasticity) -> float:
    """The variance of the two variables' correlations, over that for even spreads."""
    return dot(model.x_variances, model.y_variances) / len(model.fitted)
