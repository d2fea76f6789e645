"""A search's conflicts, in words."""

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from core.graph.pdag.graph import Pdag, edge_list
from core.models.graph import Conflict
from core.search.space import Clashes, SearchSpace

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
_SYMMETRIC = ("edge_dropped", "collider_skipped", "collider_forced", "excluded_edge_supported")
_CONFLICTS = TypeAdapter(list[Conflict], config=ConfigDict(defer_build=True))


def conflicts(clashes: Clashes, space: SearchSpace) -> list[Conflict]:
    """One conflict for each edge or triple, in an order that depends on the names alone."""
    names, described = np.array(space.names, object), []
    for code, rows in clashes.items():
        if space.givens and len(rows):
            rows = rows[rows.max(axis=1) < space.givens.n_timed]
        if len(rows):
            if code in _SYMMETRIC:
                is_reversed = space.rank[rows[:, :1]] > space.rank[rows[:, -1:]]
                rows = np.where(is_reversed, rows[:, ::-1], rows)
            message = _MESSAGES[code].format
            described += [
                {"code": code, "message": message(*group), "variables": group}
                for group in sorted(names[rows].tolist())
            ]
    return _CONFLICTS.validate_python(described)


def against_knowledge(free: Pdag, space: SearchSpace) -> Clashes:
    """Where a graph found without the knowledge breaks it."""
    allowed, required, _, _ = space.constraints
    edges = edge_list(free)
    a, b, directed = edges.T
    pairs, excluded = edges[:, :2], ~(allowed[a, b] | allowed[b, a])
    overruled = (directed == 1) & ~allowed[a, b] & ~excluded
    absent = np.argwhere(required & ~(free.marks | free.marks.T))
    return {
        "required_edge_unsupported": absent,
        "excluded_edge_supported": pairs[excluded],
        "arrow_overruled": pairs[overruled],
    }
