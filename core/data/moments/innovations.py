"""What is new in each row: its columns, less what the rows before it predict."""

from dataclasses import replace

import numpy as np

from core.data.moments.encoding import Columns
from core.data.moments.whitening import whitening
from core.runtime.arrays import Floats

# The past is the means of so many earlier rows (Corsi, 2009). These few terms follow an
# autoregression of order 2 exactly, and a drift or a shift of level closely.
WINDOWS = (1, 2, 8, 32)
ROWS_FOR_TERM = 10
MOST_SHARED_TERMS = 400


def shared_windows(q: int, n: int) -> int:
    """How many of the windows are taken from every column, and not only from a column's own past.

    Columns that lose the same terms keep their linear relations exactly, so all share as many as
    the rows allow.
    """
    return min(len(WINDOWS), min(n // ROWS_FOR_TERM, MOST_SHARED_TERMS) // q)


def rows_spent(q: int, n: int) -> int:
    """The degrees of freedom that `innovations` takes, the first row included."""
    return 1 + len(WINDOWS) + shared_windows(q, n) * (q - 1)


def filtered(columns: Columns) -> Columns:
    every, count = (
        np.arange(len(columns.values)),
        max(map(len, columns.plausible.values()), default=1),
    )
    draws = np.array([innovations(columns.of_draw(draw, every)) for draw in range(count)])
    return replace(columns, values=draws[0], plausible={c: draws[:, c] for c in columns.plausible})


def innovations(values: Floats) -> Floats:
    """Of (columns, rows) in time order. The first row has no past, and becomes zero."""
    missing, (q, n) = np.isnan(values), values.shape
    filled = carried_forward(values)
    filled = filled - filled.mean(axis=1, keepdims=True)
    split = shared_windows(q, n)
    shared = _orthonormal(np.vstack([np.ones(n - 1), *_past(filled, WINDOWS[:split])]))
    out = np.zeros_like(values)
    out[:, 1:] = _without(filled[:, 1:], shared)
    for column in range(q if WINDOWS[split:] else 0):
        own = _without(np.vstack(_past(filled[column : column + 1], WINDOWS[split:])), shared)
        out[column, 1:] = _without(out[column, 1:], _orthonormal(own))
    # A counter is wholly predictable, and must not become a constant column of rounding errors.
    out += 1e-6 * filled
    out[missing] = np.nan
    return out


def carried_forward(values: Floats) -> Floats:
    """Each missing cell takes the last value seen, or else the first."""
    if not (missing := np.isnan(values)).any():
        return values
    places = np.where(missing, missing.argmin(axis=1)[:, None], np.arange(values.shape[1]))
    return np.take_along_axis(values, np.maximum.accumulate(places, axis=1), axis=1)


def _past(values: Floats, windows: tuple[int, ...]) -> list[Floats]:
    """For each row but the first, the means of the rows before it."""
    totals = np.cumsum(np.pad(values, ((0, 0), (1, 0))), axis=1)
    ends = np.arange(1, values.shape[1])
    starts = [np.maximum(ends - window, 0) for window in windows]
    return [(totals[:, ends] - totals[:, start]) / (ends - start) for start in starts]


def _orthonormal(terms: Floats) -> Floats:
    terms = terms / np.maximum(np.linalg.norm(terms, axis=1, keepdims=True), 1e-300)
    basis: Floats = whitening(terms @ terms.T, 1e-11) @ terms
    return basis


def _without(values: Floats, basis: Floats) -> Floats:
    return values - values @ basis.T @ basis
