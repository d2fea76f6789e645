"""Which products of two covariates `auto` adjusts for.

One that is left out biases the effect by its tie to the treatment times its tie to the outcome.
So it is kept if either shows: the double selection of Belloni, Chernozhukov and Hansen (2014).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from core.data.sample import Sample
from core.effects.columns import Pair
from core.effects.question import Question, numbers
from core.effects.screening import ROUNDING, Screening
from core.runtime.arrays import Floats
from core.runtime.context import Context

# The chance of keeping any product where none matters.
LEVEL = 0.01
# The pairs that a round tests exactly, of all that it ranks roughly.
SHORTLIST = 10
# The treatment's products, and the outcome's, each get at most so many columns.
MOST_COLUMNS, ROWS_FOR_COLUMN = 200, 8


def needed_products(
    sample: Sample, question: Question, covariates: Sequence[int], is_curved: bool, context: Context
) -> list[Pair]:
    """`is_curved` says that the fit has splines anyway, whose work no product should do."""
    if sample.rows is None or len(covariates) < 2:
        return []
    x, covariates = question.treatment, sorted(covariates, key=sample.names.__getitem__)
    treatment, outcome = (numbers(sample.rows, v)[0] for v in (x, question.outcome))
    if question.contrast and question.levels is not None:
        sides = np.array([-1, 1]) @ np.equal.outer(question.contrast, treatment)
        treatment = np.where(np.isnan(treatment), np.nan, sides)
    curves = covariates if is_curved else []
    found: set[Pair] = set()
    for target, lines in ((treatment, covariates), (outcome, [*covariates, x])):
        found.update(_selected(Screening(sample, target, lines, curves), covariates, context))
    return sorted(found, key=lambda pair: [sample.names[v] for v in pair])


def _selected(fit: Screening, covariates: Sequence[int], context: Context) -> list[Pair]:
    """Forward selection, since a strong product is noise that hides the weaker ones."""
    blocks = [fit.lines[v] for v in covariates]
    widths = np.array([len(block) for block in blocks])
    owners = np.repeat(np.eye(len(blocks)), widths, axis=1)
    lines = np.vstack(blocks)
    lines = np.nan_to_num(lines - np.nanmean(lines, axis=1, keepdims=True))
    first, second = np.triu_indices(len(blocks), 1)
    columns = widths[first] * widths[second]
    room = min((len(fit.left) - fit.parameters) / ROWS_FOR_COLUMN, MOST_COLUMNS)
    chosen: list[Pair] = []
    is_open, before = columns > 0, -1
    while len(chosen) > before and len(places := np.flatnonzero(is_open & (columns <= room))):
        context.raise_if_stopped()
        before = len(chosen)
        squares = owners @ _rough_squares(lines, fit.left * fit.root) @ owners.T
        excess = (squares[first, second] - columns)[places] / np.sqrt(columns[places])
        for at in places[np.argsort(-excess, kind="stable")[:SHORTLIST]]:
            pair = covariates[first[at]], covariates[second[at]]
            block = fit.product(pair)
            if len(block) <= room and _p_value(fit, block) * 2 * len(columns) < LEVEL:
                fit.add(block)
                chosen.append(pair)
                is_open[at], room = False, room - len(block)
    return chosen


def _rough_squares(lines: Floats, errors: Floats) -> Floats:
    """The squared z of every two columns' product, as if the regressors explained none of it."""
    scores = lines * errors
    variances = np.square(scores) @ np.square(lines).T
    return np.asarray(np.square(scores @ lines.T) / np.maximum(variances, 1e-300))


def _p_value(fit: Screening, block: Floats) -> float:
    """The larger of two. Noise that grows with a covariate fools the F test, and a cell of a few
    rows fools Wald's test with HC3 errors.
    """
    new = fit.directions(block)
    freedom = fit.size - fit.parameters - len(new)
    if freedom < 1 or not len(new):
        return 1.0
    slopes = new @ fit.left
    errors = fit.left - slopes @ new
    scores = new * errors / np.maximum(1 - np.square(new).sum(axis=0), 1e-4)
    variance = scores @ scores.T + ROUNDING * np.eye(len(new))
    robust = slopes @ np.linalg.solve(variance, slopes) / len(errors)
    plain = slopes @ slopes / (errors @ errors + ROUNDING)
    return float(fdtrc(len(new), freedom, min(robust, plain) * freedom / len(new)))
