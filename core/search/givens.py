"""What a search may do when some nodes are given: the variables' past, or a context."""

from dataclasses import replace

import numpy as np

from core.data.sample import Sample
from core.graph.knowledge.givens import apart_with_givens, constraints_with_givens
from core.graph.named import edges_of, to_model
from core.graph.pag.graph import CIRCLE, TAIL, Pag
from core.graph.pdag.graph import Pdag
from core.models.graph import Graph
from core.models.knowledge import Knowledge
from core.search.space import SearchSpace


def space_of(
    names: list[str],
    knowledge: Knowledge | None,
    sample: Sample | None,
    allows_hidden: bool = False,
) -> SearchSpace:
    givens = sample.givens if sample else None
    variables, lags = (givens.variables, givens.lags) if givens else (names, None)
    constraints = constraints_with_givens(knowledge, variables, lags, len(names))
    if sample and givens and givens.contexts:
        # Every relation is then judged within contexts. In a table that would multiply the cost
        # of each parent, so there the context has to earn its edges.
        is_tabled = sample.reading == "categories"
        constraints.required[-1, : len(variables)] = givens.contexts.targets.any(0) | (
            not is_tabled
        )
    if not (knowledge and allows_hidden):
        return SearchSpace(names, constraints, givens)
    apart = apart_with_givens(knowledge, variables, lags, len(names))
    return SearchSpace(names, constraints, givens, apart)


def still_required(space: SearchSpace, found: Pdag | Pag) -> SearchSpace:
    """A required arrow may have any lag. Those that were found at none are required at lag 0."""
    if not space.lags:
        return space
    p, required = len(space.variables), space.constraints.required.copy()
    timed = p * (space.lags + 1)
    if isinstance(found, Pdag):
        required[:p, :p] &= ~found.marks[p:timed, :p].reshape(-1, p, p).any(axis=0)
    else:
        # In a PAG it must also put a tail somewhere: where there is one, or else at the shortest
        # lag that leaves it open.
        marks = found.ends[:p, :timed].T.reshape(-1, p, p)
        merit = 2 * (marks == TAIL) + (marks == CIRCLE)
        merit[0] &= 2
        a, b = np.nonzero(required[:p, :p])
        required[a, b] = False
        required[a + p * merit.argmax(axis=0)[a, b], b] = True
    return replace(space, constraints=space.constraints._replace(required=required))


def plain_graph(graph: Pdag | Pag, space: SearchSpace) -> Graph:
    """A search's graph over the variables, without its evidence."""
    if not space.givens:
        return to_model(graph, space.names)
    edges = space.typed(space.past_first(space.shown(edges_of(graph))))
    kind = "pag" if isinstance(graph, Pag) else "pdag"
    return Graph.model_validate(
        {"kind": kind, "nodes": space.variables, "edges": edges, "lags": space.lags}
    )
