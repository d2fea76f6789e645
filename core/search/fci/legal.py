"""From the marks that tests suggest to a legal PAG, and what had to give way."""

import numpy as np

from core.graph.knowledge.constraints import Constraints
from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.equivalence import are_colliders, colliders_of, pag_of
from core.graph.pag.graph import COLLIDER, CONSISTENCY, NO_EDGE, Pag
from core.runtime.arrays import Bytes, Floats, Ints
from core.search.space import Clashes


def legal_pag(
    draft: Pag, shown: Ints, support: Floats, constraints: Constraints, stop: Bytes
) -> tuple[Pag, Clashes]:
    """The class of the nearest MAG. `shown` has the triples that the tests took for colliders."""
    graph = pag_of(nearest_mag(draft, constraints.allowed, stop, support), stop, constraints)
    made, digits = colliders_of(graph), len(graph.degree) ** np.arange(3)
    is_forced = ~np.isin(made @ digits, shown @ digits)
    for triples, reason in ((made[is_forced], CONSISTENCY), (made[~is_forced], COLLIDER)):
        cells = triples[:, ::2], triples[:, 1:2]
        graph.why[cells] = np.where(graph.why[cells] <= COLLIDER, reason, graph.why[cells])
    return graph, {
        "collider_skipped": shown[~are_colliders(graph, shown)],
        "collider_forced": made[is_forced],
        "edge_dropped": dropped_edges(draft, graph),
    }


def dropped_edges(before: Pag, after: Pag) -> Ints:
    if before.degree.sum() == after.degree.sum():
        return np.empty((0, 2), np.int64)
    return np.argwhere(np.triu((before.ends != NO_EDGE) & (after.ends == NO_EDGE)))
