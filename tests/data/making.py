"""Short ways to make a table, reduce it and test it."""

from functools import partial

import numpy as np
import pytest
from scipy.special import ndtr

from core.data.table import Table
from core.effects.estimation import Estimation
from core.effects.question import Question, rows_question
from core.io.inputs import sample_from
from core.models.effects import EffectRequest
from core.models.errors import InvalidInput
from core.models.inputs import DatasetInput, MatrixInput, TableInput
from core.runtime.context import Context
from core.stats import pooled
from core.stats.bound import IndependenceTest


def stored(columns, **options):
    """A data set of numeric columns as an input, and the context that holds it."""
    context = Context()
    table = Table.from_numbers(list(columns), np.column_stack(list(columns.values())).astype(float))
    return DatasetInput(type="dataset", id=context.datasets.save(table), **options), context


def sample_of(columns, reading="auto", **options):
    source, context = stored(columns, **options)
    return sample_from(source, reading, context)


def inline_sample(columns, reading="auto", **options):
    """The columns may hold text."""
    cells = [np.asarray(column).tolist() for column in columns.values()]
    rows = [list(row) for row in zip(*cells, strict=True)]
    source = TableInput(type="table", columns=list(columns), rows=rows, **options)
    return sample_from(source, reading, Context())


def matrix_sample(matrix, n=500, kind="correlation", reading="auto"):
    names = [f"V{v}" for v in range(len(matrix))]
    rows = [list(row) for row in matrix]
    return sample_from(
        MatrixInput(type=kind, variables=names, matrix=rows, n=n), reading, Context()
    )


def normal_columns(names, n=400, seed=0):
    return dict(zip(names, np.random.default_rng(seed).normal(size=(len(names), n)), strict=True))


def refusal(function, *arguments, **options):
    """The code and the variables of the error that the call raises."""
    with pytest.raises(InvalidInput) as caught:
        function(*arguments, **options)
    return caught.value.code, caught.value.variables


def warned(sample):
    return {warning.code: warning.variables for warning in sample.warnings}


def z_of(sample, x, y, given=(), statistics=None):
    """The pooled test's deviate."""
    x, y, *given = (sample.names.index(name) for name in (x, y, *given))
    return IndependenceTest(partial(pooled.TEST.build, statistics or sample.statistics), 0)(
        x, y, given
    ).z


def p_of(sample, x, y, given=()):
    return 2 * ndtr(-z_of(sample, x, y, given))


def coefficient(sample, outcome, treatment, adjustment):
    """Variables go by position."""
    names, rows = sample.names, sample.rows
    ends = {"treatment": names[treatment], "outcome": names[outcome]}
    question = Question(treatment, outcome)
    if rows:
        question = rows_question(EffectRequest(job="any", **ends), rows)
    chosen = frozenset(names[v] for v in adjustment)
    return Estimation(sample, question, "linear", [chosen], Context())(chosen).effect
