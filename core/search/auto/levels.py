"""Whether numbered categories, such as a questionnaire's items, act through their order."""

import math

import numpy as np

from core.data.counts import count
from core.data.form import PLAIN
from core.data.moments.encoding import encode, normal_scores
from core.data.rows import Rows
from core.models.inputs import RowOptions
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.auto.pilot import pilot_moments, pilot_parents, residuals_of
from core.search.auto.serial import standardised
from core.search.definition import extended_penalty
from core.stats.registry import bind_score

# A trend must account for this share of what a variable's levels say about the others.
TREND_SHARE = 0.85
_MOST_CELLS = 2**22
_BINS = 40
_CORRELATIONS = np.tanh(np.linspace(0, 3.5, 50))[:, None, None]


def numbered_categories(rows: Rows, options: RowOptions) -> list[int]:
    """Those with an order to use, whose type neither the request nor the file declares."""
    variables = set(rows.variables) - set(options.types)
    return [
        v
        for v, column in enumerate(rows.columns[: len(rows.variables)])
        if len(rows.levels.get(v, ())) > 2
        and column.kind == "number"
        and column.measure is None
        and column.name in variables
    ]


def with_trend(rows: Rows, numbered: list[int]) -> list[int]:
    """Those whose levels move the means of related variables along a line."""
    values = rows.values[:, :: math.ceil(rows.values.size / _MOST_CELLS)]
    lines = standardised(values).astype(np.float32)
    shown, unrelated = [], []
    for v in numbered:
        indicators = (values[v] == np.arange(len(rows.levels[v]))[:, None]).astype(np.float32)
        sizes = np.maximum(indicators.sum(axis=1, dtype=np.float64), 1e-9)
        sums = np.delete(indicators @ lines.T, v, axis=1).astype(np.float64)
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
    return balance > 0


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
