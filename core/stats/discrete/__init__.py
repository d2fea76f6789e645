"""Tests and scores on contingency tables."""

from functools import partial

from core.stats.discrete.drivers import table_test
from core.stats.discrete.imputation import table_score
from core.stats.discrete.independence import work_budget
from core.stats.interface import ScoreSpec, TestSpec

TESTS = {
    "g2": TestSpec("categories", partial(table_test, is_pearson=False), work_budget),
    "chi2": TestSpec("categories", partial(table_test, is_pearson=True), work_budget),
}
SCORES = {
    "discrete": ScoreSpec("categories", partial(table_score, is_bdeu=False)),
    "bdeu": ScoreSpec("categories", partial(table_score, is_bdeu=True)),
}
