"""The two loops that run along replicates or a profile."""

from core.runtime.arrays import Floats
from core.runtime.jit import inlined


@inlined
def add(total: Floats, weight: float, terms: Floats) -> None:
    for k in range(len(total)):
        total[k] += weight * terms[k]


@inlined
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total
