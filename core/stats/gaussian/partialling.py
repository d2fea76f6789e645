"""What is left of every variable once a set of parents is partialled out."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import LANES, Floats, Ints, vector_rows
from core.runtime.cholesky import SINGULAR
from core.runtime.jit import expect_short_loops, inlined, inner
from core.runtime.lanes import filled, load, load_ragged, store


class Partials(NamedTuple):
    # The parents last partialled out, then -1. The last cell is their matrix's number.
    parents: Ints
    # Row t holds each variable's covariance with the t-th parent, net of the earlier ones.
    rows: Floats
    # One over that parent's variance net of them, or 0 if they determine it.
    inverse: Floats
    weights: Floats
    # Each variable's residual variance, and its residual covariance with the child. In a parent's
    # cells are what `precision_of` reads, and minus its coefficient.
    variance: Floats
    covariance: Floats


def new_partials(p: int) -> Partials:
    rows = vector_rows(p + 2, p)
    return Partials(np.full(p + 2, -1), rows[2:], np.empty(p), np.empty(p), rows[0], rows[1])


@inner
def partial_out(partials: Partials, matrix: Floats, number: int, v: int, parents: Ints) -> float:
    """Return v's residual variance, or 0 if it is undefined. `matrix` holds correlations."""
    expect_short_loops()
    held, rows, inverse, weights = (
        partials.parents,
        partials.rows,
        partials.inverse,
        partials.weights,
    )
    # A search asks about like families in a row, so the last one's first rows often serve.
    size, shared = len(parents), 0
    while held[-1] == number and shared < size and held[shared] == parents[shared]:
        shared += 1
    for t in range(shared, size):
        k = parents[t]
        held[t], held[t + 1], held[-1] = k, -1, number
        pivot = _weigh(partials, k, t)
        inverse[t] = 1 / pivot if pivot > SINGULAR else 0.0
        for start in range(0, len(matrix), LANES):
            net = load_ragged(matrix[k], start)
            for s in range(t):
                net -= load(rows[s], start) * weights[s]
            store(rows[t], start, net)
        # The parent's column would be zero from here on. So marked, it turns into a column of the
        # inverse of the parents' factor instead, at no cost.
        rows[t, k] += 1.0
    left = _weigh(partials, v, size)
    for start in range(0, len(matrix), LANES):
        variance, covariance = filled(1.0), load_ragged(matrix[v], start)
        for s in range(size):
            row = load(rows[s], start)
            variance -= row * inverse[s] * row
            covariance -= row * weights[s]
        store(partials.variance, start, variance)
        store(partials.covariance, start, covariance)
    is_defined = left > SINGULAR
    for t in range(size):
        is_defined &= inverse[t] > 0
    return left if is_defined else 0.0


@inlined
def _weigh(partials: Partials, u: int, count: int) -> float:
    """Set `weights` to u's slopes on the first rows, and return the variance that they leave."""
    left = 1.0
    for s in range(count):
        partials.weights[s] = weight = partials.rows[s, u] * partials.inverse[s]
        left -= weight * partials.rows[s, u]
    return left


@inlined
def precision_of(partials: Partials, parent: int) -> float:
    """One over its variance given the other parents. The mark's cross term accounts for the 2."""
    return float(-2 - partials.variance[parent])
