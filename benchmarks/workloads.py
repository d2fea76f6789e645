"""The benchmark data sets, drawn from a seed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.worlds import weights_of, world


class Shape(NamedTuple):
    variables: int
    degree: int
    rows: int = 2000
    hubs: bool = False
    levels: int = 0
    # Whether the levels are equal slices of Gaussian variables, which are less often independent.
    sliced: bool = False
    curved: bool = False


SHAPES = {
    "er50": Shape(50, 4),
    "dense30": Shape(30, 8),
    "hubs100": Shape(100, 4, hubs=True),
    "er200": Shape(200, 4),
    "er1000": Shape(1000, 3),
    "er5000": Shape(5000, 2),
    "cat40": Shape(40, 3, rows=10_000, levels=3),
    "sliced40": Shape(40, 3, rows=10_000, levels=3, sliced=True),
    "boot20": Shape(20, 3, rows=4000),
    "curved100": Shape(100, 3, curved=True),
}


def draw(shape: Shape, seed: int) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Rows of data with the columns shuffled, and the true DAG as dag[cause, effect]."""
    if shape.curved:
        return _curved(shape, seed)
    rng, p = np.random.default_rng(seed), shape.variables
    dag = _preferential(rng, p, shape.degree // 2) if shape.hubs else _uniform(rng, p, shape.degree)
    columns = np.empty((p, shape.rows))
    for v in range(p):
        parents = columns[dag[:, v].nonzero()[0]]
        if shape.levels and not shape.sliced:
            columns[v] = _categories(rng, parents, shape.levels)
        else:
            weights = rng.uniform(0.25, 1, len(parents)) * rng.choice([-1, 1], len(parents))
            columns[v] = weights @ parents + rng.standard_normal(shape.rows)
    if shape.sliced:
        columns = np.floor(columns.argsort().argsort() * shape.levels / shape.rows)
    order = rng.permutation(p)
    return np.ascontiguousarray(columns[order].T), dag[order][:, order]


def _curved(shape: Shape, seed: int) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    p = shape.variables
    drawn = world("curved", seed, n_variables=p, n_edges=p * shape.degree // 2, n=shape.rows)
    return np.ascontiguousarray(drawn.values.T), weights_of(drawn) != 0


def _uniform(rng: np.random.Generator, p: int, degree: int) -> NDArray[np.bool_]:
    dag, (causes, effects) = np.zeros((p, p), bool), np.triu_indices(p, 1)
    chosen = rng.choice(len(causes), p * degree // 2, replace=False)
    dag[causes[chosen], effects[chosen]] = True
    return dag


def _preferential(rng: np.random.Generator, p: int, parents: int) -> NDArray[np.bool_]:
    """Each new variable picks its parents in proportion to one more than their degree."""
    dag = np.zeros((p, p), bool)
    for v in range(1, p):
        pull = (dag | dag.T).sum(axis=1)[:v] + 1
        dag[rng.choice(v, min(v, parents), replace=False, p=pull / pull.sum()), v] = True
    return dag


def _categories(
    rng: np.random.Generator, parents: NDArray[np.float64], levels: int
) -> NDArray[np.float64]:
    """A variable with a flat-Dirichlet distribution for each combination of its parents."""
    stratum = (levels ** np.arange(len(parents)) @ parents).astype(int)
    cumulative = rng.dirichlet(np.ones(levels), levels ** len(parents)).cumsum(axis=1)[:, :-1]
    counts = (rng.random((len(stratum), 1)) > cumulative[stratum]).sum(axis=1)
    return np.asarray(counts, np.float64)
