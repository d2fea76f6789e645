"""Data reduced to a correlation matrix."""

from dataclasses import dataclass, replace

from core.data.missing.completion import Completions
from core.data.moments.blocks import Blocks
from core.data.moments.resampling import moments_among, row_resampler, wishart_resampler
from core.data.rows import FEWEST_ROWS, Rows
from core.data.statistics import Correlations, Draw
from core.models.stability import Scheme
from core.runtime.arrays import Floats, Ints

# Below these ratios of variances, the plain test and score are as good and much quicker.
MATERIAL_SPARSENESS = 1.02
MATERIAL_NOISINESS = 2.0


@dataclass(frozen=True)
class MatrixReplicates:
    """Deviations of the matrix, over clusters, replicates or imputations.

    They are scaled so that the variance of anything linear in the matrix is the sum of its
    squares over the replicates.
    """

    # (pairs, members). The columns i >= j are the row i * (i + 1) / 2 + j.
    deviations: Floats
    # A column's deviations are multiplied by its unit. These are 1, except in a resample.
    units: Floats
    # Members bounds[s]:bounds[s + 1] measure one source of variance: first the design, then
    # plausible values, then missing cells. Without members for the design, n_eff stands for it.
    bounds: Ints
    degrees_of_freedom: Floats


@dataclass(frozen=True)
class Profile:
    """Enough of the rows to see how the spread of a variable with levels follows the others."""

    # (columns, some rows), standardised.
    scores: Floats
    # A variable's squared distance from its centre is linear in its columns, with these slopes.
    slopes: Floats


@dataclass(frozen=True)
class Moments:
    # Exactly symmetric, C-contiguous, with a unit diagonal.
    correlation: Floats
    # Each column's standard deviation, in the input's units.
    scale: Floats
    blocks: Blocks
    # The sample size of a test, and the size that scores use (n over the mean design effect).
    n_eff: float
    n_score: float
    replicates: MatrixReplicates | None = None
    # (variables, variables): how much rare levels widen the null distribution of a pair's
    # statistic, as a ratio of variances. None if that matters for no pair.
    sparseness: Floats | None = None
    # (variables, variables): how much noisier than n_score implies a pair's correlation is.
    # None if that matters for no pair.
    noisiness: Floats | None = None
    profile: Profile | None = None
    # Whether this is a resample drawn with replacement, or from the fitted distribution.
    is_redrawn: bool = False
    # In a resample of rows: how often each was drawn.
    times: Floats | None = None
    # What the matrix was made from; None if it was given.
    completions: Completions | None = None

    @property
    def missing_method(self) -> str | None:
        is_imputed = self.completions and self.completions.is_imputed
        return "em_and_multiple_imputation" if is_imputed else None

    @property
    def correlations(self) -> Correlations:
        return Correlations(self.correlation, self.scale, self.blocks)

    def among(self, rows: Rows, times: Floats) -> "Moments":
        return moments_among(self, rows, times)

    def resampler(self, names: list[str], rows: Rows | None, scheme: Scheme) -> Draw:
        # Contexts are compared on the rows themselves.
        if scheme == "parametric" and not (rows and rows.givens and rows.givens.contexts):
            return wishart_resampler(self, names)
        assert rows
        return row_resampler(self, rows, scheme)

    def shrunk(self, share: float) -> "Moments":
        """As if from this share of the rows."""
        replicates = self.replicates and replace(
            self.replicates, units=self.replicates.units / share**0.25
        )
        n_eff, n_score = (max(n * share, FEWEST_ROWS) for n in (self.n_eff, self.n_score))
        return replace(self, n_eff=n_eff, n_score=n_score, replicates=replicates)

    @property
    def offsets(self) -> Ints:
        return self.blocks.offsets

    @property
    def leading(self) -> Ints:
        return self.blocks.leading

    @property
    def suits_plain_test(self) -> bool:
        """Whether Fisher's z on `correlation` and `n_eff` is all that a test needs."""
        return self._is_one_column_each and self.replicates is None and self.profile is None

    @property
    def suits_plain_score(self) -> bool:
        return self._is_one_column_each and self.noisiness is None

    @property
    def _is_one_column_each(self) -> bool:
        single = len(self.correlation) == len(self.leading) and bool(self.leading.all())
        return single and self.sparseness is None
