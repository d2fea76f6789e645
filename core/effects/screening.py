"""The quick regression against which `auto` tests the terms that a fit might need."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.data.moments.whitening import whitening
from core.data.sample import Sample
from core.effects.columns import Pair, product, straight
from core.effects.splines import bends_allowed, bends_of
from core.runtime.arrays import Floats

MOST_ROWS_TESTED = 50_000
# A share of a column's squares that is only rounding error.
ROUNDING = 1e-11


class Screening:
    """Least squares of `target` on the `lines`, the bends of the `curves`, and the `products`."""

    def __init__(
        self,
        sample: Sample,
        target: Floats,
        lines: Sequence[int],
        curves: Sequence[int] = (),
        products: Iterable[Pair] = (),
    ) -> None:
        assert sample.rows
        self._rows = rows = sample.rows
        used = np.flatnonzero(~np.isnan(target))
        self._used = used = used[:: -(-len(used) // MOST_ROWS_TESTED)]
        self.root = np.sqrt(rows.row_weights[used])
        self._most_bends = bends_allowed(len(used), len(curves))
        # The effective number of the rows used.
        self.size = len(used) * (sample.statistics.n_score if rows.has_design else rows.n_eff)
        self.size /= rows.n
        self.lines = {v: straight(rows, v)[:, 0, used] for v in lines}
        # Rows with a gap may differ from the others, which must not pass for noise or for a term.
        gaps = np.isnan(rows.values[np.ix_(np.array(lines, np.int64), used)])
        parts = [np.ones(len(used)), gaps[gaps.any(axis=1)], *self.lines.values()]
        parts += [*map(self.bends, curves), *map(self.product, products)]
        self._basis, self.parameters = np.empty((0, len(used))), 0
        # The target's residuals.
        self.left = self.residuals(target[None, used] - target[used].mean())[0]
        self.add(np.vstack(parts))

    def bends(self, v: int) -> Floats:
        if v in self._rows.levels:
            return np.empty((0, len(self._used)))
        values = self._rows.values[v]
        return bends_of(values, self._most_bends)(values[self._used])

    def product(self, pair: Pair) -> Floats:
        return product(self.lines[pair[0]], self.lines[pair[1]])

    def residuals(self, columns: Floats) -> Floats:
        """Each column is weighted, and scaled to length 1 beforehand."""
        weighted: Floats = np.where(np.isnan(columns), 0, columns * self.root)
        weighted /= np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-300)
        if len(self._basis):
            weighted -= weighted @ self._basis.T @ self._basis
        return weighted

    def directions(self, columns: Floats) -> Floats:
        """Orthonormal columns that span what these would add to the regression."""
        new = self.residuals(columns)
        return whitening(new @ new.T, ROUNDING) @ new

    def add(self, columns: Floats) -> None:
        new = self.directions(columns)
        self.left -= new @ self.left @ new
        self._basis = np.vstack((self._basis, new))
        self.parameters += len(columns)
