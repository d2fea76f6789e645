"""Slow, plain definitions that the kernels are checked against. A graph is a matrix of marks."""

from itertools import combinations, product

import networkx as nx
import numpy as np


def arrows_of(marks):
    return marks & ~marks.T


def is_acyclic(arrows):
    return nx.is_directed_acyclic_graph(nx.DiGraph(arrows))


def colliders_of(marks):
    arrows, adjacent = arrows_of(marks), marks | marks.T
    return {
        (x, middle, z)
        for middle in range(len(marks))
        for x, z in combinations(arrows[:, middle].nonzero()[0].tolist(), 2)
        if not adjacent[x, z]
    }


def extensions_of(marks, colliders=None):
    """Every DAG with the graph's skeleton and arrows, and just these colliders, or its own."""
    colliders = colliders_of(marks) if colliders is None else colliders
    lines = np.argwhere(np.triu(marks & marks.T)).tolist()
    for flips in product((1, -1), repeat=len(lines)):
        dag = arrows_of(marks)
        for line, flip in zip(lines, flips, strict=True):
            dag[tuple(line[::flip])] = True
        if colliders_of(dag) == colliders and is_acyclic(dag):
            yield dag


def class_of(dag, allowed=None):
    """The union of the DAG's equivalents, or of those whose arrows are all allowed."""
    members = extensions_of(dag | dag.T, colliders_of(dag))
    return np.any([m for m in members if allowed is None or allowed[m].all()], axis=0)
