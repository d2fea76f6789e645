"""Single tests and costs, which searches otherwise keep to themselves."""

import numpy as np

from core.data.counts import count
from core.data.rows import Rows
from core.runtime.jit import kernel
from core.stats.interface import additions, cost, dependence


@kernel
def _dependence(test, x, given, targets, out):
    dependence(test, x, given, targets, out)


@kernel
def _cost_and_merits(score, v, parents, out):
    additions(score, v, parents, out)
    return cost(score, v, parents)


def z_values(test, x, given, targets):
    out = np.empty(len(targets))
    _dependence(test, x, np.array(given, np.int64), np.array(targets, np.int64), out)
    return out


def cost_and_merits(score, v, parents):
    out = np.empty(len(score.trial))
    return _cost_and_merits(score, v, np.array(parents, np.int64), out), out


def counts_of(columns, weights=None, replicates=None, plausible=None):
    values = np.array(columns, float)
    names = [f"V{v}" for v in range(len(values))]
    weights = None if weights is None else weights / weights.mean()
    return count(
        Rows(names, ["categorical"] * len(names), values, weights, replicates, plausible or {})
    )


def draw_child(rng, levels, stratum, evenness=3.0):
    """A variable with its own random distribution in each stratum."""
    bounds = rng.dirichlet([evenness] * levels, stratum.max() + 1).cumsum(axis=1)
    return (bounds[stratum, :-1] < rng.random(len(stratum))[:, None]).sum(axis=1)
