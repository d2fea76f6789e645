"""Either search for hidden causes, when some nodes are given.

The search itself holds all given nodes fixed, as if they were causes. That leaves the marks of
the present sound, however the past's own columns are related. But a past node may only share a
hidden cause with a variable. Holding it fixed then joins that variable to the node's own causes.
So tests remove such edges, and settle the past's marks where they can.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from core.graph.knowledge.constraints import Constraints, reordered
from core.graph.pag.ancestral import causes_in, nearest_mag
from core.graph.pag.equivalence import find_member, pag_of, revealing
from core.graph.pag.graph import (
    CIRCLE,
    COLLIDER,
    CONSISTENCY,
    HEAD,
    NO_EDGE,
    PROPAGATED,
    TAIL,
    TIME,
    UNDETERMINED,
    Pag,
    pag_from_ends,
    renumbered,
)
from core.runtime.arrays import Bools, Ints
from core.runtime.context import Context
from core.search.definition import Task
from core.search.fci.legal import Removals, dropped_edges, redrawn
from core.search.fci.past import Family
from core.search.space import Clashes, Found, SearchSpace, Separations


def search_with_givens(
    search: Callable[[Task, Any, Context], Found], task: Task, method: Any, context: Context
) -> Found:
    space, p = task.space, len(task.space.variables)
    # Knowledge may rule out that a past node causes a variable, but not that it predicts it.
    allowed = space.constraints.allowed.copy()
    allowed[p:, :p] = space.joinable[p:, :p]
    held = replace(space, constraints=space.constraints._replace(allowed=allowed))
    found = search(replace(task, space=held), method, context)
    # Marks that fit no MAG give no parents to test with.
    return _Window(found, task, context).found() if found.is_class else found


def doubt_the_past(graph: Pag, space: SearchSpace) -> None:
    """In place, reopen the tails in the past that only the rules gave.

    They rest on the absence of edges that a hidden series would leave too weak to find.
    """
    p = len(space.variables)
    ends, why = graph.ends[:p, p:], graph.why[:p, p:]
    is_inferred = (ends == TAIL) & (why == PROPAGATED)
    ends[is_inferred], why[is_inferred] = CIRCLE, UNDETERMINED
    graph.why[p:, :p] = TIME


class _Window:
    """Nodes are numbered by name, so that column order decides nothing."""

    def __init__(self, found: Found, task: Task, context: Context) -> None:
        assert task.test
        assert isinstance(found.graph, Pag)
        self._found, self._test, self._space, self._context = found, task.test, task.space, context
        space, order = task.space, task.space.by_name
        assert space.givens
        self._graph = renumbered(found.graph, order)
        self._known = reordered(space.constraints, order)
        self._mag = find_member(self._graph, context.stop)[0]
        self._lag = np.where(order < space.givens.n_timed, order // len(space.variables), -1)
        self._tests = 0

    def found(self) -> Found:
        space, stop, known, mag = self._space, self._context.stop, self._known, self._mag
        families = {
            v: Family(mag, v, self._lag, self._deviate)
            for v in np.flatnonzero(self._lag == 0).tolist()
        }
        tails = self._tails(families)
        removals, heads = self._removals(families, tails)
        wanted = known._replace(allowed=known.allowed & ~heads, required=known.required | tails)
        if removals or ((mag.ends.T == TAIL) & ~wanted.allowed).any():
            draft = redrawn(mag, removals, wanted, stop)[0]
            mag = nearest_mag(draft, known.allowed, stop)
            dropped = space.by_name[dropped_edges(draft, mag)]
        else:
            dropped = np.empty((0, 2), np.int64)
        mag, known = _with_context(mag, known, space)
        # A mark that the member could not take stays open.
        tails, heads = tails & (mag.ends.T == TAIL), heads & (mag.ends.T == HEAD)
        graph = pag_of(mag, stop, revealing(known, mag, tails | heads))
        graph.why[(tails & ~known.required).T] = TIME
        graph.why[(heads & known.allowed).T] = COLLIDER
        graph.why[(self._graph.why == CONSISTENCY) & (graph.why == COLLIDER)] = CONSISTENCY
        self._context.raise_if_stopped()
        return self._with(renumbered(graph, space.rank), removals, dropped)

    def _deviate(self, v: int, w: int, given: Iterable[int]) -> float:
        columns = self._space.by_name
        self._tests += 1
        return float(self._test.deviates(columns[v], columns[sorted(given)], columns[[w]])[0])

    def _tails(self, families: dict[int, Family]) -> Bools:
        """tails[a, b]: a causes b."""
        tails = np.zeros_like(self._known.required)
        for at, (v, family) in enumerate(families.items()):
            self._context.progress("causes in the past", at, len(families))
            tails[list(family.causes(self._earlier)), v] = True
        return tails & self._known.allowed

    def _earlier(self, node: int) -> list[int]:
        """The past nodes that point at a past one. Every step has the edges of the last."""
        space, p = self._space, len(self._space.variables)
        lag, v = divmod(int(space.by_name[node]), p)
        assert space.lags
        ends = self._mag.ends[space.rank[p : p * (1 + space.lags - lag)], space.rank[v]]
        return sorted(space.rank[p * (1 + lag) + np.flatnonzero(ends != NO_EDGE)].tolist())

    def _removals(self, families: dict[int, Family], tails: Bools) -> tuple[Removals, Bools]:
        """The edges that only holding the past fixed makes; and heads[a, b]: a is no cause of b."""
        required, removals, heads = self._known.required, Removals(), np.zeros_like(tails)
        ends, is_present = self._graph.ends, self._lag == 0
        causes = causes_in(tails | required | ((ends == TAIL) & is_present).T)
        for v, family in families.items():
            self._context.raise_if_stopped()
            doubtful = {u for u in family.past if not causes[u, v]}
            doubtful.update(np.flatnonzero((ends[v] == CIRCLE) & is_present).tolist())
            is_tried = (self._mag.ends[v] != NO_EDGE) & (self._lag >= 0)
            for w in np.flatnonzero(is_tried & ~required[v] & ~required[:, v]).tolist():
                if (given := family.separation(w, doubtful)) is not None:
                    removals.setdefault((min(v, w), max(v, w)), np.array(sorted(given), np.int64))
                    heads[list(family.past - given - {w}), v] = True
        return removals, heads

    def _with(self, graph: Pag, removals: Removals, dropped: Ints) -> Found:
        """The search's findings, with this graph and the evidence for it."""
        found, columns = self._found, self._space.by_name
        if evidence := found.evidence:
            sets = [
                Separations(
                    np.sort(columns[[pair]]),
                    columns[given[None]],
                    np.array([self._deviate(*pair, given)]),
                )
                for pair, given in removals.items()
            ]
            stands = graph.ends[evidence.colliders[:, ::2], evidence.colliders[:, 1:2]] != NO_EDGE
            evidence = replace(
                evidence,
                ci_tests=evidence.ci_tests + self._tests,
                colliders=evidence.colliders[stands.all(axis=1)],
                separations=evidence.separations + sets,
            )
        dropped = np.concatenate((found.clashes.get("edge_dropped", dropped[:0]), dropped))
        clashes: Clashes = {**found.clashes, "edge_dropped": dropped}
        return replace(found, graph=graph, evidence=evidence, clashes=clashes)


def _with_context(mag: Pag, known: Constraints, space: SearchSpace) -> tuple[Pag, Constraints]:
    """The context as a cause of every variable. Directions are left to the tests of invariance."""
    if not space.contexts:
        return mag, known
    node, variables = space.rank[-1], space.rank[: len(space.variables)]
    ends, required = mag.ends.copy(), known.required.copy()
    ends[node, variables], ends[variables, node], required[node, variables] = HEAD, TAIL, True
    return pag_from_ends(ends), known._replace(required=required)
