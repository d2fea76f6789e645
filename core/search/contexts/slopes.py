"""Mending what one slope for all contexts gets wrong.

Two variables whose slopes on a third differ look related to each other. And an edge whose slopes
differ in sign may not show at all.
"""

import math
from statistics import NormalDist

import numpy as np

from core.graph.knowledge.constraints import to_class
from core.graph.pdag.equivalence import extension, new_dor_tarsi
from core.graph.pdag.graph import Pdag, from_marks
from core.graph.pdag.relatives import reachable, relatives_of
from core.runtime.arrays import Bools, Floats
from core.runtime.context import Context
from core.search.contexts.families import Families
from core.search.space import SearchSpace
from core.stats.invariance import Observed
from core.stats.invariance.regressors import residuals, straight_columns

# The chance of any false change, and the p-value at which an edge shows no dependence.
_ALPHA = 0.01
_FEWEST_ROWS = 10


def mend(
    graph: Pdag, families: Families, space: SearchSpace, inflation: float, context: Context
) -> tuple[Pdag, dict[tuple[int, int], float]]:
    """The class with such edges removed and added, and the z of each that was added."""
    observed, (allowed, required, _, _) = families.observed, space.constraints
    if observed.is_category[: len(space.variables)].all() or (dag := extension(graph)) is None:
        return graph, {}
    added, marks = {}, dag.marks
    pairs, critical = _uneven_pairs(observed, marks, allowed, inflation)
    for pair in pairs:
        context.raise_if_stopped()
        causes = relatives_of(from_marks(marks)).parents
        given = [causes[v] - {len(marks) - 1} for v in pair]
        z = _within(observed, *pair, given[0] | given[1], inflation)
        ways = [
            (_within(observed, a, b, own, inflation), a, b)
            for (b, a), own in zip((pair, pair[::-1]), given, strict=True)
            if z > critical and allowed[a, b] and b not in reachable([a], causes)
        ]
        if ways:
            _, a, b = max(ways)
            marks[a, b], added[a, b] = True, z
    if added:
        families.update(graph := _class_of(marks, space))

    varying = _with_own_slopes(families, len(space.variables), context)
    for b in space.by_name.tolist():
        for a in sorted(families.relatives.adjacent[b] & varying) if b in varying else ():
            if required[a, b] or required[b, a] or (a, b) in added or (b, a) in added:
                continue
            for parents in (s for s in families.parent_sets(b) if a in s):
                if _within(observed, a, b, parents - {a}, inflation) < _z(_ALPHA):
                    families.update(graph := _without(graph, a, b, parents, space))
                    break
    return graph, added


def _z(p_value: float) -> float:
    return -NormalDist().inv_cdf(min(max(p_value / 2, 1e-300), 0.5))


def _class_of(marks: Bools, space: SearchSpace) -> Pdag:
    to_class(graph := from_marks(marks), space.constraints, new_dor_tarsi(len(marks)))
    return graph


def _without(graph: Pdag, a: int, b: int, parents: set[int], space: SearchSpace) -> Pdag:
    """Remove a -> b from a member in which b has these parents, if there is one."""
    marks, listed = graph.marks.copy(), list(parents)
    marks[marks[b], b] = False
    marks[b, listed], marks[listed, b] = False, True
    if (dag := extension(from_marks(marks))) is None:
        return graph
    dag.marks[a, b] = False
    return _class_of(dag.marks, space)


def _with_own_slopes(families: Families, p: int, context: Context) -> set[int]:
    """Those whose slopes differ by context. One whose neighbours' do not is of no concern."""
    varying, adjacent = set(range(p)), families.relatives.adjacent
    for v in sorted(varying, key=lambda v: -len(adjacent[v])):
        context.raise_if_stopped()
        if not (adjacent[v] & varying and _has_own_slopes(families, v)):
            varying.remove(v)
    return varying


def _has_own_slopes(families: Families, v: int) -> bool:
    given = families.relatives.parents[v] | families.relatives.siblings[v]
    if families.observed.is_category[v] or not given:
        return False
    found = families.mechanism(v, given).differences(families.contexts)
    return any(d.aspect == "slope" and d.evidence > -math.log(_ALPHA) for d in found)


def _uneven_pairs(
    observed: Observed, dag: Bools, allowed: Bools, inflation: float
) -> tuple[list[tuple[int, int]], float]:
    """Pairs with no edge whose residuals correlate differently by context, the clearest first.

    Also returns the z that allows for the number of pairs.
    """
    from scipy.special import chdtri

    nodes = np.flatnonzero(~observed.is_category)
    values, contexts = observed.values[nodes], observed.values[-1]
    values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    left = values / (values.std(axis=1, keepdims=True) + 1e-300)
    values = left.copy()
    for at, parents in enumerate(dag[np.ix_(nodes, nodes)].T):
        if parents.any():
            left[at] = residuals(values[at], values[parents], observed.weights)
    sums, squares = np.zeros((2, len(nodes), len(nodes)))
    total, count = 0.0, 0
    for inside in (contexts == code for code in np.unique(contexts)):
        if (size := np.count_nonzero(observed.weights[inside]) - 3) >= _FEWEST_ROWS:
            z = np.arctanh(_correlation(left[:, inside], observed.weights[inside]) * (1 - 1e-9))
            sums, squares = sums + size * z, squares + size * z * z
            total, count = total + size, count + 1
    is_open = np.triu(((allowed | allowed.T) & ~(dag | dag.T))[np.ix_(nodes, nodes)])
    level = _ALPHA / max(int(is_open.sum()), 1)
    if count < 2:
        return [], 0.0
    unevenness = (squares - sums**2 / total) / inflation
    pairs = np.argwhere(is_open & (unevenness > chdtri(count - 1, level)))
    pairs = nodes[pairs[np.argsort(-unevenness[tuple(pairs.T)])][: len(nodes)]]
    return [(a, b) for a, b in pairs.tolist()], _z(level)


def _correlation(values: Floats, weights: Floats) -> Floats:
    centred = (values - (values @ weights / weights.sum())[:, None]) * np.sqrt(weights)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-150
    return np.asarray(centred @ centred.T)


def _within(observed: Observed, a: int, b: int, given: set[int], inflation: float) -> float:
    """The z of a and b being related, in the same way or not, with each context's own slopes."""
    from scipy.special import chdtrc

    nodes = sorted(given)
    _, values, contexts, weights = observed.complete([a, b, *nodes])
    sums = []
    for inside in (contexts == code for code in np.unique(contexts)):
        columns = straight_columns(values[2:, inside], observed.is_category[nodes])
        if inside.sum() >= len(columns) + _FEWEST_ROWS:
            terms = residuals(values[:2, inside], columns, weights[inside]).prod(axis=0)
            terms *= weights[inside]
            sums.append((terms.sum(), inflation * (terms @ terms) + 1e-300))
    if not sums:
        return math.inf if observed.is_category[a] else 0.0
    total, variance = np.array(sums).T
    together = chdtrc(1, total.sum() ** 2 / variance.sum())
    return _z(2 * min(together, chdtrc(len(sums), np.sum(total**2 / variance))))
