"""Which test or score serves each name in a method."""

from functools import partial

from core.data.moments.matrix import Moments
from core.data.reading import Reading
from core.data.statistics import Statistics
from core.stats import discrete, gaussian, pooled, spline
from core.stats.bound import IndependenceTest, LocalScore
from core.stats.interface import ScoreSpec, TestSpec


def _test_on_moments(reading: Reading) -> TestSpec:
    """The plain test is a quicker special case of the pooled one, and serves wherever it can."""

    def chosen(moments: Moments) -> TestSpec:
        return gaussian.TEST if moments.suits_plain_test else pooled.TEST

    return TestSpec(reading, lambda m: chosen(m).build(m), lambda m: chosen(m).budget(m))


def _score_on_moments(reading: Reading) -> ScoreSpec:
    def chosen(moments: Moments) -> ScoreSpec:
        return gaussian.SCORE if moments.suits_plain_score else pooled.SCORE

    return ScoreSpec(reading, lambda m, penalty: chosen(m).build(m, penalty))


TESTS = {
    "fisher_z": _test_on_moments("continuous"),
    "spearman": _test_on_moments("ranks"),
    "mixed": _test_on_moments("mixed"),
    "spline": _test_on_moments("curves"),
    **discrete.TESTS,
}
SCORES = {
    "gaussian": _score_on_moments("continuous"),
    "spearman": _score_on_moments("ranks"),
    "mixed": _score_on_moments("mixed"),
    "spline": spline.SCORE,
    **discrete.SCORES,
}

# What `auto` becomes once the columns have been read.
AUTO_TESTS = {
    "continuous": "fisher_z",
    "ranks": "spearman",
    "categories": "g2",
    "mixed": "mixed",
    "curves": "spline",
}
AUTO_SCORES = {
    "continuous": "gaussian",
    "ranks": "spearman",
    "categories": "discrete",
    "mixed": "mixed",
    "curves": "spline",
}


def bind_test(name: str, statistics: Statistics) -> IndependenceTest:
    spec = TESTS[name]
    return IndependenceTest(partial(spec.build, statistics), spec.budget(statistics))


def bind_score(name: str, statistics: Statistics, penalty: float = 1.0) -> LocalScore:
    # pcalg's least gain, and the rounding error of costs that grow with n.
    tolerance = 3e-8 + 1e-12 * statistics.n_score
    spec = SCORES[name]
    return LocalScore(partial(spec.build, statistics, penalty), tolerance, spec.is_equivalent)
