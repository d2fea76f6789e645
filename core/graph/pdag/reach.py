"""Which nodes can be reached from which."""

from typing import NamedTuple

import numpy as np

from core.graph.pdag.graph import Pdag
from core.runtime.arrays import Ints
from core.runtime.jit import inlined, inner

ARROWS, LINES, BOTH = 1, 2, 3


class Reach(NamedTuple):
    """Scratch for a search. Each search has a new number, so nothing needs clearing."""

    number: Ints
    # The number of the search that reached the node; its negative if the node was barred.
    seen: Ints
    # The nodes reached, in order, and a spare cell.
    queue: Ints


def new_reach(p: int) -> Reach:
    return Reach(np.zeros(1, np.int64), np.zeros(p, np.int64), np.empty(p + 1, np.int64))


@inlined
def begin(reach: Reach) -> None:
    reach.number[0] += 1


@inlined
def bar(reach: Reach, v: int) -> None:
    reach.seen[v] = -reach.number[0]


@inlined
def is_barred(reach: Reach, v: int) -> bool:
    return bool(reach.seen[v] == -reach.number[0])


@inlined
def is_reached(reach: Reach, v: int) -> bool:
    return bool(reach.seen[v] == reach.number[0])


@inner
def flood(graph: Pdag, reach: Reach, start: int, along: int) -> int:
    """Follow arrows forwards, lines, or both, to nodes not yet seen. Return how many were."""
    number, seen, queue = reach.number[0], reach.seen, reach.queue
    seen[start], queue[0] = number, start
    done, count = 0, 1
    while done < count:
        a = queue[done]
        done += 1
        # Which edges lead on is hard to predict, so this loop has no branch.
        for i in range(graph.degree[a]):
            b = np.uint16(graph.adjacent[a, i])
            is_open = (abs(seen[b]) != number) & graph.marks[a, b]
            if along != BOTH:
                is_open &= graph.marks[b, a] == (along == LINES)
            seen[b] += (number - seen[b]) * is_open
            queue[count] = b
            count += int(is_open)
    return count
