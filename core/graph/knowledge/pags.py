"""Background knowledge, applied to a finished PAG."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from core.graph.knowledge.constraints import Constraints
from core.graph.knowledge.orientation import Change, change, settled
from core.graph.pag.ancestral import nearest_mag
from core.graph.pag.equivalence import colliders_of, find_member, mark_knowledge, one_mag, pag_of
from core.graph.pag.graph import CIRCLE, HEAD, NO_EDGE, TAIL, Pag, pag_from_ends
from core.graph.pag.paths import new_trail
from core.graph.pag.rules import follow_knowledge
from core.models.graph import Conflict
from core.runtime.arrays import Bools
from core.runtime.context import Context


def apply_knowledge_to_pag(
    graph: Pag,
    known: Constraints,
    apart: Bools,
    names: Sequence[str],
    override: bool,
    context: Context,
) -> tuple[Pag, list[Conflict]]:
    """The PAG with the known marks and all that follow, and what had to give way to them.

    Without `override`, an illegal PAG or the first conflict raises `InvalidInput`.
    """
    stop, ends = context.stop, graph.ends.copy()
    if not override:
        one_mag(graph, names, stop)
    conflicts = settled(_obey(ends, known, apart, names), override, context)
    draft = pag_from_ends(ends)
    mark_knowledge(draft, known)
    # In a finished PAG, a circle on a discriminating path is no collider.
    follow_knowledge(draft, new_trail(draft, stop), lambda _: False)
    wrong = find_member(draft, stop)[1]
    if wrong.any():
        draft = pag_of(nearest_mag(draft, known.allowed, stop), stop, known)
    return draft, conflicts + settled(_consequences(graph, draft, apart, names), override, context)


def _obey(
    ends: NDArray[np.int8], known: Constraints, apart: Bools, names: Sequence[str]
) -> Iterator[Change]:
    """Edit `ends`, as far as edges come and go."""
    for a, b in np.argwhere(np.triu(apart & (ends != NO_EDGE))).tolist():
        ends[a, b] = ends[b, a] = NO_EDGE
        cause = f"The knowledge allows no edge between {names[a]} and {names[b]}"
        yield change("edge_removed", cause, "the graph's edge was removed", [names[a], names[b]])
    for a, b in np.argwhere(known.required & (ends == NO_EDGE)).tolist():
        ends[a, b] = ends[b, a] = CIRCLE
        cause = f"The knowledge requires {names[a]} -> {names[b]}, which the graph lacks"
        yield change("edge_added", cause, "it was added", [names[a], names[b]])


def _consequences(before: Pag, after: Pag, apart: Bools, names: Sequence[str]) -> Iterator[Change]:
    """The marks that were overruled, and the colliders that the class did not have."""
    was_settled = (before.ends == HEAD) | (before.ends == TAIL)
    is_lost = (before.ends != NO_EDGE) & (after.ends == NO_EDGE)
    differs = (was_settled & (after.ends != before.ends)) | is_lost
    for a, b in np.argwhere(np.triu((differs | differs.T) & ~apart)).tolist():
        cause = f"The knowledge contradicts the graph's edge between {names[a]} and {names[b]}"
        code, remedy = (
            ("edge_removed", "removed") if is_lost[a, b] else ("arrow_overruled", "changed")
        )
        yield change(code, cause, f"it was {remedy}", [names[a], names[b]])
    old = set(map(tuple, colliders_of(before).tolist()))
    for row in colliders_of(after).tolist():
        if tuple(row) not in old:
            x, middle, z = triple = [names[v] for v in row]
            cause = f"The knowledge makes a new collider {x} *-> {middle} <-* {z}"
            yield change("collider_forced", cause, "the result is of another class", triple)
