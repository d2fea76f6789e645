"""PAGs in time. A window holds p variables at each lag, the present first, and draws only the edges
that end in the present. How its past nodes are related to each other is left unsaid.
"""

from collections.abc import Sequence

import numpy as np

from core.graph.pag.ancestral import causes_in, mag_of, mag_of_observed
from core.graph.pag.equivalence import one_mag
from core.graph.pag.graph import CIRCLE, HEAD, NO_EDGE, TAIL, Pag, copy_pag, pag_from_ends
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import follow_knowledge
from core.graph.pag.separation import canonical_dag
from core.graph.pdag.relatives import Relatives, reachable, relatives_of
from core.runtime.arrays import Bools, Bytes

# A true series is followed back to about so many nodes, which common causes seldom outlast.
_MOST_UNROLLED = 1500


def window_mag(
    window: Pag, is_past: Bools, names: Sequence[str], stop: Bytes, field: str = "graph"
) -> Pag:
    """A member, as from `one_mag`. But a circle in the past may stand where the rules give more."""
    if is_past.any():
        follow_knowledge(closed := copy_pag(window), new_trail(window, stop), lambda _: False)
        window = pag_from_ends(
            np.where(is_past & (window.ends == CIRCLE), closed.ends, window.ends)
        )
    return one_mag(window, names, stop, field)


def with_past_held(mag: Pag, is_past: Bools, stop: Bytes) -> Pag:
    """A MAG whose independences hold given any more of the past, however that is related.

    A variable with a <-> to the past may then depend on all of it, and on each other such one.
    """
    confounded = (mag.ends == HEAD) & (mag.ends.T == HEAD)
    if not (is_tied := confounded[is_past].any(axis=0)).any():
        return mag
    confounded = confounded & np.outer(~is_past, ~is_past) | np.outer(is_tied, is_tied)
    np.fill_diagonal(confounded, False)
    return mag_of((mag.ends.T == TAIL) | np.outer(is_past, is_tied), confounded, stop)


def repeated(window: Pag, p: int, steps: int, common: int) -> Pag:
    """The window's edges into each of the last `steps` + 1 steps, and `common` causes of them."""
    size, drawn = len(window.degree), p * (steps + 1)
    ends = np.full((size + p * steps + common,) * 2, NO_EDGE, np.int8)
    for first in range(0, drawn, p):
        ends[first : first + size, first : first + p] = window.ends[:, :p]
        ends[first : first + p, first : first + size] = window.ends[:p]
    ends[size + p * steps :, :drawn], ends[:drawn, size + p * steps :] = HEAD, TAIL
    return pag_from_ends(ends)


def cautious_dag(graph: Pag, member: Pag, p: int, steps: int) -> Relatives:
    """The `repeated` member's DAG, with hidden nodes last. A path that it blocks is blocked.

    The last of them stands for whatever relates the nodes before the drawn steps. No window shows
    how a lagged <-> meets the circles at its earlier end, so its hidden cause acts past those too.
    """
    dag, size, drawn = relatives_of(canonical_dag(member)), len(graph.degree), p * (steps + 1)
    history = len(dag.parents)
    for nodes in dag:
        nodes.append(set())
    beyond = [set(np.flatnonzero(column == CIRCLE).tolist()) for column in graph.ends.T]
    arrows = [(history, v) for v in range(drawn, size)]
    for hidden in range(size, history):
        later, earlier = sorted(dag.children[hidden])
        if earlier // p > later // p:
            arrows += [(hidden, v) for v in reachable([earlier], beyond)]
            arrows += [(history, hidden)] * (earlier >= drawn)
    for a, b in arrows:
        dag.children[a].add(b)
        dag.parents[b].add(a)
        dag.adjacent[a].add(b)
        dag.adjacent[b].add(a)
    return dag


def true_causes(arrows: Bools, total: int, p: int, lags: int) -> Bools:
    """`causes_in` a window. `arrows` is a DAG's own, whose `total` variables start with its p."""
    size = p * (1 + lags)
    return causes_in(_unrolled(arrows, total, p, lags, 0))[:size, :size]


def true_window(arrows: Bools, total: int, p: int, lags: int, stop: Bytes) -> tuple[Pag, Bools]:
    """Likewise its MAG; and for each [a, b], whether a search can tell if the past a causes b."""
    history = min(len(arrows) - total, _MOST_UNROLLED // total)
    whole = _unrolled(arrows, total, p, lags, history)
    size, lag = p * (1 + lags), np.arange(p * lags) // p
    ends = mag_of_observed(whole, size, stop).ends
    # A node that points at a, and is apart from b, shows whether a is a collider between them. If
    # it is none, only a node of an earlier step makes sure that a is not just that node's cause.
    points, apart = ends[p:, p:] == HEAD, (ends[p:, :p] == NO_EDGE).astype(np.float32)
    is_shown = np.zeros(ends.shape, np.bool_)
    is_shown[p:, :p] = (points & (lag[:, None] > lag)).T @ apart > 0
    is_shown[p:, :p] |= (points.T @ apart > 0) & (ends.T[p:, :p] == HEAD)
    ends[p:, p:] = NO_EDGE
    return pag_from_ends(ends), is_shown


def _unrolled(arrows: Bools, total: int, p: int, lags: int, history: int) -> Bools:
    """The arrows into the window's steps and `history` earlier ones, with its nodes first."""
    drawn = total * (1 + lags + history)
    whole = np.zeros((drawn + len(arrows) - total,) * 2, np.bool_)
    for first in range(0, drawn, total):
        whole[first : first + len(arrows), first : first + total] = arrows[:, :total]
    lag, v = np.divmod(np.arange(len(whole)), total)
    order = np.argsort((v >= p) | (lag > lags), kind="stable")
    return whole[np.ix_(order, order)]
