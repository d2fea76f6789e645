"""What a search by tests leaves in its graph that a reader would not expect."""

import numpy as np

from core.models.base import Notice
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
