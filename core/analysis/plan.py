"""A method bound to an input and its knowledge: ready to search the sample, or a resample."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.context import Context
from core.data.sample import Reading, Sample, Statistics
from core.errors import InvalidInput, quoted
from core.graph.constraints import add_required, check_knowledge, constraints_from
from core.models.knowledge import Knowledge
from core.models.methods import GES, PC, Method
from core.search.boss import boss
from core.search.ges import ges
from core.search.pc import pc
from core.search.problem import Found, Problem
from core.stats import registry


def reading_of(method: Method) -> Reading:
    if isinstance(method, PC):
        return "auto" if method.test == "auto" else registry.TESTS[method.test].reading
    return "auto" if method.score == "auto" else registry.SCORES[method.score].reading


def check_method(method: Method, knowledge: Knowledge | None, names: list[str]) -> None:
    if knowledge is None:
        return
    check_knowledge(knowledge, names)
    if not isinstance(method, PC) and method.max_parents is not None:
        arrows = {(arrow.source, arrow.target) for arrow in knowledge.required}
        counts = Counter(target for _, target in arrows)
        crowded = sorted(name for name, count in counts.items() if count > method.max_parents)
        if crowded:
            message = f"More than max_parents arrows are required into {quoted(crowded)}."
            raise InvalidInput("contradictory_knowledge", message, crowded)


class Problems:
    """A search problem under the knowledge, and how to solve it."""

    def __init__(self, names: list[str], knowledge: Knowledge | None) -> None:
        self.full = Problem(names, constraints_from(knowledge, names))
        self._relaxed = None
        if knowledge is not None and knowledge.required:
            relaxed = knowledge.model_copy(update={"required": []})
            self._relaxed = Problem(names, constraints_from(relaxed, names))

    def solve(self, search: Callable[[Problem], Found]) -> Found:
        """Requiring what a search finds anyway must not send it down another path."""
        if self._relaxed is not None:
            found = search(self._relaxed)
            if add_required(found.graph, self.full.constraints.required, found.is_class):
                return found
        return search(self.full)


@dataclass(frozen=True)
class Plan:
    sample: Sample
    # With every default filled in.
    method: Method
    problems: Problems

    def search(self, statistics: Statistics, context: Context, keep_sets: bool = False) -> Found:
        method = self.method
        if isinstance(method, PC):
            test = registry.TESTS[method.test]
            make_test, budget = partial(test.build, statistics), test.budget(statistics)
            return self.problems.solve(
                lambda problem: pc(problem, make_test, budget, method, context, keep_sets)
            )
        assert isinstance(method.penalty, float)
        make_score = partial(registry.SCORES[method.score].build, statistics, method.penalty)
        # pcalg's least gain, and the rounding error of costs that grow with n.
        tolerance = 3e-8 + 1e-12 * statistics.n_score
        search = (
            partial(ges, method=method) if isinstance(method, GES) else partial(boss, method=method)
        )
        return self.problems.solve(
            lambda problem: search(problem, make_score, tolerance, context=context)
        )


def make_plan(sample: Sample, method: Method, knowledge: Knowledge | None) -> Plan:
    check_method(method, knowledge, sample.names)
    return Plan(sample, _fill_defaults(method, sample), Problems(sample.names, knowledge))


def _fill_defaults(method: Method, sample: Sample) -> Method:
    if isinstance(method, PC):
        test = registry.AUTO_TESTS[sample.reading] if method.test == "auto" else method.test
        return method.model_copy(update={"test": test})
    p, n = len(sample.names), sample.statistics.n_score
    penalty = method.penalty or ("auto" if p >= n else 1.0)
    if penalty == "auto":
        penalty = 1 + 2 * math.log(p) / math.log(max(n, 2))
    score = registry.AUTO_SCORES[sample.reading] if method.score == "auto" else method.score
    return method.model_copy(update={"score": score, "penalty": float(penalty)})
