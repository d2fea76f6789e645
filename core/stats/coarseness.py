"""The dependence that is left when a measurement is conditioned on through a rating of it.

A rating cut from a normal variable holds only part of its variance, so conditioning on the rating
does not quite separate what the variable itself would.
"""

import math

import numpy as np
from scipy.special import ndtri

from core.data.rows import Rows
from core.data.statistics import Correlations
from core.graph.implied import Claim
from core.runtime.arrays import Floats

# Ratings that leave less variance than this in some direction cannot have been cut so.
_LEAST_EIGENVALUE = 0.01


def lost_shares(rows: Rows) -> Floats:
    """For each ordinal, the share of a normal variable's variance that its levels would lose."""
    lost = np.zeros(len(rows.names))
    for v in (v for v, kind in enumerate(rows.types) if kind == "ordinal"):
        seen = ~np.isnan(rows.values[v])
        _, codes = np.unique(rows.values[v, seen], return_inverse=True)
        shares = np.bincount(codes, rows.row_weights[seen] / rows.row_weights[seen].sum())
        cuts = ndtri(np.cumsum(shares[:-1]).clip(max=1))
        densities = np.pad(np.exp(-(cuts**2) / 2) / math.sqrt(2 * math.pi), 1)
        lost[v] = 1 - np.sum(np.diff(densities) ** 2 / shares)
    return lost


def leaks(correlations: Correlations, lost: Floats, claim: Claim) -> Floats:
    """The size of x's partial correlation with each other variable, were the claim true before
    the cuts. It is the gap between an errors-in-variables regression and a plain one.
    """
    x, given, others = claim
    if not lost[given].any():
        return np.zeros(len(others))
    matrix, blocks = correlations.matrix, correlations.blocks
    columns = np.intersect1d(np.flatnonzero(np.isin(blocks.owners, given)), blocks.leading_columns)
    among = matrix[np.ix_(columns, columns)]
    uncut = among - np.diag(lost[blocks.owners[columns]])
    if np.linalg.eigvalsh(uncut).min(initial=1.0) < _LEAST_EIGENVALUE:
        return np.zeros(len(others))
    across = matrix[np.ix_(columns, blocks.offsets[[x, *others]])]
    slopes = np.linalg.solve(among, across)
    gaps = across[:, 0] @ (np.linalg.solve(uncut, across) - slopes)[:, 1:]
    left = np.maximum(1 - (across * slopes).sum(axis=0), 1e-12)
    return np.asarray(np.abs(gaps) / np.sqrt(left[0] * left[1:]))
