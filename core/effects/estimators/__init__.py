"""Every estimator, by its name."""

from core.effects.estimators.aipw import AIPW
from core.effects.estimators.definition import Estimator
from core.effects.estimators.linear import ADDITIVE, LINEAR
from core.models.effects import EstimatorName

ESTIMATORS: dict[EstimatorName, Estimator] = {"linear": LINEAR, "additive": ADDITIVE, "aipw": AIPW}
