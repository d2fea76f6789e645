"""The DAGs that a graph stands for: those with its adjacencies, arrows and colliders."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.graph.named import from_model
from core.graph.pdag.equivalence import extend, new_dor_tarsi
from core.graph.pdag.graph import Pdag, copy_graph
from core.graph.pdag.meek import apply_meek_rules
from core.graph.pdag.relatives import Relatives, directed_cycle, relatives_of
from core.models.errors import InvalidInput, quoted
from core.models.graph import AnyGraph

Arc = tuple[int, int]


class DagClass(NamedTuple):
    # Has every arrow that all members share.
    mpdag: Relatives
    # Any one member, and its nodes with parents first.
    member: Relatives
    order: list[int]


def class_of(model: AnyGraph) -> DagClass:
    graph = from_model(model)
    dag, order = one_member(graph, model.nodes)
    apply_meek_rules(graph)
    return DagClass(relatives_of(graph), relatives_of(dag), order)


def one_member(graph: Pdag, names: Sequence[str], field: str = "graph") -> tuple[Pdag, list[int]]:
    """A member and its causal order. Raises `InvalidInput`, saying why, if there is none."""
    dag, dor_tarsi = copy_graph(graph), new_dor_tarsi(len(names))
    if extend(dag, dor_tarsi):
        return dag, dor_tarsi.order.tolist()
    relatives = relatives_of(graph)
    if cycle := [names[v] for v in directed_cycle(relatives.parents)]:
        message = f"The {field} extends to no DAG: it has the cycle {' -> '.join(cycle)}."
        raise InvalidInput("cyclic_graph", message, cycle[:-1])
    stuck = [names[v] for v in np.flatnonzero(~dor_tarsi.is_gone).tolist() if relatives.siblings[v]]
    message = (
        f"The {field} extends to no DAG: however the undirected edges among {quoted(stuck)} "
        "are directed, they close a cycle or form a collider that it does not have."
    )
    raise InvalidInput("no_dag_extension", message, stuck)


def reversals(dags: DagClass) -> Iterator[frozenset[Arc]]:
    """Each member once, as the arrows of `dags.member` that it reverses.

    Members are connected by reversing one covered edge at a time, a -> b with the same other
    parents at both ends, and only edges on which they differ need turn (Chickering, 1995).
    """
    free = [
        (a, b) for b in dags.order for a in sorted(dags.member.parents[b] & dags.mpdag.siblings[b])
    ]
    waiting: deque[frozenset[Arc]] = deque([frozenset()])
    seen = set(waiting)
    yield waiting[0]
    while waiting:
        turned = waiting.popleft()
        parents = list(dags.member.parents)
        for a, b in turned:
            parents[a], parents[b] = parents[a] | {b}, parents[b] - {a}
        for arc in free:
            a, b = arc[::-1] if arc in turned else arc
            is_covered = len(parents[b]) == len(parents[a]) + 1 and parents[a] < parents[b]
            if is_covered and (other := turned ^ {arc}) not in seen:
                seen.add(other)
                waiting.append(other)
                yield other


def parent_sets(dags: DagClass, x: int) -> Iterator[set[int]]:
    """Each set of parents that x has in some member, smallest first (Fang and He, 2020).

    The siblings that become parents must form a clique, or x would be a new collider, and no
    other sibling may point at one of them, or there would be a cycle through x.
    """
    graph = dags.mpdag
    siblings = graph.siblings[x]
    waiting = deque([(set[int](), [v for v in dags.order if v in siblings])])
    yield graph.parents[x]
    while waiting:
        chosen, candidates = waiting.popleft()
        for at, v in enumerate(candidates):
            if graph.parents[v] & siblings <= chosen:
                yield graph.parents[x] | chosen | {v}
                later = [u for u in candidates[at + 1 :] if u in graph.adjacent[v]]
                waiting.append((chosen | {v}, later))
