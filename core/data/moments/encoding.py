"""Variables as parts of numeric columns: measurements, normal scores and contrasts of levels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from core.data.counts import are_common
from core.data.form import PLAIN, Form
from core.data.moments.blocks import BENDS, Blocks
from core.data.moments.lookup import Codes, LookedUp, Lookup, assembled
from core.data.moments.splines import curve_columns, spline_width
from core.data.narrow import MOST_KEPT_CELLS, Narrow, Values
from core.data.rows import Rows
from core.data.table import distinct_in, distinct_values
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
    values: Floats | LookedUp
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
    if is_plain and set(rows.types) == {"continuous"} and not isinstance(rows.values, Narrow):
        return Columns(_near_zero(rows.values), Blocks.plain(p), {}, [])

    columns: list[Lookup | Floats] = []
    plausible: dict[int, Floats] = {}
    offsets, rare, (leading, shaped) = [0], [], np.ones((2, p), np.int64)
    for v, kind in enumerate(rows.types):
        if kind != "continuous" and not _has_many_levels(rows, v):
            table, codes, common = _levels_block(rows, v)
            columns += [Lookup(own, codes[0]) for own in table]
            if v in rows.plausible:
                plausible |= dict(enumerate(table.take(codes, axis=1), offsets[v]))
            leading[v] = min(common.sum() - 1, 1 if kind == "ordinal" else len(common))
            shaped[v] = common.sum() - 1 if form.curves else leading[v]
            rare += [] if common.all() else [v]
        else:
            block = _measurement_block(rows, v, form)
            columns += [_compact(own, rows.values, v) for own in block[:, 0]]
            if v in rows.plausible:
                plausible |= dict(enumerate(block, offsets[v]))
            shaped[v] = len(block)
        offsets.append(len(columns))

    has_levels = np.array(rows.types) != "continuous"
    curved = np.arange(0) if form.curves else _curved_variables(rows, has_levels)
    for v in curved:
        columns += list(_bends(LookedUp(columns, rows.n)[offsets[v]], rows.row_weights))
    values = assembled(columns, rows.n, may_wait=not (rows.plausible or rows.missing_cells))
    blocks = Blocks(np.array(offsets), leading, shaped, has_levels, curved)
    return Columns(values, blocks, plausible, rare)


def _compact(column: Floats, values: Values, v: int) -> Lookup | Floats:
    """A column made from variable v, which in a large table of bytes is kept as a look-up."""
    if not isinstance(values, Narrow) or v in values.wide or values.size <= MOST_KEPT_CELLS:
        return column
    table = np.zeros(256)
    table.put(values.octets[v], column)
    return Lookup(table, values.octets[v])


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


def _has_many_levels(rows: Rows, v: int) -> bool:
    if rows.types[v] != "ordinal":
        return False
    levels = distinct_values(rows.draws(v)) if v in rows.plausible else distinct_in(rows.values, v)
    return len(levels) > MOST_ORDINAL_LEVELS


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


def _levels_block(rows: Rows, v: int) -> tuple[Floats, Codes, Bools]:
    """A category's or an ordinal's (columns, levels) table, its (draws, rows) codes, and which of
    its levels are common.
    """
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
        weights = rows.weights
        weights = None if weights is None else np.broadcast_to(weights, draws.shape)[observed]
        shares = _shares(codes, weights)
        table = _contrasts(codes, shares, common, rows.types[v] == "ordinal")
    # One more level stands for the missing cells.
    padded = np.full(draws.shape, len(levels), np.min_scalar_type(len(levels)))
    padded[observed] = codes
    return np.column_stack((table, np.full(len(table), np.nan))), padded, common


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
