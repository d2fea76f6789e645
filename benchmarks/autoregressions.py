"""Structural autoregressions, and how far a lagged graph is from one."""

from collections.abc import Iterable

import numpy as np

from core.runtime.arrays import Floats

# (cause, effect, lag)
Link = tuple[int, int, int]


def autoregression(p: int, n: int, seed: int, lags: int = 2) -> tuple[Floats, set[Link]]:
    """(steps, series): each follows its last value, with 1.6 more links each, a third at lag 0."""
    random = np.random.default_rng(seed)
    while True:
        weights, order = np.zeros((lags + 1, p, p)), random.permutation(p)
        weights[1][np.diag_indices(p)] = random.uniform(0.3, 0.7, p)
        for _ in range(round(1.6 * p)):
            a, b = random.choice(p, 2, replace=False)
            lag = random.integers(lags + 1)
            a, b = (a, b) if lag else order[np.sort([a, b])]
            weights[lag, b, a] = random.choice([-1, 1]) * random.uniform(0.2, 0.5)
        mixing = np.linalg.inv(np.eye(p) - weights[0])
        reduced = np.hstack(mixing @ weights[1:])
        companion = np.vstack((reduced, np.eye(p * (lags - 1), p * lags)))
        if np.abs(np.linalg.eigvals(companion)).max() < 0.95:
            break
    values = random.standard_normal((n + 200, p)) @ mixing.T
    for t in range(lags, len(values)):
        values[t] += reduced @ values[t - lags : t][::-1].ravel()
    return values[200:], {(a, b, lag) for lag, b, a in np.argwhere(weights).tolist()}


def link_errors(found: Iterable[Link], truth: Iterable[Link]) -> int:
    """Links that only one has. One of lag 0 counts in either direction."""
    first, second = (
        {(a, b, k) if k else (*sorted((a, b)), 0) for a, b, k in links} for links in (found, truth)
    )
    return len(first ^ second)
