"""What a PAG says about an effect: the generalised adjustment criterion of Perković and others.

The PAG decides whether any set can serve, and which nodes none may hold. Whether a set blocks the
other paths is then the same in every member, so one member answers that.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from core.effects.adjustment import MoralGraph, minimal_sets
from core.effects.classes import named, open_back_door
from core.effects.finding import Finding, Names, Query
from core.graph.lagged import refuse_lags, unrolled, unrolled_names
from core.graph.named import pag_from_model
from core.graph.pag.graph import HEAD, NO_EDGE, TAIL, Pag, are_apart, is_parent
from core.graph.pag.windows import cautious_dag, repeated, window_mag
from core.graph.pdag.relatives import Relatives, reachable
from core.models.errors import quoted
from core.models.graph import AnyGraph
from core.runtime.context import Context


class Identification(NamedTuple):
    names: list[str]
    x: int
    y: int
    # One member, with a hidden node for each <->.
    dag: Relatives
    # Whether some member has a causal path from x to y, and whether all such paths start with an
    # edge that no hidden cause can share.
    may_cause: bool
    is_amenable: bool
    # The possible effects of the nodes on those paths.
    forbidden: set[int]
    # The valid sets nearest to y and to x. None if no set is valid.
    nearest: tuple[frozenset[int], frozenset[int]] | None
    explanation: str

    @property
    def barred(self) -> set[int]:
        return self.forbidden | set(range(len(self.names), len(self.dag.parents)))

    @property
    def optimal(self) -> frozenset[int] | None:
        """With hidden causes no set need be the most precise, but this one tends to be."""
        return self.nearest[0] if self.nearest and self.may_cause else None

    def minimal_sets(self, context: Context) -> Iterator[frozenset[int]]:
        return minimal_sets(self.dag, self.x, self.y, context, self.barred)


def is_visible(graph: Pag, x: int, y: int, horizon: float = np.inf) -> bool:
    """Whether x --> y, and no hidden cause can join the two as well.

    That needs a node apart from y to point at x, directly or along colliders that are y's parents.
    The nodes from `horizon` on lie too far back for a search to have joined them to y.
    """
    seen, waiting = {x, y}, [x] if is_parent(graph, x, y) else []
    while waiting:
        v = waiting.pop()
        for u in set(np.flatnonzero(graph.ends[:, v] == HEAD).tolist()) - seen:
            if are_apart(graph, u, y) and u < horizon:
                return True
            if graph.ends[v, u] == HEAD and is_parent(graph, u, y):
                seen.add(u)
                waiting.append(u)
    return False


def identify(model: AnyGraph, treatment: str, outcome: str) -> Identification:
    refuse_lags(model, "This needs a graph of one step")
    return _identify(model, Query(treatment, outcome))


def _identify(model: AnyGraph, query: Query) -> Identification:
    """The nodes are the variables at each lag that may matter, and then the common causes."""
    p, lags, steps = len(model.nodes), model.lags or 0, query.lag
    window = pag_from_model(unrolled(model))
    member = window_mag(
        window, np.arange(len(window.ends)) >= p, unrolled_names(model.nodes, lags), Context().stop
    )
    graph, member = (repeated(each, p, steps, len(query.common)) for each in (window, member))
    names = [*unrolled_names(model.nodes, lags + steps), *query.common]
    x, y = names.index(query.treatment), names.index(query.outcome)
    dag = cautious_dag(graph, member, p, steps)
    may_lead = (graph.ends != NO_EDGE) & (graph.ends != TAIL) & (graph.ends.T != HEAD)
    onward, back = (
        [set(np.flatnonzero(row).tolist()) - {x} for row in m] for m in (may_lead, may_lead.T)
    )
    before_y = reachable([y], back)
    first = sorted(onward[x] & before_y)
    forbidden = reachable(reachable(first, onward) & before_y, onward)
    doubtful = [v for v in first if not is_visible(graph, x, v, p * (v // p + lags + 1))]
    found = Identification(names, x, y, dag, bool(first), not doubtful, forbidden, None, "")
    moral = MoralGraph(dag, x, y, found.barred)
    around_y, around_x = (moral.side([end], moral.adjustable) for end in (y, x))
    if not doubtful and x not in around_y.inside:
        found = found._replace(nearest=(around_y.boundary, around_x.boundary))
    return found._replace(explanation=_explanation(found, graph, doubtful))


def _explanation(found: Identification, graph: Pag, doubtful: list[int]) -> str:
    x, y = found.x, found.y
    treatment, outcome = found.names[x], found.names[y]
    if doubtful:
        step = found.names[y if y in doubtful else doubtful[0]]
        return (
            f"A hidden common cause of {treatment} and {step} cannot be ruled out, so no "
            f"adjustment gives the effect on {outcome}, and there is no estimate. Measuring a "
            f"cause of {treatment} that reaches {step} only through it could settle this."
        )
    if found.may_cause and found.nearest is None:
        return (
            f"A hidden common cause may join {treatment} to {outcome} by a path that no measured "
            "set blocks, so no adjustment gives the effect, and there is no estimate."
        )
    if found.may_cause:
        return (
            f"Every causal path leaves {treatment} by an edge that no hidden cause can share, so "
            "adjustment gives the effect even if some causes are hidden."
        )
    if graph.ends[x, y] == graph.ends[y, x] == HEAD:
        return (
            f"The graph has {treatment} <-> {outcome}: a hidden common cause explains their "
            "association and neither causes the other, so there is no effect."
        )
    return f"In the graph, {treatment} is no cause of {outcome}, so there is no effect."


def finding(graph: AnyGraph, query: Query) -> Finding:
    """An earlier variable is not adjusted for on that ground: it may join two hidden causes."""
    # By name, so that the order of the nodes does not choose the member.
    graph = graph.model_copy(update={"nodes": sorted(graph.nodes)})
    found = _identify(graph, query)
    names, x, y, words = found.names, found.x, found.y, found.explanation
    objection = partial(_objection, found)
    if found.may_cause and found.nearest is None:
        causes = (found.dag.parents[x] | found.dag.parents[y]) - found.barred - {x, y}
        return Finding("confounded", frozenset(named(causes, names)), words, objection=objection)
    if found.nearest is None or x in reachable([y], found.dag.children):
        return Finding("no_cause", None, words, objection=objection)
    # A cause of the treatment is a confounder if its edge to the outcome was missed.
    near_y, near_x = found.nearest
    is_cautious = query.is_learnt or not found.may_cause
    adjustment = frozenset(named(near_y | near_x if is_cautious else near_y, names))
    if found.may_cause:
        return Finding("path", adjustment, words, objection=objection)
    return Finding("no_path", adjustment, query.without_path, objection=objection)


def _objection(found: Identification, chosen: Names) -> str | None:
    names, given = found.names, {found.names.index(name) for name in chosen}
    if found.nearest is None:
        return f"No set is valid. {found.explanation}"
    if forbidden := named(given & found.forbidden, names):
        return f"In the graph, {quoted(forbidden)} may lie on or follow the paths of the effect."
    return open_back_door(found.dag, found.x, found.y, given, names)
