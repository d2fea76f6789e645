"""A search's conflicts, in words."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.graph.pdag import Pdag, edge_list
from core.models.graph import Conflict
from core.search.problem import Problem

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
    "edge_removed": "The knowledge allows only {0} -> {1}, which would close a cycle. It was the "
    "cycle's weakest edge, and was removed.",
}


def conflicts(code: str, rows: Iterable[Sequence[int]], names: list[str]) -> list[Conflict]:
    """One conflict for each edge or triple in `rows`."""
    groups = sorted([names[v] for v in row] for row in rows)
    message = _MESSAGES[code].format
    return [
        Conflict.model_validate({"code": code, "message": message(*group), "variables": group})
        for group in groups
    ]


def against_knowledge(free: Pdag, problem: Problem) -> list[Conflict]:
    """Where a graph found without the knowledge breaks it."""
    allowed, required, _, _ = problem.constraints
    edges = edge_list(free)
    a, b, directed = edges.T
    pairs, excluded = edges[:, :2], ~(allowed[a, b] | allowed[b, a])
    overruled = (directed == 1) & ~allowed[a, b] & ~excluded
    absent = np.argwhere(required & ~(free.marks | free.marks.T))
    by_name = [sorted(pair, key=problem.names.__getitem__) for pair in pairs[excluded].tolist()]
    return [
        *conflicts("required_edge_unsupported", absent.tolist(), problem.names),
        *conflicts("excluded_edge_supported", by_name, problem.names),
        *conflicts("arrow_overruled", pairs[overruled].tolist(), problem.names),
    ]
