"""Every estimator, by its name."""

from core.effects.estimators import linear

ESTIMATORS = {
    "linear": linear.ESTIMATOR,
}
