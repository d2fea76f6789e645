"""The score of additive models. Their test is the pooled one, on the same columns."""

from core.stats.interface import ScoreSpec
from core.stats.spline import ranking  # noqa: F401  (it registers its operations)
from core.stats.spline.bic import spline_bic

SCORE = ScoreSpec("curves", spline_bic, is_equivalent=False)
