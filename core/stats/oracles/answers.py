"""The test that PC asks. Both oracles share one class, since PC is compiled for each class."""

from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag, empty_graph
from core.graph.pdag.separation import BayesBall, follow_open_paths, is_connected, new_bayes_ball
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import implements, inner
from core.stats.interface import dependence
from core.stats.oracles.statements import Statements

DEPENDENT, INDEPENDENT = 1e3, 0.0
ABSENT = -1


class Index(NamedTuple):
    """Statements as sorted integers. Sets are numbered in a trie, whose root 0 is the empty set."""

    # (A set's number) * p + one more member; and the number of the set that results.
    steps: Ints
    step_ends: Ints
    # ((A set's number) * p + x) * p + y, with x < y.
    statements: Ints


class Answers(NamedTuple):
    p: int
    is_listed: bool
    listed: Index
    dag: Pdag
    ball: BayesBall


def index_statements(statements: Statements, p: int) -> Index:
    steps: dict[int, int] = {}
    codes: list[int] = []
    for given, pairs in statements.items():
        number = 0
        for v in given:
            number = steps.setdefault(number * p + v, len(steps) + 1)
        codes += [(number * p + x) * p + y for x, y in pairs]
    keys = sorted(steps)
    columns = keys, [steps[key] for key in keys], sorted(codes)
    return Index(*(np.array(column, np.int64) for column in columns))


def listed_answers(listed: Index, p: int) -> Answers:
    return Answers(p, True, listed, empty_graph(0), new_bayes_ball(0))


def dag_answers(dag: Pdag) -> Answers:
    p = len(dag.degree)
    return Answers(p, False, index_statements({}, p), dag, new_bayes_ball(p))


@implements(dependence, Answers)
def _dependence(test: Answers, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    if test.is_listed:
        number = _set_number(test.listed, test.p, given)
        for i in range(len(targets)):
            code = (number * test.p + min(x, targets[i])) * test.p + max(x, targets[i])
            is_found = number != ABSENT and _find(test.listed.statements, code) != ABSENT
            out[i] = INDEPENDENT if is_found else DEPENDENT
    else:
        follow_open_paths(test.dag, x, given, test.ball)
        for i in range(len(targets)):
            out[i] = DEPENDENT if is_connected(test.ball, targets[i]) else INDEPENDENT


@inner
def _set_number(listed: Index, p: int, given: Ints) -> int:
    """Walk the trie by ascending member; `given` may be in any order."""
    number, last = 0, -1
    for _ in range(len(given)):
        least = p
        for v in given:
            if last < v < least:
                least = v
        at = _find(listed.steps, number * p + least)
        if at == ABSENT:
            return ABSENT
        number, last = listed.step_ends[at], least
    return number


@inner
def _find(ascending: Ints, key: int) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < len(ascending) and ascending[low] == key else ABSENT
