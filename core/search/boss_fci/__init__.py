"""The order search, then a search for the hidden causes that its DAG had to imitate."""

from dataclasses import replace

import numpy as np

from core.data.moments.covariance import standardise
from core.graph.knowledge.constraints import GIVEN, Constraints, reordered
from core.graph.pag.ancestral import mag_of, nearest_mag
from core.graph.pag.equivalence import mark_knowledge, pag_of
from core.graph.pag.graph import NO_EDGE, TAIL, Pag, pag_from_ends, renumbered
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.members import one_member
from core.models.base import Notice
from core.models.methods import FCI, BossFCI
from core.runtime.arrays import Bools, Floats
from core.runtime.context import Context
from core.search.boss import boss, defaults
from core.search.boss_fci.climb import climb
from core.search.boss_fci.regression import Model
from core.search.boss_fci.removals import ALPHA, remove_guardedly
from core.search.definition import Search, Task
from core.search.fci.legal import dropped_edges
from core.search.fci.separator import Separator
from core.search.skeleton.subsets import Testers, rules_for
from core.search.space import Found, SearchSpace
from core.stats.gaussian.bic import GaussianBic
from core.stats.interface import Score
from core.stats.pooled.bic import BlockBic

# The climb keeps six matrices of p * p numbers.
_MOST_CLIMBED = 2000
_TRUNCATED = Notice(
    code="search_truncated",
    message="The search for hidden causes ran out of work before it had tried every edge, so some "
    "arrows may stand for a hidden cause. Fewer variables would let it finish.",
)


def boss_fci(task: Task, method: BossFCI, context: Context) -> Found:
    """After the order search, variables are numbered by name: column order decides nothing."""
    assert task.score
    space, stop = task.space, context.stop
    order, known = space.by_name, reordered(space.constraints, space.by_name)
    start = boss(task, method, context)
    assert isinstance(start.graph, Pdag)
    dag, causal_order = one_member(from_marks(start.graph.marks[order][:, order]), space.names)
    joinable, score = space.joinable[order].take(order, 1), task.score.build()
    if len(order) <= _MOST_CLIMBED and (linear := _as_one_matrix(score, space)):
        correlation, n, per_edge = linear
        # The model holds given nodes fixed, so they have no errors that could covary.
        may_covary = joinable & np.logical_and.outer(*[known.tier != GIVEN] * 2)
        most = len(order) if method.max_parents is None else method.max_parents
        model = Model(
            correlation=correlation[order].take(order, 1),
            n=n,
            per_edge=per_edge,
            per_confounder=per_edge * _premium(n),
            # The context is a parent of all, and does not count.
            max_parents=most + bool(space.contexts),
            allowed=np.concatenate((known.allowed.T.copy(), may_covary), axis=1),
            required=np.concatenate((known.required.T.copy(), np.zeros_like(joinable)), axis=1),
        )
        assert method.restarts is not None
        best = climb(model, dag, np.array(causal_order), method.restarts, method.seed, context)
        mag, is_truncated = mag_of(best.arrows, best.confounded, stop), best.is_truncated
    else:
        mag = mag_of(dag.marks, np.zeros_like(joinable), stop)
        mag, is_truncated = remove_guardedly(mag, _separator(task, context), known, context)
    graph = pag_of(_obeying(mag, known, joinable, context) if known.binding else mag, stop, known)
    context.raise_if_stopped()
    return replace(
        start,
        graph=renumbered(graph, space.rank),
        clashes={"edge_dropped": order[dropped_edges(mag, graph)]},
        warnings=[*start.warnings, _TRUNCATED] if is_truncated else start.warnings,
    )


def _as_one_matrix(score: Score, space: SearchSpace) -> tuple[Floats, float, float] | None:
    """The correlations, n and the price of an edge, if each node is one column.

    A context that is a block of columns is a parent of all, so it can be partialled out.
    """
    if isinstance(score, GaussianBic):
        return score.regimes.correlations[0], float(score.regimes.n[0]), score.per_parent
    last = len(space.names) - 1
    if not (space.contexts and isinstance(score, BlockBic)) or score.surcharge.size:
        return None
    if (np.diff(score.offsets[:-1]) != 1).any():
        return None
    within, across = np.eye(last + 1), score.correlation[last:, :last]
    explained = across.T @ np.linalg.solve(score.correlation[last:, last:], across)
    within[:last, :last] = score.correlation[:last, :last] - (explained + explained.T) / 2
    return standardise(within)[0], score.n, score.per_parameter


def _premium(n: float) -> float:
    """What a <-> costs beside an arrow. With few rows, chance ones add many edges to the MAG."""
    return min(1.5, 1.05 + 100 / n)


def _separator(task: Task, context: Context) -> Separator:
    assert task.test
    space, p = task.space, len(task.space.names)
    rules = rules_for(task.test, FCI(name="fci", alpha=ALPHA), space, context)
    testers = Testers(task.test.build, p, task.test.budget, context)
    return Separator(testers, rules, space.by_name, context)


def _obeying(mag: Pag, known: Constraints, joinable: Bools, context: Context) -> Pag:
    """A MAG also joins pairs that only a path links, and knowledge may rule that edge out."""
    is_ruled_out = ~joinable | ((mag.ends == TAIL) & ~known.allowed.T)
    draft = pag_from_ends(np.where(is_ruled_out | is_ruled_out.T, np.int8(NO_EDGE), mag.ends))
    mark_knowledge(draft, known)
    return nearest_mag(draft, known.allowed, context.stop)


SEARCH = Search(
    BossFCI,
    boss_fci,
    needs_test=True,
    needs_score=True,
    allows_hidden=True,
    defaults=defaults,
)
