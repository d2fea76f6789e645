"""Greedy equivalence search."""

import math
from typing import Any

import numpy as np

from core.data.sample import Sample
from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import extend, new_dor_tarsi
from core.graph.pdag.graph import assign, copy_graph, empty_graph, from_marks
from core.models.methods import GES
from core.runtime.context import Context
from core.search.definition import Search, Task, default_penalty, penalty_for
from core.search.ges.moves import make_moves
from core.search.ges.state import BACKWARD, FORWARD, TURNING, GesState, Repair, new_scratch
from core.search.space import Found
from core.stats.fit import cost_of_class

_STAGES = {FORWARD: "forward", BACKWARD: "backward", TURNING: "turning"}
# With fewer targets than this for each, threads cost more than they save.
_TARGETS_PER_THREAD = 400
_MOVES_PER_REPORT = 64
_TRUNCATED = (
    "The undirected neighbours of {} formed too many cliques to try them all, so only the "
    "smallest and the largest were. A hidden common cause can do this."
)


def ges(task: Task, method: GES, context: Context) -> Found:
    assert task.score
    space, make_score, tolerance = task.space, task.score.build, task.score.tolerance
    p, constraints = len(space.names), space.constraints
    graph = from_marks(constraints.required) if constraints.binding else empty_graph(p)
    to_class(graph, constraints, dor_tarsi := new_dor_tarsi(p))
    repair = Repair(copy_graph(graph), dor_tarsi, np.zeros(p, np.bool_))
    search = GesState(
        graph,
        constraints,
        space.by_name,
        space.rank,
        max_parents=p if method.max_parents is None else method.max_parents,
        n_shown=space.n_shown,
        tolerance=tolerance,
        is_dag=False,
        gain=np.zeros(p),
        is_stale=np.ones(p, np.bool_),
        is_blocked=np.zeros(p, np.bool_),
        truncated=np.zeros(p, np.bool_),
        stop=context.stop,
    )
    score, scratch = make_score(), new_scratch(p)

    def score_all_targets(phase: int) -> None:
        search.is_stale[:] = True
        parts = min(p // _TARGETS_PER_THREAD, context.cores()) if p > _TARGETS_PER_THREAD else 1

        def score_part(part: int) -> None:
            own = (make_score(), new_scratch(p)) if part else (score, scratch)
            targets = space.by_name[p * part // parts : p * (part + 1) // parts]
            make_moves(search, *own, repair, phase, targets, 0)

        if parts > 1:
            context.map(score_part, range(parts))

    lowest = math.inf

    def is_best_so_far() -> bool:
        nonlocal lowest
        if is_best := (cost := cost_of_class(score, graph)) < lowest:
            lowest = cost
        return is_best

    def run_phase(phase: int, may_circle: bool = False) -> int:
        """If the members of a class differ in cost, moves that each gain can still go round. So
        where they `may_circle`, they count only while they lead to a new lowest cost.
        """
        score_all_targets(phase)
        moves, most = 0, 1
        while made := make_moves(search, score, scratch, repair, phase, space.by_name, most):
            if may_circle and not is_best_so_far():
                break
            moves, most = moves + made, _MOVES_PER_REPORT
            # The targets that still have a move are all that is known of the work ahead.
            context.progress(_STAGES[phase], moves, moves + int(np.count_nonzero(search.gain)))
        context.raise_if_stopped()
        return moves

    if not task.score.is_equivalent:
        # A class forgets which way a curve was fitted, and would remove an edge whose reverse
        # explains nothing. So after the first insertions, the same moves are made on one member.
        run_phase(FORWARD)
        extend(graph, dor_tarsi)
        assign(repair.before, graph)
        search = search._replace(is_dag=True)
    # These two end, as each only adds edges or only removes them.
    run_phase(FORWARD)
    phase, settled = TURNING, 1 if run_phase(BACKWARD) else 2
    # A phase ends with no move of its own kind left, so two idle phases after it end all.
    while method.turning and settled < len(_STAGES):
        settled = 1 if run_phase(phase, may_circle=True) else settled + 1
        phase = (phase + 1) % len(_STAGES)
    to_class(graph, constraints, dor_tarsi)
    return Found(graph, warnings=space.truncation(search.truncated, _TRUNCATED))


def _defaults(method: GES, sample: Sample) -> dict[str, Any]:
    p, n = len(sample.names), sample.statistics.n_score
    if method.penalty or p >= min(n, 100):
        return penalty_for(method.penalty or "auto", method, sample)
    # Beyond 10 variables, the unrelated pairs that gain by chance grow no more in number. At 100
    # this meets the extended BIC.
    grown = 1 + 4 * math.log(max(p / 10, 1)) / math.log(n)
    return {"penalty": default_penalty(grown, method, sample)}


SEARCH = Search(GES, ges, needs_score=True, defaults=_defaults)
