"""Which test or score serves each name in a method."""

from core.data.moments import Moments
from core.data.sample import Reading, Sample
from core.stats import gaussian
from core.stats.interface import ScoreSpec, TestSpec

# How each name wants the columns read.
READINGS: dict[str, Reading] = {
    "auto": "auto",
    "fisher_z": "continuous",
    "spearman": "ranks",
    "g2": "categories",
    "chi2": "categories",
    "mixed": "mixed",
    "gaussian": "continuous",
    "discrete": "categories",
    "bdeu": "categories",
}
# What `auto` becomes once the columns have been read.
AUTO_TESTS = {"continuous": "fisher_z", "ranks": "spearman", "categories": "g2", "mixed": "mixed"}
AUTO_SCORES = {
    "continuous": "gaussian",
    "ranks": "gaussian",
    "categories": "discrete",
    "mixed": "mixed",
}


def find_test(name: str, sample: Sample) -> TestSpec:
    statistics = sample.statistics
    if not isinstance(statistics, Moments):
        from core.stats import discrete

        return discrete.TESTS[name]
    if statistics.suits_plain_test:
        return gaussian.TEST
    from core.stats import pooled

    return pooled.TEST


def find_score(name: str, sample: Sample) -> ScoreSpec:
    statistics = sample.statistics
    if not isinstance(statistics, Moments):
        from core.stats import discrete

        return discrete.SCORES[name]
    if statistics.suits_plain_score:
        return gaussian.SCORE
    from core.stats import pooled

    return pooled.SCORE
