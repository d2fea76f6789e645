"""The variables of an effect as complete columns of numbers, in the input's units."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from core.data.missing.completion import Completions, complete
from core.data.moments.blocks import Blocks
from core.data.moments.encoding import Columns
from core.data.rows import Rows
from core.effects.question import Question, numbers
from core.effects.reweighting import reimputed
from core.effects.splines import bends_of
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context

ROWS_FOR_PRODUCT = 20

# Two covariates, whose product is adjusted for wherever both are.
Pair = tuple[int, int]


class EffectColumns(NamedTuple):
    completions: Completions
    # For each column, the number of the spline that it is a bend of, or else 0. A product of
    # two covariates counts as a spline.
    splines: Ints
    # How many of each variable's columns enter a fit. Any more only help to impute.
    widths: list[int]
    # The columns of each product.
    products: dict[Pair, Ints]
    # Whether EM's covariances still stand for the imputations.
    follows_em: bool = True

    def of(self, variables: Sequence[int]) -> Ints:
        """The products among the variables come first."""
        offsets = self.completions.columns.blocks.offsets
        among = [own for (a, b), own in self.products.items() if a in variables and b in variables]
        return np.concatenate(among + [offsets[v] + np.arange(self.widths[v]) for v in variables])


def effect_columns(
    rows: Rows,
    question: Question,
    covariates: Collection[int],
    pairs: Sequence[Pair],
    bends: int,
    interacts: bool,
    context: Context,
) -> EffectColumns:
    """Bends are imputed as columns of their own: those of an imputed line would be too flat.

    So are the products of the `pairs`, and the treatment's products with the covariates if the
    effect may depend on those.
    """
    parts, splines = [], []
    for v in range(len(rows.names)):
        line = curve = np.empty((0, 1, rows.n))
        if v == question.treatment:
            line = _treatment(rows, question, bends)
        elif v == question.outcome:
            outcome = numbers(rows, v)
            event = question.event
            line = (_centred(outcome) if event is None else _indicator(outcome, event))[None]
        # The other variables help to impute.
        elif v in covariates or rows.missing_cells:
            line = straight(rows, v)
            if bends and v in covariates and v not in rows.levels:
                curve = bends_of(rows.draws(v), bends)(rows.draws(v))
        parts.append([*line, *curve])
        splines.append([0] * len(line) + [v + 1] * len(curve))
    widths, x = list(map(len, parts)), question.treatment
    places = {}
    for number, (a, b) in enumerate(pairs, len(parts) + 1):
        block = product(straight(rows, a), straight(rows, b))
        places[a, b] = len(parts[a]) + np.arange(len(block))
        parts[a] += list(block)
        splines[a] += [number] * len(block)
    if interacts and rows.missing_cells:
        products = [parts[x][-1] * line for v in sorted(covariates) for line in straight(rows, v)]
        if len(products) * ROWS_FOR_PRODUCT <= rows.n:
            parts[x] += products
            splines[x] += [0] * len(products)
    offsets, p = np.cumsum([0, *map(len, parts)]), len(parts)
    every = [draws for part in parts for draws in part]
    columns = Columns(
        np.array([draws[0] for draws in every]),
        Blocks(offsets, np.diff(offsets), np.diff(offsets), np.zeros(p, np.bool_), np.arange(0)),
        {column: draws for column, draws in enumerate(every) if len(draws) > 1},
        [],
    )
    made = EffectColumns(
        complete(columns, rows, context),
        np.fromiter(chain(*splines), np.int64),
        widths,
        {pair: offsets[pair[0]] + own for pair, own in places.items()},
    )
    if rows.missing_cells:
        # An estimator that compares levels draws a missing treatment's level itself.
        causes = sorted(
            {*covariates} if interacts else {*covariates, x}, key=rows.names.__getitem__
        )
        ends = made.of([x, question.outcome])
        if again := reimputed(made.completions, offsets[causes], ends, rows.row_weights, context):
            return made._replace(completions=again, follows_em=False)
    return made


def straight(rows: Rows, v: int) -> Floats:
    """(columns, draws, rows): a number, or an indicator for each level of a category but one."""
    draws = rows.draws(v)
    if v not in rows.levels:
        return _centred(draws)[None]
    codes = np.arange(len(rows.levels[v]))
    # Leaving out the commonest level keeps the columns the same however levels are named.
    commonest = np.bincount(draws[~np.isnan(draws)].astype(np.int64)).argmax()
    return _indicator(draws, np.delete(codes, commonest)[:, None, None])


def product(first: Floats, second: Floats) -> Floats:
    """Each column of one variable times each of another."""
    return np.concatenate(first[:, None] * second)


def _treatment(rows: Rows, question: Question, bends: int) -> Floats:
    """The last column's coefficient is the effect, because the contrast moves no other."""
    values, contrast = numbers(rows, question.treatment), question.contrast
    if contrast and question.levels is not None:
        others = question.levels[~np.isin(question.levels, contrast)]
        return _indicator(values, np.append(others, contrast[1])[:, None, None])
    line = _centred(values)[None] / question.step
    if not (contrast and bends):
        return line
    curve = bends_of(values, bends)
    change = np.diff(curve(np.array(contrast)))[:, :, None]
    return np.concatenate((curve(values) - change * line, line))


def _centred(draws: Floats) -> Floats:
    return draws - float(np.nanmean(draws))


def _indicator(draws: Floats, level: Floats | Ints | float) -> Floats:
    return np.where(np.isnan(draws), np.nan, draws == level)
