"""The starting order: keep appending the variable that those already placed explain best."""

import numpy as np

from core.graph.knowledge.constraints import FREE
from core.runtime.arrays import Bytes, Floats, Ints
from core.runtime.bits import has
from core.runtime.jit import inner, is_raised, kernel
from core.search.boss.families import Families, refit, toggle
from core.search.boss.memo import Memo
from core.stats.interface import Score

_NO_TIER = 2**63 - 1


@kernel
def build_order(
    families: Families,
    memo: Memo,
    score: Score,
    by_name: Ints,
    waits_for: Ints,
    baseline: Floats,
    tolerance: float,
    stop: Bytes,
) -> None:
    """`waits_for` counts each variable's required parents, and `baseline` is scratch."""
    p, position = len(by_name), families.position
    position[:] = p
    for v in range(p):
        families.key[v] = memo.words[0, v]
        for u in range(p if waits_for[v] else 0):
            if memo.constraints.required[u, v]:
                toggle(families, memo, v, u)
    for at in range(-1, p):
        if at >= 0:
            u = _next_variable(families, memo, by_name, waits_for, baseline, tolerance)
            families.order[at], position[u] = u, at
        for v in range(p):
            if is_raised(stop):
                return
            if at < 0 or (has(families.sensed_by[u], v) and position[v] == p):
                refit(families, memo, score, v, v, p)
                if at < 0:
                    baseline[v] = families.cost[v]
                else:
                    waits_for[v] -= memo.constraints.required[u, v]


@inner
def _next_variable(
    families: Families,
    memo: Memo,
    by_name: Ints,
    waits_for: Ints,
    baseline: Floats,
    tolerance: float,
) -> int:
    p, tier = len(by_name), memo.constraints.tier
    earliest = _NO_TIER
    for v in range(p):
        if families.position[v] == p and tier[v] != FREE and waits_for[v] == 0:
            earliest = min(earliest, tier[v])
    leader, best = -1, -np.inf
    for v in by_name:
        if families.position[v] == p and waits_for[v] == 0 and tier[v] <= earliest:
            gain = baseline[v] - families.cost[v]
            if gain > best + tolerance:
                leader, best = v, gain
    return leader
