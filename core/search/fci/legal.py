"""From the marks that tests suggest to a legal PAG, and what had to give way."""

import numpy as np

from core.graph.knowledge.constraints import GIVEN, Constraints
from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.equivalence import (
    are_colliders,
    as_in,
    colliders_of,
    mark_colliders,
    mark_knowledge,
    pag_of,
)
from core.graph.pag.graph import COLLIDER, CONSISTENCY, NO_EDGE, Pag, circles, pag_from_ends
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import add_heads
from core.runtime.arrays import Bytes, Floats, Ints
from core.search.space import Clashes

# Pairs, lower node first, each with a set that separates it.
Removals = dict[tuple[int, int], Ints]


def legal_pag(
    draft: Pag, shown: Ints, support: Floats, constraints: Constraints, stop: Bytes
) -> tuple[Pag, Clashes]:
    """The class of the nearest MAG. `shown` has the triples that the tests took for colliders."""
    graph = pag_of(nearest_mag(draft, constraints.allowed, stop, support), stop, constraints)
    made, digits = colliders_of(graph), len(graph.degree) ** np.arange(3)
    made = made[(constraints.tier[made[:, ::2]] != GIVEN).any(axis=1)]
    is_forced = ~np.isin(made @ digits, shown @ digits)
    for triples, reason in ((made[is_forced], CONSISTENCY), (made[~is_forced], COLLIDER)):
        cells = triples[:, ::2], triples[:, 1:2]
        graph.why[cells] = np.where(graph.why[cells] <= COLLIDER, reason, graph.why[cells])
    return graph, {
        "collider_skipped": shown[~are_colliders(graph, shown)],
        "collider_forced": made[is_forced],
        "edge_dropped": dropped_edges(draft, graph),
    }


def redrawn(mag: Pag, removals: Removals, known: Constraints, stop: Bytes) -> tuple[Pag, Ints]:
    """The arrowheads that a MAG's class has once these pairs are apart, and its colliders."""
    is_adjacent = mag.ends != NO_EDGE
    for x, y in removals:
        is_adjacent[x, y] = is_adjacent[y, x] = False
    draft, old = pag_from_ends(circles(is_adjacent)), colliders_of(mag)
    new = [
        (x, middle, y)
        for (x, y), given in removals.items()
        for middle in np.setdiff1d(np.flatnonzero(is_adjacent[x] & is_adjacent[y]), given).tolist()
    ]
    stands = is_adjacent[old[:, ::2], old[:, 1:2]].all(axis=1)
    colliders = np.concatenate((old[stands], np.array(new, np.int64).reshape(-1, 3)))

    def is_collider(path: list[int]) -> bool | None:
        given = removals.get((min(path[0], path[-1]), max(path[0], path[-1])))
        return as_in(mag)(path) if given is None else path[-2] not in given

    mark_knowledge(draft, known)
    mark_colliders(draft, colliders)
    add_heads(draft, new_trail(draft, stop), is_collider)
    return draft, colliders


def dropped_edges(before: Pag, after: Pag) -> Ints:
    if before.degree.sum() == after.degree.sum():
        return np.empty((0, 2), np.int64)
    return np.argwhere(np.triu((before.ends != NO_EDGE) & (after.ends == NO_EDGE)))
