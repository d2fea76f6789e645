"""Variables as blocks of numeric columns: measurements, normal scores and contrasts of levels."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.data.counts import are_common
from core.data.rows import Rows

# An ordinal with more levels is represented by its normal scores alone.
MOST_ORDINAL_LEVELS = 12


@dataclass(frozen=True)
class Columns:
    # (columns, rows), shifted to lie near zero. NaN is missing.
    values: Floats
    # As in `Moments`.
    offsets: Ints
    leading: Ints
    is_level: Bools
    # A column's position, to its (draws, rows) plausible values.
    plausible: dict[int, Floats]
    # The variables with a level too rare to be tested.
    rare: list[int]

    @property
    def owners(self) -> Ints:
        """Each column's variable."""
        return np.repeat(np.arange(len(self.leading)), np.diff(self.offsets))

    def of_draw(self, draw: int, chosen: Ints) -> Floats:
        """A copy of the chosen columns, holding one draw of their plausible values."""
        values = self.values[chosen]
        for column, draws in self.plausible.items():
            values[chosen == column] = draws[draw]
        return values


def encode(rows: Rows, ranks: bool = False) -> Columns:
    """With `ranks`, measurements are replaced by their normal scores."""
    p = len(rows.names)
    leading = np.ones(p, np.int64)
    if not (ranks or rows.plausible or rows.missing_cells) and set(rows.types) == {"continuous"}:
        return Columns(
            rows.values - rows.values[:, :1],
            np.arange(p + 1),
            leading,
            np.zeros(p, np.bool_),
            {},
            [],
        )

    weights = rows.row_weights
    blocks, rare = [], []
    for v, kind in enumerate(rows.types):
        draws = rows.draws(v)
        if kind == "continuous" and not ranks:
            blocks.append(draws[None] - draws[0, np.isnan(draws[0]).argmin()])
            continue
        observed = ~np.isnan(draws)
        levels, codes = np.unique(draws[observed], return_inverse=True)
        totals = np.bincount(codes, np.broadcast_to(weights, draws.shape)[observed])
        shares = totals / float(totals.sum())
        if kind == "continuous" or (kind == "ordinal" and len(levels) > MOST_ORDINAL_LEVELS):
            table = _normal_scores(shares)[None]
        else:
            common = are_common(np.bincount(codes) / len(draws))
            rare += [] if common.all() else [v]
            leading[v] = min(common.sum() - 1, 1 if kind == "ordinal" else len(levels))
            if len(levels) <= 2:
                # In the input's units, so that an effect of it is too.
                table = rows.levels.get(v, levels)[None] - rows.levels.get(v, levels)[0]
            else:
                table = _contrasts(codes, shares, common, kind == "ordinal")
        blocks.append(np.full((len(table), *draws.shape), np.nan))
        blocks[-1][:, observed] = table[:, codes]

    offsets = np.cumsum([0, *map(len, blocks)])
    plausible = {
        int(offsets[v]) + i: draws for v in rows.plausible for i, draws in enumerate(blocks[v])
    }
    values = np.concatenate([block[:, 0] for block in blocks])
    is_level = np.repeat([kind != "continuous" for kind in rows.types], np.diff(offsets))
    return Columns(values, offsets, leading, is_level, plausible, rare)


def _normal_scores(shares: Floats) -> Floats:
    """The normal quantile at the middle of each value's share."""
    from scipy.special import ndtri

    return ndtri(np.clip(np.cumsum(shares) - shares / 2, 1e-12, 1 - 1e-12))


def _contrasts(codes: Ints, shares: Floats, common: Bools, ordered: bool) -> Floats:
    """(levels - 1, levels): uncorrelated columns of unit variance that span the indicators.

    An ordinal's trend comes first, then contrasts of common levels, which are zero on the rare
    ones. Levels go by first appearance, so that their labels do not matter.
    """
    count = len(shares)
    indicators = np.eye(count)
    if ordered and common.sum() > 1:
        spanning = [_normal_scores(shares), *indicators[2:]]
    else:
        first = np.full(count, len(codes))
        np.minimum.at(first, codes, np.arange(len(codes)))
        within = indicators - np.outer(shares * common / (shares @ common), common)
        spanning = list(within[np.lexsort((first, ~common))[1:]])
    root = np.sqrt(shares)
    basis, triangle = np.linalg.qr(np.column_stack([np.ones(count), *spanning]) * root[:, None])
    contrasts: Floats = (basis * np.sign(triangle.diagonal()) / root[:, None]).T[1:]
    return contrasts
