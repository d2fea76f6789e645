"""What a search by tests leaves in its graph that a reader would not expect."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from core.graph.pdag.graph import Pdag, edge_list
from core.models.base import Notice
from core.models.graph import Conflict
from core.runtime.arrays import Ints
from core.search.space import Found, SearchSpace


def untested_edges(found: Found, edges: Ints, space: SearchSpace) -> list[Notice]:
    """An edge stays if no test of it can be made."""
    if found.evidence is None:
        return []
    untested = edges[np.isinf(found.evidence.least_z[edges[:, 0], edges[:, 1]]), :2]
    if not (pairs := sorted(sorted(space.names[v] for v in pair) for pair in untested.tolist())):
        return []
    shown = ", ".join(f"{a!r} and {b!r}" for a, b in pairs[:5])
    message = (
        f"The data are too thin to test {len(pairs):,} of the edges, such as those between "
        f"{shown}. They stay for want of evidence against them, and have no p-value."
    )
    involved = sorted({name for pair in pairs for name in pair})
    return [Notice(code="untested_edges", message=message, variables=involved)]


def cycles(found: Found, space: SearchSpace) -> list[Conflict]:
    """Directed cycles with no arrow in common, until the other arrows form none."""
    if found.is_class or not isinstance(found.graph, Pdag):
        return []
    names = space.names
    arrows = {
        (names[a], names[b]) for a, b, directed in edge_list(found.graph).tolist() if directed
    }
    listed = []
    while cycle := _a_cycle(arrows):
        arrows -= set(pairwise(cycle))
        message = (
            f"The arrows {' -> '.join(cycle)} form a cycle, so at least one is wrong. "
            "With `colliders` set to `max_p`, the graph has none."
        )
        listed.append(Conflict(code="cycle", message=message, variables=cycle[:-1]))
    return listed


def _a_cycle(arrows: set[tuple[str, str]]) -> list[str]:
    """Its nodes in the arrows' direction, with the first again at the end; empty if none."""
    sorter = TopologicalSorter[str]()
    for source, target in sorted(arrows):
        sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
