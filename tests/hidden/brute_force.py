"""MAGs and PAGs from their definitions. A graph is a dict: ends[a, b] is the mark at b."""

from functools import cache
from itertools import combinations, pairwise, permutations, product

import numpy as np

from core.graph.marks import CIRCLE, END_MARKS, HEAD, TAIL
from core.graph.pag.graph import NO_EDGE, pag_from_ends

GO = np.zeros(1, np.uint8)
MARKS = {"tail": TAIL, "arrow": HEAD, "circle": CIRCLE}


def ancestors(ends, nodes):
    found = set(nodes)
    while more := {a for a, b in ends if b in found and ends[b, a] == TAIL} - found:
        found |= more
    return found


def paths(ends, path, goal):
    for a, b in ends:
        if a == path[-1] and b not in path:
            yield from [[*path, b]] if b == goal else paths(ends, [*path, b], goal)


def is_open(ends, path, given):
    above = ancestors(ends, given)
    return all(
        b in above if ends[a, b] == ends[c, b] == HEAD else b not in given
        for (a, b), (_, c) in pairwise(pairwise(path))
    )


def subsets(nodes):
    return [set(some) for size in range(len(nodes) + 1) for some in combinations(nodes, size)]


def separations(ends, nodes):
    found = set()
    for x, y in combinations(nodes, 2):
        if (x, y) not in ends:
            between = list(paths(ends, [x], y))
            for given in subsets([v for v in nodes if v not in (x, y)]):
                if not any(is_open(ends, path, given) for path in between):
                    found.add((x, y, frozenset(given)))
    return frozenset(found)


def is_ancestral(ends):
    return not any(mark == HEAD and b in ancestors(ends, [a]) for (a, b), mark in ends.items())


@cache
def classes_on(pairs, p):
    """Every MAG with this skeleton, grouped by its separations."""
    classes = {}
    for marks in product([(TAIL, HEAD), (HEAD, TAIL), (HEAD, HEAD)], repeat=len(pairs)):
        ends = {}
        for (a, b), (at_a, at_b) in zip(pairs, marks, strict=True):
            ends[b, a], ends[a, b] = at_a, at_b
        if is_ancestral(ends):
            found = separations(ends, range(p))
            if len({(x, y) for x, y, _ in found}) + len(pairs) == p * (p - 1) // 2:
                classes.setdefault(found, []).append(ends)
    return list(classes.values())


def small_classes():
    """(p, members) for every class on four nodes, and those of some skeletons on five."""
    skeletons = [(4, tuple(sorted(pairs))) for pairs in subsets(list(combinations(range(4), 2)))]
    for text in ("01 12 23 14 24 34", "01 12 23 34 04", "01 02 03 14 24 34 12"):
        skeletons.append((5, tuple((int(a), int(b)) for a, b in text.split())))
    return [(p, members) for p, pairs in skeletons for members in classes_on(pairs, p)]


def shared_marks(members):
    return {
        end: mark if all(other[end] == mark for other in members) else CIRCLE
        for end, mark in members[0].items()
    }


def mag_by_definition(arrows, observed):
    dag = dict.fromkeys(arrows, HEAD) | {(b, a): TAIL for a, b in arrows}
    apart = {frozenset((x, y)) for x, y, _ in separations(dag, observed)}
    return {
        (a, b): TAIL if b in ancestors(dag, [a]) else HEAD
        for a, b in permutations(observed, 2)
        if frozenset((a, b)) not in apart
    }


def as_pag(ends, p):
    matrix = np.full((p, p), NO_EDGE, np.int8)
    for end, mark in ends.items():
        matrix[end] = mark
    return pag_from_ends(matrix)


def as_dict(graph):
    return {(a, b): graph.ends[a, b] for a, b in np.argwhere(graph.ends != NO_EDGE).tolist()}


def model_ends(graph):
    ends = {}
    for edge in graph.edges:
        ends[edge.target, edge.source], ends[edge.source, edge.target] = END_MARKS[edge.type]
    return ends


def reference_ends(edges):
    ends = {}
    for a, b, at_a, at_b in edges:
        ends[b, a], ends[a, b] = MARKS[at_a], MARKS[at_b]
    return ends


def as_model(ends, nodes):
    types = {marks: name for name, marks in END_MARKS.items()}
    edges = {
        frozenset((a, b)): {"source": str(a), "target": str(b), "type": types[ends[b, a], mark]}
        for (a, b), mark in ends.items()
        if (ends[b, a], mark) in types
    }
    return {"kind": "pag", "nodes": [*map(str, nodes)], "edges": list(edges.values())}


def reference_dag(case):
    edges = [{"source": a, "target": b} for a, b, _, _ in case["truth"]]
    return {"nodes": case["variables"] + case["hidden"], "edges": edges}
