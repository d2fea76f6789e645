"""Testing many independences at once, with one verdict."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from core.graph.implied import Claim
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.stats.interface import MAX_GIVEN

MOST_LISTED = 20


class Tested(NamedTuple):
    z: float
    x: int
    y: int
    given: list[int]


class Verdict(NamedTuple):
    p_value: float
    tests: int
    untested: int
    # The worst first.
    rejected: list[Tested]


def judge(
    implied: Iterable[Claim],
    deviates: Callable[[Claim], Floats],
    alpha: float,
    context: Context,
) -> Verdict:
    """By Šidák's rule for the smallest p-value, which a single missing edge is enough to fail."""
    tests = untested = 0
    worst: list[Tested] = []
    for claim in implied:
        context.raise_if_stopped()
        x, given, others = claim
        z = deviates(claim) if len(given) <= MAX_GIVEN else np.full(len(others), np.inf)
        made = np.flatnonzero(z < np.inf)
        tests, untested = tests + len(made), untested + len(z) - len(made)
        largest = made[np.argsort(-z[made])[:MOST_LISTED]]
        own = [Tested(float(z[at]), x, int(others[at]), given.tolist()) for at in largest]
        worst = heapq.nlargest(MOST_LISTED, worst + own)
    p_values = [adjusted(each.z, tests) for each in worst]
    rejected = [each for each, p_value in zip(worst, p_values, strict=True) if p_value < alpha]
    return Verdict(min(p_values, default=1.0), tests, untested, rejected)


def adjusted(z: float, tests: int) -> float:
    """The chance that the largest of so many independent deviates is this large."""
    p_value = math.erfc(z / math.sqrt(2))
    return -math.expm1(tests * math.log1p(-p_value)) if p_value < 1 else 1.0
