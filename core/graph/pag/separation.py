"""m-separation in a MAG."""

from collections.abc import Iterator

import numpy as np

from core.graph.pag.ancestral import causes_in
from core.graph.pag.graph import HEAD, NO_EDGE, TAIL, Pag
from core.graph.pdag.graph import Pdag, from_marks
from core.runtime.arrays import Bools, Ints


def canonical_dag(mag: Pag) -> Pdag:
    """A DAG with the MAG's independences: after its nodes comes a hidden one for each <->."""
    p, pairs = len(mag.degree), np.argwhere(np.triu(_confounded(mag)))
    arrows = np.zeros((p + len(pairs),) * 2, np.bool_)
    arrows[:p, :p] = mag.ends.T == TAIL
    arrows[p + np.arange(len(pairs))[:, None], pairs] = True
    return from_marks(arrows)


def separating_sets(mag: Pag) -> Iterator[tuple[int, Ints, Ints]]:
    """(x, a set, the nodes that it separates from x), so that each pair that is apart comes once.

    Of the two, x is no cause of the other. Its set is what paths of colliders reach from it among
    the causes of the two, which is just its parents unless one of its <-> partners is among them.
    """
    is_parent, confounded = mag.ends == TAIL, _confounded(mag)
    causes = causes_in(is_parent.T)
    order = causes.sum(axis=0).argsort(kind="stable")
    for at, x in enumerate(order.tolist()):
        others = order[:at][mag.ends[x, order[:at]] == NO_EDGE]
        is_plain = ~causes[confounded[x]][:, others].any(axis=0)
        yield x, np.flatnonzero(is_parent[x]), others[is_plain]
        groups: dict[bytes, list[int]] = {}
        for y in others[~is_plain].tolist():
            district = _district(confounded, causes[:, x] | causes[:, y], x)
            groups.setdefault(district.tobytes(), []).append(y)
        for key, members in groups.items():
            district = np.frombuffer(key, np.bool_)
            given = np.flatnonzero(district | is_parent[district].any(axis=0))
            yield x, given[given != x], np.array(members)


def _confounded(mag: Pag) -> Bools:
    both: Bools = (mag.ends == HEAD) & (mag.ends.T == HEAD)
    return both


def _district(confounded: Bools, within: Bools, x: int) -> Bools:
    reached, new = np.zeros_like(within), np.arange(len(within)) == x
    while new.any():
        reached |= new
        new = confounded[new].any(axis=0) & within & ~reached
    return reached
