"""Categorical data reduced to compact codes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.data.narrow import MISSING_BYTE, Narrow, as_bytes, translated
from core.data.reading import Reading
from core.data.resampling import draw_times, is_redrawn, keeps_size
from core.data.rows import Rows, kish_size
from core.data.statistics import Draw
from core.data.survey.design import FEWEST_GROUPS, MOST_CLUSTERS, WeightReplicates
from core.data.table import distinct_values
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.models.stability import Scheme
from core.runtime.arrays import Bools, Bytes, Floats, Ints
from core.runtime.context import Context

Singles = NDArray[np.float32]

MISSING, COMMONEST = 0, 1
HANDFUL = 5
# More replicates cost time in every test, and add little to the degrees of freedom.
_MOST_REPLICATES = 160
_PAIRS_FOR_DESIGN_EFFECT = 200
# Replicate weights made from a design stay within this many cells, if FEWEST_GROUPS allows.
_REPLICATE_CELLS = 2**24


@dataclass(frozen=True)
class DesignVariance:
    """What gives a total's variance under the design. Resamples keep the full sample's."""

    # Column 0 is each row's squared weight. The others are its deviations in the replicates,
    # scaled so that their totals' squares add up to the variance.
    terms: Singles
    degrees_of_freedom: float


@dataclass(frozen=True, eq=False)
class Counts:
    names: list[str]
    # (variables, rows): MISSING, or a level from 1 in order of frequency, whatever its label.
    # With plausible values, the rows come once for each of the `draws`.
    codes: Bytes
    levels: Ints
    # The sample size of a test, and the size that scores use (n over the mean design effect).
    n_eff: float
    n_score: float
    draws: int = 1
    # For one draw: each row's survey weight, and how often a resample holds it. None is all 1.
    weights: Floats | None = None
    times: Floats | None = None
    design: DesignVariance | None = None
    # The variables with a level too rare to be told from the commonest.
    rare: list[int] = field(default_factory=list)
    # As in `Moments`.
    is_redrawn: bool = False

    @cached_property
    def has_gaps(self) -> Bools:
        return np.asarray(self.codes.min(axis=1) == MISSING)

    @property
    def missing_method(self) -> str | None:
        return "test_wise_deletion_and_chained_imputation" if self.has_gaps.any() else None

    @property
    def is_weighted(self) -> bool:
        return not (self.weights is None and self.times is None and self.design is None)

    @property
    def correlations(self) -> None:
        return None

    def among(self, rows: Rows, times: Floats) -> "Counts":
        return reweighted(self, times, False)

    def resampler(self, names: list[str], rows: Rows | None, scheme: Scheme) -> Draw:
        assert rows
        source, same_size = replace(self, is_redrawn=is_redrawn(scheme)), keeps_size(scheme)
        return lambda random: reweighted(
            source, draw_times(rows, scheme, self.n_score, random), same_size
        )

    def row_totals(self, power: int) -> Floats:
        """For every row of `codes`, its weight to a power, times how often it is held."""
        totals = np.ones((self.draws, self.codes.shape[1] // self.draws))
        if self.times is not None:
            totals *= self.times
        if self.weights is not None:
            totals *= self.weights**power
        return totals.reshape(-1)


def are_common(counts: Floats) -> Bools:
    """A rare level has a handful of rows, and in a small sample far less than an even share."""
    return np.logical_or(counts > HANDFUL, counts >= float(counts.sum()) / len(counts) / 4)


def count(rows: Rows) -> Counts:
    p, n = rows.values.shape
    draws = max(map(len, rows.plausible.values()), default=1)
    codes, levels, rare = np.empty((p, draws * n), np.uint8), np.empty(p, np.int64), []
    for v in range(p):
        own, levels[v], has_rare = _recode(rows, v)
        # A variable with fewer draws than others repeats them.
        codes[v] = own if len(own) == draws * n else np.resize(own, draws * n)
        if has_rare:
            rare.append(v)
    weights = rows.weights if rows.weights is not None and np.ptp(rows.weights) else None
    n_eff = rows.n_eff
    counts = Counts(rows.names, codes, levels, n_eff, n_eff, draws, weights, rare=rare)
    if rows.replicates is None:
        return counts
    design = _design_variance(rows.replicates, counts.row_totals(1)[:n])
    return replace(counts, design=design, n_score=n_eff / _mean_design_effect(counts, design))


def reweighted(counts: Counts, times: Floats, same_size: bool) -> Counts:
    """A resample that holds row i times[i] times."""
    weights = np.ones(len(times)) if counts.weights is None else counts.weights
    share = 1.0 if same_size else kish_size(weights, times) / counts.n_eff
    resample = replace(counts, n_eff=counts.n_eff * share, n_score=max(counts.n_score * share, 2.0))
    held = np.tile(times, counts.draws)
    if counts.is_weighted or (times % 1).any():
        resample, codes = replace(resample, times=times), counts.codes[:, held > 0]
    else:
        # Copying bytes is cheap, and unweighted rows are counted many times faster.
        codes = counts.codes.take(np.repeat(np.arange(len(held)), held.astype(np.int64)), axis=1)
        resample = replace(resample, codes=codes)
    return replace(resample, levels=np.where(codes.max(axis=1) > COMMONEST, counts.levels, 1))


def _recode(rows: Rows, v: int) -> tuple[Bytes, int, bool]:
    """The codes, the number of levels, and whether rare ones joined the commonest."""
    values, j = rows.values, v
    if not isinstance(values, Narrow) or v in values.wide or v in rows.plausible:
        values, j = Narrow(_as_bytes(rows.draws(v).reshape(1, -1), rows.names[v])), 0
    cells, sizes = values.octets[j], values.tally(j)
    ranked = sorted(sizes.keys() - {MISSING_BYTE}, key=lambda at: -sizes[at])
    if len({sizes[at] for at in ranked}) < len(ranked):
        ranked.sort(key=lambda at: (-sizes[at], np.argmax(cells == at)))
    draws = len(cells) // rows.n
    common = int(np.count_nonzero(are_common(np.array([sizes[at] / draws for at in ranked]))))
    codes = {at: COMMONEST + (rank if rank < common else 0) for rank, at in enumerate(ranked)}
    return translated(cells, codes | {MISSING_BYTE: MISSING}), common, common < len(ranked)


def _as_bytes(codes: Floats, name: str) -> Bytes:
    octets, fits = as_bytes(codes)
    if not fits.all():
        levels = len(distinct_values(codes))
        message = f"{name!r} has {levels:,} levels; discrete tests and scores allow 255."
        raise InvalidInput("too_many_levels", message, [name])
    return octets


def _design_variance(replicates: WeightReplicates, weights: Floats) -> DesignVariance:
    size = len(replicates.coefficients)
    kept = min(size, _MOST_REPLICATES)
    # Deviations added with random signs have the same expected sum of squares.
    signs = np.random.default_rng(0).choice([-1.0, 1.0], size)
    terms = np.zeros((1 + kept, len(weights)), np.float32)
    terms[0] = weights**2
    for r, factor in enumerate(signs * np.sqrt(replicates.coefficients)):
        terms[1 + r % kept] += factor * (replicates.weights[r] - weights)
    freedom = replicates.degrees_of_freedom
    if kept < size:
        freedom = 1 / (1 / kept + 1 / freedom - 1 / size)
    return DesignVariance(np.ascontiguousarray(terms.T), freedom)


def _mean_design_effect(counts: Counts, design: DesignVariance) -> float:
    """What the design adds, beyond its weights, to the variance of an association.

    It is averaged over pairs of variables, each split into its commonest level and the rest.
    """
    n = len(design.terms)
    weights = counts.row_totals(1)[:n]
    varying = sorted(np.flatnonzero(counts.levels > 1), key=counts.names.__getitem__)
    pairs = np.column_stack(np.triu_indices(len(varying), 1))
    effects = []
    for pair in np.random.default_rng(0).permutation(pairs)[:_PAIRS_FOR_DESIGN_EFFECT]:
        codes = counts.codes[[varying[i] for i in pair], :n]
        seen = (codes != MISSING).all(axis=0)
        if total := weights @ seen:
            sides = (codes == COMMONEST) & seen
            product = (sides - (sides @ weights / total)[:, None]).prod(axis=0) * seen
            influence = ((product - product @ weights / total) * seen).astype(np.float32)
            if independent := float(influence**2 @ design.terms[:, 0]):
                effects.append(float(np.square(influence @ design.terms)[1:].sum()) / independent)
    # No design is credited with more than one row's worth for each row.
    return max(float(np.mean(effects)), counts.n_eff / n) if effects else 1.0


def summarise_counts(
    rows: Rows, reading: Reading, warnings: list[Notice], context: Context
) -> Counts:
    if rows.design and not rows.replicates:
        most = int(np.clip(_REPLICATE_CELLS // rows.n, FEWEST_GROUPS, MOST_CLUSTERS))
        rows = replace(rows, replicates=rows.design.replicates(rows.row_weights, most))
    counts = count(rows)
    warn_of_rare_levels(rows, counts.rare, warnings)
    return counts


def warn_of_rare_levels(rows: Rows, variables: list[int], warnings: list[Notice]) -> None:
    if rare := [rows.names[v] for v in variables]:
        message = f"Levels with {HANDFUL} rows or fewer give no evidence for edges: {quoted(rare)}."
        warnings.append(Notice(code="rare_levels", message=message, variables=rare))
