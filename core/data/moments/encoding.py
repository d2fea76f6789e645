"""Variables as parts of numeric columns: measurements, normal scores and contrasts of levels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.data.counts import are_common
from core.data.form import PLAIN, Form
from core.data.moments.blocks import BENDS, Blocks
from core.data.moments.splines import curve_columns, spline_width
from core.data.rows import Rows
from core.data.table import distinct_values
from core.runtime.arrays import Bools, Floats, Ints

# An ordinal with more levels is represented by its normal scores alone.
MOST_ORDINAL_LEVELS = 12
# Curvature is worth its columns only while they are this few beside the rows, and in all.
ROWS_FOR_CURVED_COLUMN = 10
MOST_CURVED_COLUMNS = 200
MOST_CURVED_CELLS = 2**23


@dataclass(frozen=True)
class Columns:
    # (columns, rows), near zero. NaN is missing. It may be the table's own array.
    values: Floats
    blocks: Blocks
    # A column's position, to its (draws, rows) plausible values.
    plausible: dict[int, Floats]
    # The variables with a level too rare to be tested.
    rare: list[int]

    def of_draw(self, draw: int, chosen: Ints) -> Floats:
        """A copy of the chosen columns, holding one draw of their plausible values."""
        values = self.values[chosen]
        for column, draws in self.plausible.items():
            values[chosen == column] = draws[draw]
        return values


def encode(rows: Rows, form: Form = PLAIN) -> Columns:
    p = len(rows.names)
    is_plain = not (form.ranks or form.curves or rows.plausible or rows.missing_cells)
    if is_plain and set(rows.types) == {"continuous"}:
        return Columns(_near_zero(np.asarray(rows.values)), Blocks.plain(p), {}, [])

    parts, rare, (leading, shaped) = [], [], np.ones((2, p), np.int64)
    for v, kind in enumerate(rows.types):
        draws = rows.draws(v)
        if kind == "continuous" or _has_many_levels(draws, kind):
            parts.append(_measurement_block(rows, v, form))
            shaped[v] = len(parts[v])
        else:
            block, common = _levels_block(rows, v)
            parts.append(block)
            leading[v] = min(common.sum() - 1, 1 if kind == "ordinal" else len(common))
            shaped[v] = common.sum() - 1 if form.curves else leading[v]
            rare += [] if common.all() else [v]

    offsets = np.cumsum([0, *map(len, parts)])
    plausible = {
        int(offsets[v]) + i: draws for v in rows.plausible for i, draws in enumerate(parts[v])
    }
    has_levels = np.array(rows.types) != "continuous"
    curved = np.arange(0) if form.curves else _curved_variables(rows, has_levels)
    values = np.empty((offsets[-1] + BENDS * len(curved), rows.n))
    # Each block is let go once copied, so the data is never held twice.
    for v in reversed(range(p)):
        values[offsets[v] : offsets[v + 1]] = parts.pop()[:, 0]
    for bends, v in zip(values[offsets[-1] :].reshape(-1, BENDS, rows.n), curved, strict=True):
        bends[:] = _bends(values[offsets[v]], rows.row_weights)
    return Columns(values, Blocks(offsets, leading, shaped, has_levels, curved), plausible, rare)


def _near_zero(values: Floats) -> Floats:
    """A far centre would cost digits of the variance. Most data need no shift, and so no copy."""
    head = values[:, :32]
    is_near = np.abs(head[:, 0]) <= 2 * np.ptp(head, axis=1)
    return values if is_near.all() else values - head[:, :1]


def _measurement_block(rows: Rows, v: int, form: Form) -> Floats:
    """(columns, draws, rows): a line, and with curves the rest of a spline."""
    draws = rows.draws(v)
    if form.ranks or rows.types[v] == "ordinal":
        line = normal_scores_of(draws, rows.weights)
    else:
        line = draws - draws[0, np.isnan(draws[0]).argmin()]
    if not form.curves:
        return line[None]
    return np.vstack((line[None], curve_columns(line, rows.row_weights, spline_width(rows.n_eff))))


def _has_many_levels(draws: Floats, kind: str) -> bool:
    return kind == "ordinal" and len(distinct_values(draws)) > MOST_ORDINAL_LEVELS


def normal_scores_of(draws: Floats, weights: Floats | None) -> Floats:
    """Each value's normal score among all the draws."""
    values = draws.ravel()
    missing = np.isnan(values)
    # NaN would send numpy to a slower sort.
    order = np.argsort(np.where(missing, np.inf, values))[: len(values) - np.count_nonzero(missing)]
    is_new = np.diff(values[order], prepend=-np.inf) > 0
    scores = np.full(len(values), np.nan)
    if weights is None and is_new.all():
        scores[order] = _scores_without_ties(len(order))
    else:
        codes = np.cumsum(is_new) - 1
        sorted_weights = None if weights is None else weights[order % len(weights)]
        scores[order] = normal_scores(_shares(codes, sorted_weights))[codes]
    return scores.reshape(draws.shape)


def _shares(codes: Ints, weights: Floats | None) -> Floats:
    totals = np.bincount(codes, weights)
    return totals / float(totals.sum())


def normal_scores(shares: Floats) -> Floats:
    """The normal quantile at the middle of each value's share."""
    from scipy.special import ndtri

    return ndtri(np.clip(np.cumsum(shares) - shares / 2, 1e-12, 1 - 1e-12))


@lru_cache(1)
def _scores_without_ties(n: int) -> Floats:
    return normal_scores(np.full(n, 1 / n))


def _levels_block(rows: Rows, v: int) -> tuple[Floats, Bools]:
    """(columns, draws, rows) for a category or an ordinal, and which of its levels are common."""
    draws = rows.draws(v)
    observed = ~np.isnan(draws)
    if v in rows.levels:
        levels, codes = rows.levels[v], draws[observed].astype(np.int64)
    else:
        levels, codes = np.unique(draws[observed], return_inverse=True)
    common = are_common(np.bincount(codes) / len(draws))
    if len(levels) <= 2:
        # In the input's units, so that an effect of it is too.
        table = levels[None] - levels[0]
    else:
        shares = _shares(codes, np.broadcast_to(rows.row_weights, draws.shape)[observed])
        table = _contrasts(codes, shares, common, rows.types[v] == "ordinal")
    # One more level stands for the missing cells.
    padded = np.full(draws.shape, len(levels))
    padded[observed] = codes
    return np.column_stack((table, np.full(len(table), np.nan))).take(padded, axis=1), common


def _contrasts(codes: Ints, shares: Floats, common: Bools, ordered: bool) -> Floats:
    """(levels - 1, levels): uncorrelated columns of unit variance that span the indicators.

    An ordinal's trend comes first. A category starts with contrasts of its common levels, which
    are zero on the rare ones, in order of appearance so that their labels do not matter.
    """
    count = len(shares)
    indicators = np.eye(count)
    if ordered and common.sum() > 1:
        spanning = [normal_scores(shares), *indicators[2:]]
    else:
        first = np.full(count, len(codes))
        np.minimum.at(first, codes, np.arange(len(codes)))
        within = indicators - np.outer(shares * common / (shares @ common), common)
        spanning = list(within[np.lexsort((first, ~common))[1:]])
    root = np.sqrt(shares)
    basis, triangle = np.linalg.qr(np.column_stack([np.ones(count), *spanning]) * root[:, None])
    contrasts: Floats = (basis * np.sign(triangle.diagonal()) / root[:, None]).T[1:]
    return contrasts


def _curved_variables(rows: Rows, has_levels: Bools) -> Ints:
    """A level's chance is bounded, so it is never linear in a measurement. A straight line would
    leave two such variables with the same bend, which looks like an edge between them.
    """
    candidates = np.flatnonzero(~has_levels)
    room = min(rows.n // ROWS_FOR_CURVED_COLUMN, MOST_CURVED_COLUMNS, MOST_CURVED_CELLS // rows.n)
    if has_levels.sum() < 2 or BENDS * len(candidates) > room:
        return candidates[:0]

    def can_bend(v: int) -> bool:
        """It must be known in every row, and have more than two values."""
        values = rows.values[v]
        # Values that were computed, such as baselines, differ by rounding error.
        inside = np.abs(values - (values.min() + values.max()) / 2) < (0.5 - 1e-9) * np.ptp(values)
        return v not in rows.plausible and bool(inside.any())

    return candidates[np.array([can_bend(v) for v in candidates.tolist()], np.bool_)]


def _bends(values: Floats, weights: Floats) -> Floats:
    """A square and a cube, flattened far from the centre so that no outlier rules them."""
    centred = values - values @ weights / len(values)
    centred /= np.abs(centred).max()
    squashed = np.tanh(centred / (3 * np.sqrt(np.square(centred) @ weights / len(values))))
    square = squashed * squashed
    return np.array([square, square * squashed])
