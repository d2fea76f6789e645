"""What the user knows about the order of the treatment and the outcome."""

from itertools import pairwise

import numpy as np

from core.effects.finding import Names
from core.graph.knowledge.constraints import FREE
from core.graph.pdag.relatives import reachable
from core.models.errors import quoted
from core.models.graph import DiscoveredGraph, EdgeInput, GraphInput
from core.search.space import SearchSpace

# Earlier variables are all adjusted for while there are this many rows for each.
ROWS_FOR_EARLIER_VARIABLE = 10

_GROUNDS = {
    "collider": "a collider, which one missed edge can fake",
    "propagated": "the direction of other edges",
    "consistency": "a collider that the tests did not show",
    "asymmetry": "the shape of the noise or of a curve",
    "intervention": "a difference between contexts",
}


def earlier_than(treatment: str, space: SearchSpace, n: float) -> Names:
    """A search misses weak confounders, and many weak ones add up."""
    tiers = space.constraints.tier
    before = np.flatnonzero((tiers > FREE) & (tiers < tiers[space.names.index(treatment)]))
    is_affordable = len(before) * ROWS_FOR_EARLIER_VARIABLE <= n
    return frozenset(space.names[v] for v in before if is_affordable)


def is_ruled_out(treatment: str, outcome: str, space: SearchSpace) -> bool:
    """Whether the knowledge alone leaves no room for a causal path."""
    allowed, required, tiers, binding = space.constraints
    if not binding:
        return False
    x, y = space.names.index(treatment), space.names.index(outcome)
    after = reachable([y], [set(np.flatnonzero(row).tolist()) for row in required])
    if x in after or any(FREE != tiers[v] < tiers[x] for v in after):
        return True
    reached, new = np.zeros(len(tiers), np.bool_), allowed[x]
    while new.any():
        reached |= new
        new = allowed[new].any(axis=0) & ~reached
    return not reached[y]


def learnt_grounds(graph: DiscoveredGraph | GraphInput, chain: tuple[str, ...]) -> list[str]:
    """What a search rested a chain's arrows on. Arrows that the user drew carry no evidence."""
    arrows = set(pairwise(chain))
    grounds = set()
    for edge in graph.edges:
        if (edge.source, edge.target) not in arrows or edge.lag or edge.reason == "knowledge":
            continue
        if edge.reason:
            grounds.add(_GROUNDS.get(edge.reason, f"the evidence called {quoted([edge.reason])}"))
        elif isinstance(edge, EdgeInput) and edge.shares:
            grounds.add("the vote of a bootstrap's resamples")
    return sorted(grounds)
