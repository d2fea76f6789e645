"""The independences that a graph implies: one for each edge that it lacks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.graph.lagged import unrolled
from core.graph.named import from_model, pag_from_model
from core.graph.pag.separation import separating_sets
from core.graph.pag.windows import window_mag, with_past_held
from core.graph.pdag.members import one_member
from core.models.graph import AnyGraph
from core.runtime.arrays import Ints
from core.runtime.context import Context


class Claim(NamedTuple):
    """x is independent of each of the `others`, given `given`."""

    x: int
    given: Ints
    others: Ints


def implied_independences(
    graph: AnyGraph, names: Sequence[str], lags: int | None = None, common: Sequence[int] = ()
) -> Iterator[Claim]:
    """One for each pair that is not joined, with variables numbered as in `names`.

    In any member DAG, a variable's parents separate it from the others that come before it. With
    `lags`, those include the past, of which nothing else is claimed. `common` are parents of all.
    """
    present, graph = set(graph.nodes), unrolled(graph, lags)
    # By name, so that the order of nodes and columns does not choose the member.
    nodes = sorted(graph.nodes, key=lambda name: (name in present, name))
    index = {name: v for v, name in enumerate(names)}
    places, held = np.array([index[name] for name in nodes]), np.array(common, np.int64)
    if graph.kind == "pag":
        stop, is_past = Context().stop, np.arange(len(nodes)) < len(nodes) - len(present)
        mag = window_mag(pag_from_model(graph, nodes), is_past, nodes, stop)
        for x, given, others in separating_sets(with_past_held(mag, is_past, stop)):
            if not is_past[x]:
                yield Claim(int(places[x]), np.append(places[given], held), places[others])
        return
    dag, order = one_member(from_model(graph, nodes), nodes)
    order = sorted(order, key=lambda v: nodes[v] in present)
    ordered = np.array(order)
    for at, v in list(enumerate(order))[-len(present) :]:
        is_parent, earlier = dag.marks[ordered[:at], v], places[ordered[:at]]
        given = np.append(earlier[is_parent], held)
        yield Claim(int(places[v]), given, earlier[~is_parent])
