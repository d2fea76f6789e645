"""Fisher's z and the Gaussian BIC, on one correlation matrix with a column for each variable."""

from core.stats.gaussian.bic import gaussian_bic
from core.stats.gaussian.fisher_z import fisher_z
from core.stats.interface import ScoreSpec, TestSpec

TEST = TestSpec("continuous", fisher_z, budget=lambda _: 2**22)
SCORE = ScoreSpec("continuous", gaussian_bic)
