"""Greedy equivalence search."""

from collections.abc import Callable

import numpy as np

from core.context import Context
from core.graph.constraints import to_class
from core.graph.equivalence import new_peeling
from core.graph.pdag import empty_graph, from_marks
from core.models.methods import GES
from core.search.ges.apply import apply_move
from core.search.ges.moves import choose_move
from core.search.ges.state import BACKWARD, FORWARD, TURNING, Search, new_scratch
from core.search.problem import Found, Problem
from core.stats.interface import Score

_STAGES = {FORWARD: "forward", BACKWARD: "backward", TURNING: "turning"}
# With fewer targets than this for each, threads cost more than they save.
_TARGETS_PER_THREAD = 400
_TRUNCATED = (
    "The undirected neighbours of {} formed too many cliques to try them all, so only the "
    "smallest and the largest were. A hidden common cause can do this."
)


def ges(
    problem: Problem,
    make_score: Callable[[], Score],
    tolerance: float,
    method: GES,
    context: Context,
) -> Found:
    p, constraints = len(problem.names), problem.constraints
    graph = from_marks(constraints.required) if constraints.binding else empty_graph(p)
    before, peeling = empty_graph(p), new_peeling(p)
    to_class(graph, constraints, peeling)
    search = Search(
        graph,
        constraints,
        problem.by_name,
        problem.rank,
        max_parents=p if method.max_parents is None else method.max_parents,
        tolerance=tolerance,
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
            choose_move(search, *own, phase, p * part // parts, p * (part + 1) // parts)

        if parts > 1:
            context.spread(score_part, range(parts))

    def run_phase(phase: int) -> int:
        score_all_targets(phase)
        moves = 0
        while choose_move(search, score, scratch, phase, 0, p) > 0:
            moves += apply_move(search, scratch, phase, before, peeling)
            if moves % 16 == 1:
                # The targets that still have a move are all that is known of the work ahead.
                context.progress(_STAGES[phase], moves, moves + int(np.count_nonzero(search.gain)))
        context.raise_if_stopped()
        return moves

    if method.turning:
        # A phase ends with no move of its own kind left, so two idle phases after it end all.
        phase, settled = FORWARD, 0
        while settled < len(_STAGES):
            settled = 1 if run_phase(phase) else settled + 1
            phase = (phase + 1) % len(_STAGES)
    else:
        run_phase(FORWARD)
        run_phase(BACKWARD)
    return Found(graph, warnings=problem.truncation(search.truncated, _TRUNCATED))
