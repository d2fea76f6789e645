"""The test and score for blocks of columns, and for matrices with replicates."""

from core.stats.interface import ScoreSpec, TestSpec
from core.stats.pooled.bic import block_bic
from core.stats.pooled.canonical import budget, canonical_test

TEST = TestSpec("mixed", canonical_test, budget)
SCORE = ScoreSpec("mixed", block_bic)
