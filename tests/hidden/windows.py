"""Linear series with hidden ones among them, and their exact windows."""

from typing import NamedTuple

import numpy as np

from core.graph.lagged import unrolled_names

# The steps before a window that are drawn. Every series starts there.
HISTORY = 6


class Series(NamedTuple):
    # weights[lag, a, b] is a's coefficient in b. The hidden series come last.
    weights: np.ndarray
    p: int

    @property
    def names(self):
        return [f"V{v}" for v in range(self.p)]

    def unrolled(self, lags):
        """The weights among all nodes, of which the window's come first."""
        steps, total = 1 + lags + HISTORY, self.weights.shape[1]
        weights = sum(np.kron(np.eye(steps, k=-lag), own) for lag, own in enumerate(self.weights))
        node = np.arange(steps * total)
        is_seen = (node % total < self.p) & (node // total <= lags)
        order = np.argsort(~is_seen, kind="stable")
        return weights[order][:, order]

    def total_effects(self, lags):
        weights = self.unrolled(lags)
        return np.linalg.inv(np.eye(len(weights)) - weights)

    def covariance(self, lags):
        mixing = self.total_effects(lags)[:, : self.p * (1 + lags)]
        return mixing.T @ mixing

    def truth(self):
        names = self.names + [f"H{h}" for h in range(self.weights.shape[1] - self.p)]
        edges = [
            {"source": names[a], "target": names[b], "lag": lag}
            for lag, a, b in np.argwhere(self.weights).tolist()
        ]
        return {"nodes": names, "edges": edges, "lags": len(self.weights) - 1}

    def window_names(self, lags):
        return unrolled_names(self.names, lags)


def random_series(seed, p=3, hidden=1):
    """Each hidden series acts on two of the others, and half of them follow their own past."""
    random, total = np.random.default_rng(seed), p + hidden
    drawn = np.zeros((2, total, total), bool)
    drawn[:, :p, :p] = random.random((2, p, p)) < 0.9 / p
    order = random.permutation(p)
    drawn[0, :p, :p] = np.triu(drawn[0, :p, :p], 1)[order][:, order]
    drawn[1, range(total), range(total)] = random.random(total) < [0.8] * p + [0.5] * hidden
    for h in range(p, total):
        drawn[random.integers(2, size=2), h, random.choice(p, 2, replace=False)] = True
    sizes = random.uniform(0.35, 0.75, drawn.shape) * random.choice([-1, 1], drawn.shape)
    return Series(drawn * sizes, p)
