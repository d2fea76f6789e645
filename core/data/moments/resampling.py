"""Resamples of a correlation matrix: from reweighted rows, or as Wishart draws."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from core.data.moments.covariance import covariance, standardise
from core.data.moments.redundancy import refuse_constant
from core.data.moments.wishart import bartlett_factor
from core.data.resampling import draw_times, is_redrawn, keeps_size
from core.data.rows import FEWEST_ROWS, Rows, check_size, kish_size
from core.data.statistics import Draw
from core.models.stability import Scheme
from core.runtime.arrays import Floats

if TYPE_CHECKING:
    from core.data.moments.matrix import Moments


def row_resampler(full: Moments, rows: Rows, scheme: Scheme) -> Draw:
    assert full.completions
    # Weighting is several times quicker when each column lies in one piece.
    columns = full.completions.columns
    columns = replace(columns, values=np.ascontiguousarray(columns.values))
    completions = replace(full.completions, columns=columns)
    source = replace(full, is_redrawn=is_redrawn(scheme), completions=completions)
    return lambda random: _reweighted(source, rows, scheme, random)


def _reweighted(full: Moments, rows: Rows, scheme: Scheme, random: np.random.Generator) -> Moments:
    """One complete version of the data is drawn too, so that resamples vary as imputations do."""
    times, completions = draw_times(rows, scheme, full.n_score, random), full.completions
    assert completions
    version = random.integers(completions.draws * completions.imputations)
    values = completions.values(*divmod(int(version), completions.imputations))
    weights = times if rows.weights is None else times * rows.weights
    correlation, scale = standardise(covariance(values, weights))
    if not scale.all():
        # A category may lose a level, or all but one, and is then unrelated to the rest.
        constant = np.flatnonzero(scale[full.offsets[:-1]] == 0).tolist()
        refuse_constant(rows.names, (v for v in constant if rows.types[v] == "continuous"))
        scale = np.where(scale > 0, scale, full.scale)
    n_eff = full.n_eff if keeps_size(scheme) else rows.size_of(times)
    check_size(n_eff, "effective rows")
    return _resampled(full, correlation, scale, n_eff, times)


def moments_among(full: Moments, rows: Rows, times: Floats) -> Moments:
    """Over all the complete versions. A column that is constant there is unrelated to the rest."""
    completions = full.completions
    assert completions
    held, count = np.flatnonzero(times), (completions.draws, completions.imputations)
    weights = times[held] * rows.row_weights[held]
    versions = (completions.values(*version).take(held, axis=1) for version in np.ndindex(count))
    total = reduce(np.add, (covariance(values, weights) for values in versions))
    correlation, scale = standardise(total / np.prod(count))
    share = rows.size_of(times) / kish_size(rows.row_weights)
    scale = np.where(scale > 0, scale, full.scale)
    return _resampled(full, correlation, scale, max(full.n_eff * share, FEWEST_ROWS), times)


def wishart_resampler(full: Moments, names: list[str]) -> Draw:
    from scipy.linalg.lapack import dpstrf

    # In the order of the names, so that a seed's draws do not depend on that of the columns.
    order = np.argsort(np.array(names)[full.blocks.owners], kind="stable")
    # With pivoting, a singular matrix has a Cholesky factor too.
    lower, pivots, rank, _ = dpstrf(full.correlation[np.ix_(order, order)], lower=1)
    root = np.tril(lower[:, :rank])[np.argsort(order[pivots - 1])]
    freedom, source = full.n_score - 1, replace(full, is_redrawn=True)

    def draw(random: np.random.Generator) -> Moments:
        factor = root @ bartlett_factor(rank, freedom, random)
        correlation, scale = standardise(factor @ factor.T / freedom)
        return _resampled(source, correlation, scale * full.scale, full.n_eff)

    return draw


def _resampled(
    full: Moments, correlation: Floats, scale: Floats, n_eff: float, times: Floats | None = None
) -> Moments:
    """A resample keeps the full sample's design effects, so it can share its replicates."""
    share = n_eff / full.n_eff
    replicates = full.replicates and replace(
        full.replicates, units=full.scale / scale / share**0.25
    )
    n_score = max(full.n_score * share, FEWEST_ROWS)
    return replace(
        full,
        correlation=correlation,
        scale=scale,
        n_eff=n_eff,
        n_score=n_score,
        replicates=replicates,
        times=times,
    )
