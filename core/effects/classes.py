"""What a DAG, or a class of DAGs, says about the effect of one variable on another."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from core.effects.adjustment import causal_nodes, minimal_sets, open_first_step, optimal_set
from core.effects.finding import Finding, Names, Possibility, Query
from core.graph.lagged import spread
from core.graph.pdag.members import DagClass, class_of, parent_sets
from core.graph.pdag.relatives import Relatives, reachable
from core.models.errors import quoted
from core.models.graph import AnyGraph
from core.runtime.context import Context


class Identification(NamedTuple):
    dags: DagClass
    x: int
    y: int
    # Whether every member gives the same effect.
    is_amenable: bool
    # None unless x causes y in every member.
    optimal: set[int] | None
    explanation: str

    def minimal_sets(self, context: Context) -> Iterator[frozenset[int]]:
        return minimal_sets(self.dags.member, self.x, self.y, context)


def identify(graph: AnyGraph, treatment: str, outcome: str) -> Identification:
    names = graph.nodes
    dags, x, y = class_of(graph), names.index(treatment), names.index(outcome)
    first = open_first_step(dags.mpdag, x, y)
    optimal = optimal_set(dags.member, x, y) if first is None else None
    if first is not None:
        explanation = (
            f"The effect depends on the direction of {treatment} - {names[first]}, "
            "which the graph leaves open."
        )
    elif optimal is not None:
        explanation = (
            f"Every causal path leaves {treatment} by an arrow, so adjustment gives the effect."
        )
    elif y in dags.mpdag.parents[x]:
        explanation = (
            f"{outcome} causes {treatment}, so the effect is zero. No adjustment can show that."
        )
    else:
        explanation = f"No causal path leads from {treatment} to {outcome}, so the effect is zero."
    return Identification(dags, x, y, first is None, optimal, explanation)


def named(nodes: Iterable[int], names: list[str]) -> list[str]:
    return [names[v] for v in sorted(nodes)]


def finding(graph: AnyGraph, query: Query) -> Finding:
    """Without hidden causes, a valid set stays valid with whatever else precedes the treatment."""
    graph = spread(graph, query.lag, query.common)
    names, found = graph.nodes, identify(graph, query.treatment, query.outcome)
    mpdag, x, y = found.dags.mpdag, found.x, found.y

    def to_adjust(nodes: set[int]) -> Names:
        return (query.earlier | set(named(nodes, names))) - {query.treatment, query.outcome}

    def possibilities() -> Iterator[Possibility]:
        for parents in parent_sets(found.dags, x):
            adjustment = None if y in parents else to_adjust(parents)
            yield Possibility(frozenset(named(parents, names)), adjustment)

    objection = partial(_objection, found, names)
    if not found.is_amenable:
        return Finding("open", None, found.explanation, possibilities, objection)
    if found.optimal is not None:
        # A cause of the treatment is a confounder if its edge to the outcome was missed.
        nodes = found.optimal | mpdag.parents[x] if query.is_learnt else found.optimal
        return Finding("path", to_adjust(nodes), found.explanation, possibilities, objection)
    after_outcome = reachable([y], mpdag.children)
    adjustment = to_adjust((mpdag.parents[x] | mpdag.parents[y]) - after_outcome)
    if x in after_outcome:
        chain = tuple(names[v] for v in _chain(mpdag, y, x, after_outcome))
        explanation = f"The graph puts {query.outcome} before {query.treatment}: "
        explanation += f"{' -> '.join(chain)}."
        return Finding("reversed", adjustment, explanation, possibilities, objection, chain)
    return Finding("no_path", adjustment, query.without_path, possibilities, objection)


def _chain(graph: Relatives, start: int, end: int, after_start: set[int]) -> list[int]:
    """A path of arrows, found backwards among the descendants of its start."""
    chain = [end]
    while start not in graph.parents[chain[-1]]:
        chain.append(min(graph.parents[chain[-1]] & after_start))
    return [start, *reversed(chain)]


def _objection(found: Identification, names: list[str], chosen: Names) -> str | None:
    """The adjustment criterion (Shpitser and others, 2010), allowing for a missed direct edge."""
    dag, x, y = found.dags.member, found.x, found.y
    if not found.is_amenable:
        return f"No one set is valid in every member of the graph. {found.explanation}"
    if x in reachable([y], found.dags.mpdag.children):
        return f"The graph puts {names[y]} before {names[x]}, so no set is valid."
    given, causal = {names.index(name) for name in chosen}, causal_nodes(dag, x, y)
    if forbidden := named(given & reachable(causal | {y}, found.dags.mpdag.children), names):
        return f"In the graph, {quoted(forbidden)} lie on or follow the paths of the effect."
    return open_back_door(dag, x, y, given, names)


def open_back_door(dag: Relatives, x: int, y: int, given: set[int], names: list[str]) -> str | None:
    """The objection to a set that leaves open a path that is not causal."""
    import networkx as nx

    back_door: nx.DiGraph[int] = nx.DiGraph()
    back_door.add_nodes_from([x, y, *given])
    back_door.add_edges_from((u, v) for v, parents in enumerate(dag.parents) for u in parents)
    back_door.remove_edges_from((x, v) for v in causal_nodes(dag, x, y))
    if nx.is_d_separator(back_door, x, y, given):
        return None
    return f"In the graph, it leaves open a path from {names[x]} to {names[y]} that is not causal."
