"""Between a class and its members: a PDAG to a DAG, and a DAG to its CPDAG."""

from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag, copy_graph, edge_list, is_adjacent, orient
from core.graph.pdag.meek import apply_meek_rules
from core.models.graph import GraphKind
from core.runtime.arrays import Bools, Ints
from core.runtime.jit import inlined, inner, kernel


class DorTarsi(NamedTuple):
    """Scratch for taking a graph apart, sink by sink."""

    # Afterwards, the nodes with each parent before its children.
    order: Ints
    children_left: Ints
    waiting: Ints
    is_waiting: Bools
    is_gone: Bools


def new_dor_tarsi(p: int) -> DorTarsi:
    order, children_left, waiting = np.empty((3, p), np.int64)
    return DorTarsi(order, children_left, waiting, np.empty(p, np.bool_), np.empty(p, np.bool_))


def extension(graph: Pdag) -> Pdag | None:
    """A DAG with the graph's skeleton, arrows and colliders, if there is one."""
    dag = copy_graph(graph)
    return dag if extend(dag, new_dor_tarsi(len(dag.degree))) else None


def cpdag_of(dag: Pdag) -> Pdag:
    cpdag = copy_graph(dag)
    dor_tarsi = new_dor_tarsi(len(dag.degree))
    extend(cpdag, dor_tarsi)
    dag_to_cpdag(cpdag, dor_tarsi)
    return cpdag


def kind_of(graph: Pdag) -> GraphKind:
    """`cpdag`, `mpdag` or `pdag`. A DAG is a `cpdag` if alone in its class, else an `mpdag`."""
    dag = extension(graph)
    if dag is None:
        return "pdag"
    edges = edge_list(graph)
    if np.array_equal(edge_list(cpdag_of(dag)), edges):
        return "cpdag"
    closed = copy_graph(graph)
    apply_meek_rules(closed)
    return "mpdag" if np.array_equal(edge_list(closed), edges) else "pdag"


@inlined
def _adds_no_collider(graph: Pdag, v: int, is_gone: Bools) -> bool:
    """Whether all of v's remaining lines can point at v."""
    for i in range(graph.degree[v]):
        a = graph.adjacent[v, i]
        if graph.marks[v, a] and not is_gone[a]:
            for j in range(graph.degree[v]):
                b = graph.adjacent[v, j]
                if b != a and not is_gone[b] and not is_adjacent(graph, a, b):
                    return False
    return True


@kernel
def extend(graph: Pdag, dor_tarsi: DorTarsi) -> bool:
    """Direct every line in place with no new collider or cycle (Dor and Tarsi, 1992).

    If that is impossible, return False; the nodes not `is_gone` then hold the obstacle.
    """
    for v in range(len(graph.degree)):
        dor_tarsi.order[v] = v
    return extend_among(graph, dor_tarsi, len(graph.degree))


@inner
def extend_among(graph: Pdag, dor_tarsi: DorTarsi, left: int) -> bool:
    """`extend` the subgraph on the first `left` nodes of `dor_tarsi.order`."""
    order, children_left, waiting, is_waiting, is_gone = dor_tarsi
    is_gone[:], is_waiting[:], count = True, False, 0
    for v in order[:left]:
        is_gone[v] = False
    for v in order[:left]:
        children_left[v] = 0
        for u in graph.adjacent[v, : graph.degree[v]]:
            children_left[v] += not (graph.marks[u, v] | is_gone[u])
        is_waiting[v] = children_left[v] == 0
        if is_waiting[v]:
            waiting[count] = v
            count += 1
    while count > 0:
        count -= 1
        v = waiting[count]
        is_waiting[v] = False
        if not _adds_no_collider(graph, v, is_gone):
            continue
        is_gone[v] = True
        left -= 1
        order[left] = v
        for i in range(graph.degree[v]):
            u = graph.adjacent[v, i]
            if not is_gone[u]:
                children_left[u] -= not graph.marks[v, u]
                orient(graph, u, v)
                if children_left[u] == 0 and not is_waiting[u]:
                    is_waiting[u] = True
                    waiting[count] = u
                    count += 1
    return left == 0


@kernel
def dag_to_cpdag(dag: Pdag, dor_tarsi: DorTarsi) -> None:
    """Turn a DAG, just left by `extend`, into its CPDAG in place (Chickering, 1995)."""
    position, parents = dor_tarsi.children_left, dor_tarsi.waiting
    for at in range(len(position)):
        position[dor_tarsi.order[at]] = at
    for y in dor_tarsi.order:
        count, x = 0, -1  # x is y's last parent in the order
        for i in range(dag.degree[y]):
            u = dag.adjacent[y, i]
            if position[u] < position[y]:
                parents[count] = u
                count += 1
                if x < 0 or position[u] > position[x]:
                    x = u
        if count > 0 and not _all_compelled(dag, x, y, parents[:count]):
            for u in parents[:count]:
                # u -> y stays directed only under a compelled u -> x.
                dag.marks[y, u] = u == x or dag.marks[x, u]


@inlined
def _all_compelled(graph: Pdag, x: int, y: int, parents: Ints) -> bool:
    """w -> x -> y with w compelled and not adjacent to y, or a collider x -> y <- z."""
    for i in range(graph.degree[x]):
        w = graph.adjacent[x, i]
        if not graph.marks[x, w] and not graph.marks[w, y]:
            return True
    for z in parents:  # noqa: SIM110 (numba has no generators)
        if z != x and not graph.marks[z, x]:
            return True
    return False
