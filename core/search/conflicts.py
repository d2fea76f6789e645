"""A search's conflicts, in words."""

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from core.graph.marks import EDGE_TYPES
from core.graph.named import edges_of
from core.graph.pag.graph import Pag
from core.graph.pdag.graph import Pdag
from core.models.graph import Conflict, ConflictCode
from core.runtime.arrays import Floats, Ints
from core.search.space import Clashes, Found, SearchSpace

_MESSAGES = {
    "collider_skipped": "The tests suggest {0} -> {1} <- {2}, but that would contradict "
    "knowledge or stronger evidence.",
    "collider_forced": "The tests do not suggest {0} -> {1} <- {2}, but knowledge or the other "
    "edges need it.",
    "oriented_both_ways": "The edge between {0} and {1} was pointed both ways, so it is left "
    "undirected.",
    "required_edge_unsupported": "{0} -> {1} is required, but the data do not call for the edge.",
    "excluded_edge_supported": "The data call for an edge between {0} and {1}, which the "
    "knowledge rules out.",
    "arrow_overruled": "The data favour {0} -> {1}, which the knowledge rules out.",
    "edge_dropped": "The data call for an edge between {0} and {1}, but beside the other edges no "
    "type of it honours the knowledge, so it was removed.",
    "edge_removed": "The knowledge allows only {0} -> {1}, which would close a cycle. It was the "
    "cycle's weakest edge, and was removed.",
}
# Of each kind. A dense graph can have hundreds of thousands.
MOST_LISTED = 500
_SYMMETRIC = ("edge_dropped", "collider_skipped", "collider_forced", "excluded_edge_supported")
_CONFLICTS = TypeAdapter(list[Conflict], config=ConfigDict(defer_build=True))


def conflicts(clashes: Clashes, found: Found, space: SearchSpace) -> tuple[list[Conflict], int]:
    """The strongest of each kind, in an order that depends on the names alone, and their number."""
    names, described, count = np.array(space.names, object), [], 0
    for code, rows in clashes.items():
        if not len(rows):
            continue
        strengths = _strengths(code, rows, found)
        if space.givens:
            is_shown = rows.max(axis=1) < space.givens.n_timed
            rows, strengths = rows[is_shown], strengths[is_shown]
        if code in _SYMMETRIC:
            is_reversed = space.rank[rows[:, :1]] > space.rank[rows[:, -1:]]
            rows = np.where(is_reversed, rows[:, ::-1], rows)
        count += len(rows)
        if len(rows) > MOST_LISTED:
            rows = rows[np.lexsort((*space.rank[rows].T, -strengths))[:MOST_LISTED]]
        message = _MESSAGES[code].format
        described += [
            {"code": code, "message": message(*group), "variables": group}
            for group in sorted(names[rows].tolist())
        ]
    return _CONFLICTS.validate_python(described), count


def _strengths(code: ConflictCode, rows: Ints, found: Found) -> Floats:
    """The search's own measure, or else the evidence for the weakest edge involved."""
    if code in found.clash_strengths:
        return found.clash_strengths[code]
    if found.evidence is None or len(rows) <= MOST_LISTED:
        return np.zeros(len(rows))
    weakest: Floats = found.evidence.least_z[rows[:, :-1], rows[:, 1:]].min(axis=1).round(6)
    return weakest


def against_knowledge(free: Pdag | Pag, space: SearchSpace) -> Clashes:
    """Where a graph found without the knowledge breaks it."""
    allowed, required, _, _ = space.constraints
    edges = edges_of(free)
    a, b, place = edges.T
    pairs, excluded = edges[:, :2], ~space.joinable[a, b]
    overruled = (place == EDGE_TYPES.index("directed")) & ~allowed[a, b] & ~excluded
    lacking = required.copy()
    lacking[a, b] = lacking[b, a] = False
    absent = np.argwhere(lacking)
    return {
        "required_edge_unsupported": absent,
        "excluded_edge_supported": pairs[excluded],
        "arrow_overruled": pairs[overruled],
    }
