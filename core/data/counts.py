"""Categorical data reduced to compact codes."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bytes, Floats, Ints
from core.data.rows import Rows


@dataclass(frozen=True)
class Counts:
    codes: Bytes  # (variables, rows)
    levels: Ints
    weights: Floats | None
    # The sample size of a test, and the size that scores use (n over the mean design effect).
    n_eff: float
    n_score: float


def count(rows: Rows) -> Counts:
    codes = np.ascontiguousarray(rows.values, np.uint8)
    weights = rows.weights
    n_eff = codes.shape[1] if weights is None else weights.sum() ** 2 / (weights @ weights)
    return Counts(codes, codes.max(axis=1).astype(np.int64) + 1, weights, n_eff, n_eff)
