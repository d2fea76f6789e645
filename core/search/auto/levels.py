"""Whether numbered categories, such as a questionnaire's items, act through their order."""

import math
from collections.abc import Iterator

import numpy as np

from core.data.counts import count
from core.data.form import PLAIN
from core.data.moments.encoding import MOST_ORDINAL_LEVELS, encode, normal_scores
from core.data.narrow import Values, rows_of
from core.data.prepare.column_types import has_few_whole_values
from core.data.reshape import with_categories, with_trends
from core.data.rows import Rows
from core.data.sample import Sample
from core.data.table import tallied
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.auto.pilot import (
    design_share,
    pilot_moments,
    pilot_parents,
    pilot_rows,
    residuals_of,
)
from core.search.auto.serial import standardised
from core.search.definition import extended_penalty
from core.stats.registry import bind_score

# A trend must account for this share of what a variable's levels say about the others.
TREND_SHARE = 0.85
# A variable's remainder is worked out for its two closest relatives. Other pairs have less, and
# this share of the median gave the fewest errors on simulated items of 500 to 10,000 rows.
_SHARE_OF_REMAINDER, _CLOSEST = 0.6, 0.9
_MOST_CELLS = 2**22
# So many variables at a time are much quicker than one, and need less memory than all.
_AT_ONCE = 8
_BINS = 40
_CORRELATIONS = np.tanh(np.linspace(0, 3.5, 50))[:, None, None]


def choose_levels(sample: Sample, context: Context) -> tuple[bool, tuple[str, ...]]:
    """Whether to read everything in tables of counts; and if not, the categories with a trend."""
    rows, options = sample.rows, sample.options
    assert rows
    assert options
    is_tabled = sample.reading == "categories"
    if options.time:
        return is_tabled, ()
    # What the request or the file declares stands.
    free = {
        v
        for v, column in enumerate(rows.columns[: len(rows.variables)])
        if column.kind == "number" and column.measure is None and column.name not in options.types
    }
    numbered = [v for v, levels in rows.levels.items() if v in free and len(levels) > 2]
    wide = [v for v in few_valued(rows) if v in free and rows.types[v] == "continuous"]
    if len(rows.levels) + len(wide) < len(rows.names):
        return False, tuple(rows.names[v] for v in with_trend(rows, numbered))
    coded = with_categories(rows, wide)
    ordered = with_trend(coded, numbered + wide)
    # Trends give up the interactions that tables hold, so they must be the rule, and fit better.
    if not wide and 2 * len(ordered) <= sum(len(levels) > 2 for levels in rows.levels.values()):
        return True, ()
    trends = tuple(rows.names[v] for v in sorted(ordered) if v not in wide)
    tried = with_trends(coded, trends + tuple(rows.names[v] for v in wide))
    few = pilot_rows(tried, sample.statistics, is_serial=False)
    return (False, trends) if trends_beat_tables(few, design_share(sample), context) else (True, ())


def few_valued(rows: Rows) -> list[int]:
    """The variables that are not categories, but take only a few whole values."""
    head = rows.values[:, :16]
    return [
        v
        for v in np.flatnonzero(~(np.floor(head) < head).any(axis=1)).tolist()
        if v not in rows.levels
        and v not in rows.plausible
        and has_few_whole_values(rows.values, v, MOST_ORDINAL_LEVELS)
    ]


def coarseness(rows: Rows, n: float) -> float:
    """The inflation that keeps rounding to a few levels from making edges.

    Holding a rounded variable fixed does not hold the true one, so its relatives stay a little
    correlated. That remainder does not shrink with n, and is treated as one more source of error.
    """
    from scipy.special import ndtri

    coarse = {*few_valued(rows), *(v for v in rows.levels if rows.types[v] == "ordinal")}
    if 2 * len(coarse) < len(rows.names) or len(rows.names) < 3:
        return 1.0
    lines, remainders = standardised(np.asarray(_some_rows(rows))), np.zeros(len(rows.names))
    for v in coarse:
        counts = tallied(rows.values, v)[1]
        shares = counts / counts.sum()
        scores, cuts = normal_scores(shares), ndtri(np.cumsum(shares)[:-1])
        # The share of a latent normal variable's variance that its levels keep.
        kept = (np.diff(scores) @ np.exp(-(cuts**2) / 2)) ** 2 / (2 * math.pi)
        kept /= np.square(scores - scores @ shares) @ shares
        closest = np.sort(np.abs(np.delete(lines @ lines[v], v)))[-2:] / lines.shape[1]
        squares = np.minimum(closest, _CLOSEST) ** 2
        remainders[v] = (1 / kept - 1) ** 2 * np.prod(squares / (1 - squares))
    return 1 + _SHARE_OF_REMAINDER * n * float(np.median(remainders))


def _some_rows(rows: Rows) -> Values:
    return rows_of(rows.values, slice(None, None, math.ceil(rows.values.size / _MOST_CELLS)))


def with_trend(rows: Rows, numbered: list[int]) -> list[int]:
    """Those whose levels move the means of related variables along a line."""
    if not numbered:
        return []
    values = _some_rows(rows)
    shown, unrelated = [], []
    for v, sizes, sums in _sums_by_level(rows, values, numbered):
        sums -= np.outer(sizes, sums.sum(axis=0) / sizes.sum())
        scores = normal_scores(sizes / sizes.sum())
        scores -= scores @ sizes / sizes.sum()
        between, trend = (1 / sizes) @ sums**2, (scores @ sums) ** 2 / (scores**2 @ sizes + 1e-9)
        related = between > len(sizes) + 12 + 2 * math.log(len(values))
        if not related.any():
            unrelated.append(v)
        elif trend[related].sum() >= TREND_SHARE * (between[related] - len(sizes) + 2).sum():
            shown.append(v)
    # A variable that shows nothing is taken to be like most of the others.
    return sorted(shown + unrelated) if 2 * len(shown) > len(numbered) - len(unrelated) else shown


def _sums_by_level(
    rows: Rows, values: Values, numbered: list[int]
) -> Iterator[tuple[int, Floats, Floats]]:
    """Each variable, its levels' sizes, and their (levels, variables) sums of standard scores."""
    # A last line of ones counts the rows.
    lines = np.ones((len(values) + 1, values.shape[1]), np.float32)
    for some_lines in (slice(at, at + _AT_ONCE) for at in range(0, len(values), _AT_ONCE)):
        lines[:-1][some_lines] = standardised(values[some_lines])
    for start in range(0, len(numbered), _AT_ONCE):
        some = numbered[start : start + _AT_ONCE]
        levels = [values[v] == np.arange(len(rows.levels[v]))[:, None] for v in some]
        totals = (np.concatenate(levels, dtype=np.float32) @ lines.T).astype(np.float64)
        for v, own in zip(some, np.split(totals, np.cumsum(list(map(len, levels)))), strict=False):
            # Sums of zero relate to nothing.
            own[:, v] = 0.0
            yield v, np.maximum(own[:, -1], 1e-9), own[:, :-1]


def trends_beat_tables(rows: Rows, share: float, context: Context) -> bool:
    """Whether an ordered probit model of categories has a lower BIC than their full tables.

    Each has the graph of its own pilot search. `rows` have the trends as ordinals.
    """
    columns, counts = encode(rows, PLAIN), count(rows)
    moments = pilot_moments(rows, columns, share, context)
    blocks, n = moments.blocks, counts.n_score
    penalty = extended_penalty(len(rows.names), n)
    table = bind_score("discrete", counts, penalty)
    balance = 0.0
    for v, parents in enumerate(pilot_parents(rows, "discrete", counts, context)):
        balance += table(v, parents.tolist()) - table(v)
    for v, parents in enumerate(pilot_parents(rows, "spline", moments, context)):
        if blocks.leading[v] != 1 or not len(parents):
            balance -= table(v, parents.tolist()) - table(v)
            continue
        leading, column = blocks.leading_columns, blocks.offsets[v]
        used = leading[np.isin(blocks.owners[leading], parents)]
        fitted = columns.values[column] - residuals_of(moments, columns.values, column, used)
        balance += 2 * n * _probit_gain(rows.values[v], fitted, rows.row_weights)
        balance -= penalty * math.log(n) * len(used)
    return balance >= 0


def _probit_gain(codes: Floats, fitted: Floats, weights: Floats) -> float:
    """The mean log likelihood that a level gains from a latent normal variable around `fitted`."""
    from scipy.special import ndtr, ndtri

    seen = ~np.isnan(fitted)
    if not seen.any():
        return 0.0
    scores, levels = standardised(fitted[None, seen])[0], codes[seen].astype(np.int64)
    edges = np.linspace(scores.min() - 1e-9, scores.max() + 1e-9, _BINS + 1)
    shares = np.histogram2d(
        scores, levels, (edges, np.arange(levels.max() + 2)), weights=weights[seen]
    )[0]
    shares /= shares.sum()
    margin = shares.sum(axis=0)
    cuts = ndtri(np.clip(np.cumsum([0, *margin]), 0, 1))
    centres = (edges[1:] + edges[:-1])[:, None] / 2
    chances = np.diff(ndtr((cuts - _CORRELATIONS * centres) / np.sqrt(1 - _CORRELATIONS**2)))
    ratios = np.maximum(chances, 1e-12) / np.maximum(margin, 1e-12)
    return float((shares * np.log(ratios)).sum(axis=(1, 2)).max())
