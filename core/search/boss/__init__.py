"""Order search: BOSS (Andrews and others, 2023) with FLOP's reinsertion and restarts."""

from copy import deepcopy
from typing import Any

import numpy as np

from core.data.sample import Sample
from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import new_dor_tarsi
from core.graph.pdag.graph import from_marks
from core.models.methods import BOSS, OrderSearch
from core.runtime.context import Context, Lender
from core.search.boss.climber import Climber, is_lower, total_cost
from core.search.boss.families import Families, arrows
from core.search.definition import Search, Task, is_tabled_by_auto, penalty_for
from core.search.space import Found

# With fewer variables, a restart is over before a thread has started.
_WORTH_THREADS = 20
# The restarts handed to the threads at a time.
_ROUND = 64
_RESTARTS = 20
# Tables of counts have many more local optima. They get so many restarts for each variable, while
# the restarts times the cells stay within the second figure.
_RESTARTS_PER_CATEGORY, _RESTART_CELLS = 6, 4 * 10**7


def boss(task: Task, method: OrderSearch, context: Context) -> Found:
    assert task.score
    space, make_score, tolerance = task.space, task.score.build, task.score.tolerance
    p, total = len(space.names), _RESTARTS if method.restarts is None else method.restarts
    max_parents = p if method.max_parents is None else method.max_parents
    climbers = Lender(lambda: Climber(space, make_score(), max_parents, tolerance, context))
    threads = context if p >= _WORTH_THREADS else context.nested()

    def first_to_improve(best: Families, restarts: range) -> tuple[int, Families]:
        """Try restarts from `best`, and return the first that betters it, or else the last.

        Few restarts succeed, so threads can run ahead and still give the sequential result.
        """
        better: dict[int, Families] = {}

        def attempt(restart: int) -> None:
            if better and min(list(better)) < restart:
                return
            context.progress("restarts", restart, total)
            with climbers.borrow() as climber:
                climber.restart(best, np.random.default_rng([method.seed, restart]))
                if is_lower(climber.families, total_cost(best), tolerance):
                    better[restart] = deepcopy(climber.families)

        threads.map(attempt, restarts)
        return min(better.items()) if better else (restarts[-1], best)

    context.progress("first order", 0, 1)
    with climbers.borrow() as climber:
        climber.start()
        climber.climb()
        best = deepcopy(climber.families)
    done = 0
    while done < total:
        last, best = first_to_improve(best, range(done, min(done + _ROUND, total)))
        done = last + 1
    marks = np.zeros((p, p), np.bool_)
    marks[arrows(best)] = True
    graph = from_marks(marks)
    to_class(graph, space.constraints, new_dor_tarsi(p))
    return Found(graph)


def defaults(method: OrderSearch, sample: Sample) -> dict[str, Any]:
    restarts = _RESTARTS
    if sample.rows and is_tabled_by_auto(method, sample):
        affordable = _RESTART_CELLS // sample.rows.values.size
        restarts = max(restarts, min(_RESTARTS_PER_CATEGORY * len(sample.names), affordable))
    filled = {"restarts": restarts if method.restarts is None else method.restarts}
    return filled | penalty_for(method.penalty, method, sample)


SEARCH = Search(BOSS, boss, needs_score=True, defaults=defaults)
