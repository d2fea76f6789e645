"""A stage after the search: directing the lines that asymmetries in the data can direct."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from core.data.moments.innovations import innovations
from core.data.moments.matrix import Moments
from core.data.outliers import without_outliers
from core.data.rows import kish_size
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.graph.pdag.graph import Pdag, copy_graph, edge_list
from core.graph.pdag.impose import impose_arrows
from core.graph.pdag.meek import apply_meek_rules
from core.runtime.arrays import Bools
from core.runtime.context import Context
from core.search.space import Found, SearchSpace
from core.stats.asymmetry import Asymmetry, AsymmetryTest

# The chance that any line is directed in linear Gaussian data.
LEVEL = 0.001
# By how many standard errors one direction must fit better.
CRITICAL_Z = 1.0

Measure = Callable[[int, int, frozenset[int]], Asymmetry]


def asymmetry_test(sample: Sample, statistics: Statistics, is_serial: bool) -> AsymmetryTest | None:
    """None if the statistics are not of measured rows: counts, or a draw from a normal model."""
    if not isinstance(statistics, Moments) or (statistics.is_redrawn and statistics.times is None):
        return None
    rows = sample.rows
    assert rows
    values, is_measured = np.array(rows.values), np.array(rows.types) == "continuous"
    if is_serial and is_measured.any():
        values[is_measured] = innovations(values[is_measured])
    # A wrongly recorded cause looks like an effect with a long tail of noise.
    values[is_measured] = without_outliers(values[is_measured])
    weights = rows.row_weights if statistics.times is None else rows.row_weights * statistics.times
    efficiency = min(statistics.n_score / kish_size(weights), 1.0)
    if rows.givens and rows.givens.contexts:
        # A mixture of contexts is not Gaussian even if each is, so only the largest speaks.
        weights = weights * (values[-1] == np.bincount(values[-1].astype(np.int64)).argmax())
    return AsymmetryTest(replace(rows, values=values), weights, efficiency)


def orient_by_asymmetry(
    found: Found, space: SearchSpace, test: AsymmetryTest, context: Context
) -> Found:
    """The clearest lines go first, and those left are tried again given their new parents."""
    assert isinstance(found.graph, Pdag)
    graph, measure = copy_graph(found.graph), _remembered(test, space, context)
    is_measured = np.array(test.rows.types) == "continuous"
    level = LEVEL / max(len(_lines(graph, is_measured)), 1)
    directed: list[tuple[int, int]] = []
    while True:
        clear = []
        for a, b in _lines(graph, is_measured):
            given = _confounders(graph, a, b, measure, is_measured, space)
            z, p_value = measure(a, b, given)
            if abs(z) > CRITICAL_Z and p_value < level:
                cause, effect = (a, b) if z > 0 else (b, a)
                clear.append(((-round(abs(z), 6), *space.rank[[cause, effect]]), cause, effect))
        before = len(directed)
        for _, cause, effect in sorted(clear):
            if impose_arrows(graph, np.array([[cause, effect]]))[0]:
                directed.append((cause, effect))
                if found.is_class:
                    apply_meek_rules(graph)
        if len(directed) == before:
            return replace(found, graph=graph, asymmetries=np.array(directed) if directed else None)


def _remembered(test: AsymmetryTest, space: SearchSpace, context: Context) -> Measure:
    @cache
    def measure(a: int, b: int, given: frozenset[int]) -> Asymmetry:
        if a > b:
            z, p_value = measure(b, a, given)
            return Asymmetry(-z, p_value)
        context.raise_if_stopped()
        return test(a, b, sorted(given, key=space.names.__getitem__))

    return measure


def _lines(graph: Pdag, is_measured: Bools) -> list[list[int]]:
    edges = edge_list(graph)
    lines: list[list[int]] = edges[
        (edges[:, 2] == 0) & is_measured[edges[:, :2]].all(axis=1), :2
    ].tolist()
    return lines


def _confounders(
    graph: Pdag, a: int, b: int, measure: Measure, is_measured: Bools, space: SearchSpace
) -> frozenset[int]:
    """The parents of a and b, and those of their common neighbours that come before both.

    The neighbours are ordered as DirectLiNGAM does: first the one that least looks like an effect.
    """
    into, out = graph.marks[:, [a, b]].T, graph.marks[[a, b]]
    is_given = (into & ~out).any(axis=0)
    is_open = (into & out).all(axis=0)
    given = frozenset(np.flatnonzero(is_given | is_open & ~is_measured).tolist())
    left = sorted(
        (a, b, *np.flatnonzero(is_open & is_measured).tolist()), key=space.names.__getitem__
    )
    while len(left) > 2:
        doubts = [sum(min(measure(u, v, given).z, 0) ** 2 for v in left if v != u) for u in left]
        first = left.pop(int(np.round(doubts, 6).argmin()))
        if first in (a, b):
            break
        given |= {first}
    return given
