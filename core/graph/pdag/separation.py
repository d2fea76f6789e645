"""d-separation in a DAG."""

from math import comb
from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag, is_adjacent
from core.runtime.arrays import Bools, Bytes, Ints, Shorts
from core.runtime.context import Context
from core.runtime.jit import inlined, inner, is_raised, kernel


class BayesBall(NamedTuple):
    """Scratch for following the open paths from one node."""

    is_given: Bools
    # Cell 2v says that v was reached from a parent, and cell 2v + 1 from a child.
    reached: Bools
    waiting: Ints


def new_bayes_ball(p: int) -> BayesBall:
    return BayesBall(np.zeros(p, np.bool_), np.zeros(2 * p, np.bool_), np.empty(2 * p, np.int64))


@inner
def follow_open_paths(dag: Pdag, x: int, given: Ints, ball: BayesBall) -> None:
    """Shachter's Bayes ball (1998). Afterwards, ask `is_connected`."""
    is_given, reached, waiting = ball
    for state in range(len(reached)):
        reached[state] = False
    for v in given:
        is_given[v] = True
    waiting[0] = 2 * x + 1
    reached[waiting[0]] = True
    count = 1
    while count > 0:
        count -= 1
        v, from_child = waiting[count] // 2, waiting[count] % 2 == 1
        # A given node turns the ball back at a collider, and stops it otherwise.
        to_parents, to_children = from_child != is_given[v], not is_given[v]
        for i in range(dag.degree[v]):
            u = dag.adjacent[v, i]
            is_parent = not dag.marks[v, u]
            state = 2 * u + is_parent
            if (to_parents if is_parent else to_children) and not reached[state]:
                reached[state] = True
                waiting[count] = state
                count += 1
    for v in given:
        is_given[v] = False


@inlined
def is_connected(ball: BayesBall, y: int) -> bool:
    return bool(ball.reached[2 * y] | ball.reached[2 * y + 1])


def set_sizes(dag: Pdag, p: int, max_given: int | None) -> range:
    """The sizes of conditioning set that can separate any of the first p nodes."""
    if len(dag.degree) == p and dag.degree.sum() == p * (p - 1):
        return range(0)
    return range(p - 1 if max_given is None else min(max_given + 1, p - 1))


def listing_steps(dag: Pdag, p: int, size: int) -> int:
    """A bound on the work of listing the separations by sets of this size."""
    walks = comb(p - 1, size) * int((dag.degree[:p] < len(dag.degree) - 1).sum())
    return walks * (p + int(dag.degree.sum()))


def separations(dag: Pdag, p: int, size: int, most: int, context: Context) -> Shorts | None:
    """A row (x, y, *given), with x < y, for each d-separation among the first p nodes.

    None if there are over `most`.
    """
    rows = np.empty((most, 2 + size), np.int16)
    given = np.empty(size, np.int64)
    count = _list_separations(dag, p, given, new_bayes_ball(len(dag.degree)), rows, context.stop)
    context.raise_if_stopped()
    return None if count < 0 else rows[:count]


@kernel
def _list_separations(
    dag: Pdag, p: int, given: Ints, ball: BayesBall, rows: Shorts, stop: Bytes
) -> int:
    count = 0
    for x in range(p):
        if not _lacks_later_edge(dag, x):
            continue
        for i in range(len(given)):
            given[i] = i + (i >= x)
        while not is_raised(stop):
            follow_open_paths(dag, x, given, ball)
            for y in range(x + 1, p):
                if not is_connected(ball, y) and not _holds(given, y):
                    if count == len(rows):
                        return -1
                    rows[count, 0], rows[count, 1] = x, y
                    for i in range(len(given)):
                        rows[count, 2 + i] = given[i]
                    count += 1
            if not _next_set(given, p, x):
                break
    return count


@inlined
def _lacks_later_edge(dag: Pdag, x: int) -> bool:
    y = x + 1
    while y < len(dag.degree) and is_adjacent(dag, x, y):
        y += 1
    return y < len(dag.degree)


@inlined
def _holds(given: Ints, v: int) -> bool:
    found = False
    for member in given:
        found |= member == v
    return found


@inlined
def _next_set(given: Ints, p: int, x: int) -> bool:
    """Step to the next set of the nodes other than x, in lexicographic order, if there is one."""
    size = len(given)
    for i in range(size - 1, -1, -1):
        rank = given[i] - (given[i] > x)
        if rank < p - 1 - size + i:
            for j in range(i, size):
                rank += 1
                given[j] = rank + (rank >= x)
            return True
    return False
