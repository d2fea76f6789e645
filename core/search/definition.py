"""What the rest of the program needs to know about a search."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from core.data.sample import Sample
from core.models.base import Model
from core.models.methods import ScoreSearch
from core.runtime.context import Context
from core.search.space import Found, SearchSpace
from core.stats.bound import IndependenceTest, LocalScore

Options = TypeVar("Options", bound=Model)

# How many edges chance alone may be expected to bring into tables of counts.
_CHANCE_EDGES = 0.2


@dataclass(frozen=True)
class Task:
    """One run of a search. It has a test and a score only if the search needs them."""

    space: SearchSpace
    test: IndependenceTest | None = None
    score: LocalScore | None = None
    # Whether to record the set that separated each pair.
    keep_sets: bool = False
    # For each variable that some contexts set, the test on the rows where it was not.
    own_tests: Mapping[int, IndependenceTest] = field(default_factory=dict)


@dataclass(frozen=True)
class Search(Generic[Options]):
    options: type[Options]
    run: Callable[[Task, Options, Context], Found]
    # The options then have a `test`; or a `score`, a `penalty` and `max_parents`.
    needs_test: bool = False
    needs_score: bool = False
    # Whether it finds a `Pag`. It then answers for required arrows, and for its own conflicts.
    allows_hidden: bool = False
    # Whether groups of variables that it may not join have no bearing on each other's edges.
    is_local: bool = False
    # Values for the options, beside `test` and `score`, whose defaults depend on the sample.
    defaults: Callable[[Options, Sample], dict[str, Any]] = lambda *_: {}


def auto_alpha(p: int) -> float:
    """Beyond 100 variables, the unrelated pairs that pass a test grow no more in number."""
    return 0.01 * min(1.0, 100 / p) ** 2


def extended_penalty(p: int, n: float) -> float:
    return 1 + 2 * math.log(p) / math.log(max(n, 2))


def is_tabled_by_auto(method: ScoreSearch, sample: Sample) -> bool:
    return method.score == "auto" and sample.reading == "categories"


def default_penalty(penalty: float, method: ScoreSearch, sample: Sample) -> float:
    """What lies above 1 keeps out chance edges, which are rare already if each has many parameters.

    So tables of counts that `auto` chose take no more of it than they need.
    """
    from scipy.special import chdtrc

    if not (sample.rows and is_tabled_by_auto(method, sample)):
        return penalty
    contrasts = [max(len(levels) - 1, 1) for levels in sample.rows.levels.values()]
    kinds, counts = np.unique(contrasts, return_counts=True)
    parameters, pairs = np.outer(kinds, kinds), (np.outer(counts, counts) - np.diag(counts)) / 2
    log_n = math.log(max(sample.statistics.n_score, 2))
    for tried in np.arange(1, penalty, 0.05).round(2).tolist():
        if (pairs * chdtrc(parameters, tried * log_n * parameters)).sum() <= _CHANCE_EDGES:
            return float(tried)
    return penalty


def penalty_for(asked: float | str, method: ScoreSearch, sample: Sample) -> dict[str, Any]:
    """`auto` is the extended BIC's."""
    extended = extended_penalty(len(sample.names), sample.statistics.n_score)
    return {
        "penalty": default_penalty(extended, method, sample) if asked == "auto" else float(asked)
    }
