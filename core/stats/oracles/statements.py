"""A list of independence statements, and whether a DAG has exactly those."""

import numpy as np

from core.graph.pdag.equivalence import extension
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.separation import separations, set_sizes
from core.models.base import check_known
from core.models.errors import InvalidInput
from core.models.inputs import IndependencesInput
from core.runtime.context import Context
from core.runtime.limits import Limits

# Each conditioning set, ascending, to the pairs (x, y) with x < y that it separates.
Statements = dict[tuple[int, ...], set[tuple[int, int]]]


def read_statements(source: IndependencesInput, limits: Limits) -> Statements:
    """Those with sets past `max_given` are left out."""
    if len(source.statements) > (most := limits.max_statements):
        message = f"There are {len(source.statements):,} statements; the limit is {most:,}."
        raise InvalidInput("too_many_statements", message)
    index = {name: v for v, name in enumerate(source.variables)}
    statements: Statements = {}
    for number, statement in enumerate(source.statements):
        names = [statement.x, statement.y, *statement.given]
        if not all(map(index.__contains__, names)):
            check_known(names, index, f"input.statements[{number}]")
        x, y, *given = map(index.__getitem__, names)
        if x == y or x in given or y in given:
            message = f"In input.statements[{number}], x and y must differ, and not be given."
            raise InvalidInput("invalid_statement", message, dict.fromkeys(names[:2]))
        members = tuple(sorted(set(given)))
        if source.max_given is None or len(members) <= source.max_given:
            statements.setdefault(members, set()).add((min(x, y), max(x, y)))
    return statements


def is_faithful(statements: Statements, p: int, max_given: int | None, context: Context) -> bool:
    dag = extension(_only_candidate(statements, p, context))
    if dag is None:
        return False
    left = sum(map(len, statements.values()))
    for size in set_sizes(dag, len(dag.degree), max_given):
        rows = separations(dag, len(dag.degree), size, left, context)
        if rows is None or any(
            (x, y) not in statements.get(tuple(given), ()) for x, y, *given in rows.tolist()
        ):
            return False
        left -= len(rows)
    return left == 0


def _only_candidate(statements: Statements, p: int, context: Context) -> Pdag:
    """If any DAG is faithful, this graph's members are (Wienöbst and Liśkiewicz, 2020).

    PC's own graph would not do: under a `max_given` it can keep edges that no faithful DAG has.
    """
    marks = ~np.eye(p, dtype=np.bool_)
    for pairs in statements.values():
        for x, y in pairs:
            marks[x, y] = marks[y, x] = False
    neighbours = [set(np.flatnonzero(row).tolist()) for row in marks]
    for given, pairs in statements.items():
        context.raise_if_stopped()
        independent: dict[int, set[int]] = {}
        for x, y in pairs:
            independent.setdefault(x, set()).add(y)
            independent.setdefault(y, set()).add(x)
        for a, others in independent.items():
            # With c -> a, whatever depends on c given this set would depend on a too.
            for c in neighbours[a].difference(given):
                if not others <= independent.get(c, set()):
                    marks[c, a] = False
    return from_marks(marks)
