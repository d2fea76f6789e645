"""Resamples of an input, as reweightings of its rows or as Wishart draws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.data.completion import Completions
from core.data.counts import Counts, reweighted
from core.data.moments import Moments, covariance, standardise
from core.data.redundancy import refuse_constant
from core.data.rows import Rows, kish_size
from core.data.selection import FEWEST_ROWS, check_size
from core.data.wishart import bartlett_factor
from core.errors import InvalidInput
from core.models.inputs import RowOptions
from core.models.stability import Scheme

Statistics = Moments | Counts


@dataclass(frozen=True)
class Resampler:
    scheme: Scheme
    # One resample's statistics; raises `InvalidInput` if they cannot be analysed.
    draw: Callable[[np.random.Generator], Statistics]


def row_resampler(
    full: Statistics, rows: Rows, completions: Completions | None, scheme: Scheme
) -> Resampler:
    # These schemes imitate the design, whose variance the full sample's tests already allow for.
    same_size = scheme in ("design", "parametric")
    source = replace(full, is_redrawn=scheme != "subsample")

    def draw(random: np.random.Generator) -> Statistics:
        times = _draw_times(rows, scheme, full.n_score, random)
        if isinstance(source, Counts):
            return reweighted(source, times, same_size)
        assert completions
        return _reweighted_moments(source, rows, completions, times, same_size, random)

    return Resampler(scheme, draw)


def choose_scheme(options: RowOptions | None, scheme: Scheme | Literal["auto"]) -> Scheme:
    """`options` is None for a matrix."""
    has_design = bool(options and (options.clusters or options.strata))
    if scheme == "auto":
        if has_design:
            return "design"
        return "rows" if options and not options.replicate_weights else "parametric"
    if options is None and scheme != "parametric":
        message = f"The scheme `{scheme}` needs rows of data; a matrix allows only `parametric`."
    elif scheme == "design" and not has_design:
        message = "The scheme `design` needs `clusters` or `strata`."
    else:
        return scheme
    raise InvalidInput("scheme_not_applicable", message)


def _draw_times(rows: Rows, scheme: Scheme, n_score: float, random: np.random.Generator) -> Floats:
    """How many times each row counts in one resample."""
    n = rows.n
    match scheme:
        case "rows":
            return np.bincount(random.integers(n, size=n), minlength=n).astype(np.float64)
        case "subsample":
            return (random.permutation(n) < n // 2).astype(np.float64)
        case "design":
            assert rows.design
            return rows.design.draw(random)
        case "parametric":
            # What a Wishart draw is to a matrix: a multinomial draw from the weighted table.
            size, weights = round(n_score), rows.row_weights
            return random.multinomial(size, weights / weights.sum()) * (n / size) / weights


def _reweighted_moments(
    full: Moments,
    rows: Rows,
    completions: Completions,
    times: Floats,
    same_size: bool,
    random: np.random.Generator,
) -> Moments:
    """One complete version of the data is drawn too, so that resamples vary as imputations do."""
    version = random.integers(completions.draws * completions.imputations)
    values = completions.values(*divmod(int(version), completions.imputations))
    weights = times if rows.weights is None else times * rows.weights
    correlation, scale = standardise(covariance(values, weights))
    if not scale.all():
        # A category may lose a level, or all but one, and is then unrelated to the rest.
        constant = np.flatnonzero(scale[full.offsets[:-1]] == 0).tolist()
        refuse_constant(rows.names, (v for v in constant if rows.types[v] == "continuous"))
        scale = np.where(scale > 0, scale, full.scale)
    n_eff = full.n_eff if same_size else kish_size(rows.row_weights, times)
    check_size(n_eff, "effective rows")
    return _resampled(full, correlation, scale, n_eff)


def wishart_resampler(full: Moments, names: list[str]) -> Resampler:
    from scipy.linalg.lapack import dpstrf

    # In the order of the names, so that a seed's draws do not depend on that of the columns.
    order = np.argsort(np.array(names)[full.layout.owners], kind="stable")
    # With pivoting, a singular matrix has a Cholesky factor too.
    lower, pivots, rank, _ = dpstrf(full.correlation[np.ix_(order, order)], lower=1)
    root = np.tril(lower[:, :rank])[np.argsort(order[pivots - 1])]
    freedom, source = full.n_score - 1, replace(full, is_redrawn=True)

    def draw(random: np.random.Generator) -> Moments:
        factor = root @ bartlett_factor(rank, freedom, random)
        correlation, scale = standardise(factor @ factor.T / freedom)
        return _resampled(source, correlation, scale * full.scale, full.n_eff)

    return Resampler("parametric", draw)


def _resampled(full: Moments, correlation: Floats, scale: Floats, n_eff: float) -> Moments:
    """A resample keeps the full sample's design effects, so it can share its stack."""
    share = n_eff / full.n_eff
    stack = full.stack and replace(full.stack, units=full.scale / scale / share**0.25)
    n_score = max(full.n_score * share, FEWEST_ROWS)
    return replace(
        full, correlation=correlation, scale=scale, n_eff=n_eff, n_score=n_score, stack=stack
    )
