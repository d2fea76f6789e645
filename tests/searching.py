"""Short ways to make data and run a search."""

import numpy as np

from core.analysis.discover import discover
from core.models.discovery import DiscoverRequest
from core.runtime.context import Context


def run(source, name, knowledge=None, include=(), context=None, **options):
    request = {"input": source, "method": {"name": name, **options}, "knowledge": knowledge}
    return discover(DiscoverRequest(**request, include=include), context or Context())


def random_weights(rng, p, density):
    """weights[a, b] is a's coefficient in b; the columns are in no causal order."""
    size = rng.uniform(0.25, 1, (p, p)) * rng.choice([-1, 1], (p, p))
    order = rng.permutation(p)
    return np.triu(size * (rng.random((p, p)) < density), 1)[order][:, order]


def mixing(weights):
    return np.linalg.inv(np.eye(len(weights)) - weights)


def covariance_input(covariance, n, names=None):
    names = names or [f"V{v}" for v in range(len(covariance))]
    return {"type": "covariance", "variables": names, "matrix": covariance.tolist(), "n": n}


def sampled_input(rng, weights, n):
    rows = rng.standard_normal((n, len(weights))) @ mixing(weights)
    return covariance_input(np.cov(rows.T), n)


def population_input(weights, n=10**9):
    return covariance_input(mixing(weights).T @ mixing(weights), n)
