"""What an estimator is. It knows nothing of designs: `core.effects.variance` adds those."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from core.runtime.arrays import Floats


class NotEstimable(Exception):
    """The covariates leave the treatment no variation, or leave no rows to measure the error."""


class Fit(NamedTuple):
    estimate: float
    # What the fit takes from the degrees of freedom.
    parameters: int
    # For each row. The estimate's error is nearly the weighted mean of these.
    influence: Floats | None = None
    # The variance times the residual degrees of freedom, if the model's errors are all alike.
    model_variance: float | None = None


@dataclass(frozen=True)
class Estimator:
    """Columns come in the order covariates, treatment, outcome."""

    # From complete (columns, rows), and weights or None. It must give `influence`.
    from_rows: Callable[[Floats, Floats | None], Fit]
    # From their covariance, if that is enough: it then serves a matrix, and EM's estimate.
    from_covariance: Callable[[Floats], Fit] | None = None
