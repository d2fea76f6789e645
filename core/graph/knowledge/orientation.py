"""Background knowledge, applied to a finished graph."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.graph.knowledge.constraints import Constraints
from core.graph.pdag.equivalence import extend, extension, kind_of, new_dor_tarsi
from core.graph.pdag.graph import Pdag, copy_graph, edge_list, from_marks
from core.graph.pdag.impose import impose_arrows
from core.graph.pdag.meek import apply_meek_rules
from core.graph.pdag.relatives import Relatives, directed_cycle, relatives_of
from core.models.errors import InvalidInput
from core.models.graph import Conflict
from core.runtime.arrays import Bools
from core.runtime.context import Context


def apply_knowledge(
    graph: Pdag, known: Constraints, names: Sequence[str], override: bool, context: Context
) -> tuple[Pdag, list[Conflict]]:
    """The graph with the known arrows and all that follow, and what had to give way to them.

    Without `override`, the first conflict raises `InvalidInput`.
    """
    marks = graph.marks.copy()
    conflicts = settled(_changes(graph, marks, known, names, override), override, context)
    oriented = from_marks(marks)
    if conflicts and kind_of(graph) == "cpdag":
        _forget_propagated(graph, oriented, known)
    if extension(oriented) is not None:
        apply_meek_rules(oriented)
    return oriented, conflicts


def _forget_propagated(cpdag: Pdag, oriented: Pdag, known: Constraints) -> None:
    """A CPDAG's arrows outside colliders only followed from others, which may now be overruled.

    They become lines, and Meek's rules bring back those that still follow.
    """
    before, after = relatives_of(cpdag), relatives_of(oriented)
    for b, parents in enumerate(before.parents):
        for a in parents & after.parents[b]:
            if known.allowed[b, a] and not (_collides(before, a, b) or _collides(after, a, b)):
                oriented.marks[b, a] = True


def _collides(graph: Relatives, a: int, b: int) -> bool:
    return len(graph.parents[b] & graph.adjacent[a]) < len(graph.parents[b]) - 1


# A conflict as it is reported once resolved, and its cause alone.
Change = tuple[Conflict, str]


def change(code: str, cause: str, remedy: str, variables: list[str]) -> Change:
    fields = {"code": code, "message": f"{cause}, so {remedy}.", "variables": variables}
    return Conflict.model_validate(fields), cause


def settled(changes: Iterator[Change], override: bool, context: Context) -> list[Conflict]:
    """The conflicts. Without `override`, the first raises `InvalidInput`."""
    conflicts = []
    for conflict, cause in changes:
        context.raise_if_stopped()
        if not override:
            message = f'{cause}. Send on_conflict "override" to let the knowledge win.'
            raise InvalidInput("knowledge_conflict", message, conflict.variables)
        conflicts.append(conflict)
    return conflicts


def _changes(
    graph: Pdag, marks: Bools, known: Constraints, names: Sequence[str], override: bool
) -> Iterator[Change]:
    """Edit `marks`. Faults that the graph came with are repaired only under `override`."""
    before = relatives_of(graph)
    had_members = extension(graph) is not None
    yield from _obey(graph, marks, known, names)
    if override or not directed_cycle(before.parents):
        yield from _break_cycles(marks, known, names)
    if had_members:
        yield from _known_colliders(before, relatives_of(from_marks(marks)), names)
    if override or had_members:
        yield from _force_colliders(marks, names)


def _obey(graph: Pdag, marks: Bools, known: Constraints, names: Sequence[str]) -> Iterator[Change]:
    for a, b, directed in edge_list(graph).tolist():
        forward, backward = known.allowed[a, b], known.allowed[b, a]
        if not (forward and backward):
            marks[a, b], marks[b, a] = forward, backward
        ends = [names[a], names[b]]
        if not forward and not backward:
            cause = f"The knowledge allows no edge between {names[a]} and {names[b]}"
            yield change("edge_removed", cause, "the graph's edge was removed", ends)
        elif directed and not forward:
            cause = f"The knowledge rules out the graph's {names[a]} -> {names[b]}"
            yield change("arrow_overruled", cause, "it was reversed", ends)
    for a, b in np.argwhere(known.required & ~marks).tolist():
        marks[a, b] = True
        cause = f"The knowledge requires {names[a]} -> {names[b]}, which the graph lacks"
        yield change("edge_added", cause, "it was added", [names[a], names[b]])


def _break_cycles(marks: Bools, known: Constraints, names: Sequence[str]) -> Iterator[Change]:
    """Required arrows are kept first, then other known ones, and then the graph's own."""
    arrows = np.argwhere(marks & ~marks.T)
    sources, targets = arrows.T
    arrows = arrows[
        np.lexsort((known.allowed[targets, sources], ~known.required[sources, targets]))
    ]
    kept = impose_arrows(from_marks(marks | marks.T), arrows)
    for a, b in arrows[~kept].tolist():
        marks[a, b], marks[b, a] = False, known.allowed[b, a]
        cause = f"With the known arrows, {names[a]} -> {names[b]} closes a cycle"
        if marks[b, a]:
            yield change("arrow_overruled", cause, "it was reversed", [names[a], names[b]])
        else:
            yield change("edge_removed", cause, "it was removed", [names[a], names[b]])


def _known_colliders(before: Relatives, after: Relatives, names: Sequence[str]) -> Iterator[Change]:
    """Lines that knowledge directed into a collider, which no member of the class has."""
    for v, parents in enumerate(after.parents):
        directed = parents & before.siblings[v]
        for a in sorted(directed):
            others = (parents & before.adjacent[v]) - before.adjacent[a] - after.adjacent[a] - {a}
            # Two such lines are one collider, reported from the first of them.
            b = min((b for b in others if b > a or b not in directed), default=None)
            if b is not None:
                cause = f"The knowledge makes a new collider {names[a]} -> {names[v]} <- {names[b]}"
                triple = [names[a], names[v], names[b]]
                yield change("collider_forced", cause, "the result is of another class", triple)


def _force_colliders(marks: Bools, names: Sequence[str]) -> Iterator[Change]:
    """While the acyclic graph has no member, add a collider where Dor and Tarsi's way is stuck."""
    graph, dor_tarsi = from_marks(marks), new_dor_tarsi(len(names))
    adjacent = relatives_of(graph).adjacent
    while not extend(copy_graph(graph), dor_tarsi):
        left = set(np.flatnonzero(~dor_tarsi.is_gone).tolist())
        v = min(v for v in left if dor_tarsi.children_left[v] == 0)
        around = adjacent[v] & left
        a, b = next(
            (a, b)
            for a in sorted(around)
            if marks[v, a]
            for b in sorted(around - adjacent[a] - {a})
        )
        for edited in (marks, graph.marks):
            edited[v, a] = edited[v, b] = False
        cause = "No DAG has both the known arrows and only the graph's colliders"
        remedy = f"{names[a]} -> {names[v]} <- {names[b]} was added"
        yield change("collider_forced", cause, remedy, [names[a], names[v], names[b]])
