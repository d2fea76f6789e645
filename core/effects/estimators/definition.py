"""What an estimator is. It knows nothing of designs: `core.effects.variance` adds those."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from core.models.effects import Estimand, Overlap
from core.runtime.arrays import Bools, Floats, Ints


class NotEstimable(Exception):
    """The covariates leave the treatment no variation, or leave no rows to measure the error."""


class Observations(NamedTuple):
    # Complete (columns, rows): the covariates, the treatment's other columns, the one whose
    # coefficient is the effect, and the outcome.
    values: Floats
    # With a mean of 1.
    weights: Floats
    # For each column of the covariates, the number of the spline that it is a bend of, or else 0.
    splines: Ints
    # The rows whose treatment and outcome are both imputed.
    is_blank: Bools
    # Whether the outcome is 0 or 1.
    is_event: bool
    estimand: Estimand
    # It differs between the imputations of one sample.
    seed: int


class Linearised(NamedTuple):
    estimate: float
    # For each row. The estimate's error is nearly the weighted mean of these.
    influence: Floats
    # For each row, how far it pulls the fit towards itself, which hides that much of its error.
    leverage: Floats | float = 0.0


class EffectFit(NamedTuple):
    effect: Linearised
    # What the fit takes from the degrees of freedom.
    parameters: int
    # The outcome's residual variance over the treatment's.
    variance_ratio: float
    # For each row, what its influence gains from one more unit of its outcome.
    loadings: Floats
    # For an event that occurs at both ends of the contrast.
    log_risk_ratio: Linearised | None = None
    overlap: Overlap | None = None


class Slope(NamedTuple):
    estimate: float
    parameters: int
    variance_ratio: float


@dataclass(frozen=True)
class Estimator:
    from_rows: Callable[[Observations], EffectFit]
    # From the columns' covariance, if that is enough: it then serves EM's estimate.
    from_covariance: Callable[[Floats], Slope] | None = None
    # Whether numeric variables come with the bends of a spline.
    has_splines: bool = False
    # Whether the treatment must have levels. Only such an estimator can tell the estimands apart.
    compares_levels: bool = False
    # The bounds look at this many parent sets. 4,096 are all those in a clique of 13.
    most_sets: int = 4096
