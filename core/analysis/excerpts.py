"""Small parts of the data, to look at: a data set's first rows, and the rows behind a pair."""

import math

import numpy as np

from core.data.prepare import prepare
from core.data.rows import Rows
from core.data.table import Column, Dataset, MatrixFile, spelled
from core.graph.lagged import split_name
from core.io.inputs import at_depth, load
from core.models.base import check_known
from core.models.errors import InvalidInput
from core.models.excerpts import Axis, Pair, PairQuery, Preview, PreviewQuery
from core.models.graph import lagged_name
from core.models.inputs import DataInput, RowOptions
from core.runtime.arrays import Floats
from core.runtime.context import Context

_NOT_KEPT = "\N{HORIZONTAL ELLIPSIS}"


def preview(dataset: Dataset, query: PreviewQuery) -> Preview:
    shown = slice(query.first_column, query.first_column + query.columns)
    if isinstance(dataset, MatrixFile):
        columns, values = tuple(map(Column, dataset.names)), dataset.matrix
    else:
        columns, values = dataset.columns, dataset.values[:, : query.rows].T
    rows = [list(map(_cell, columns[shown], row)) for row in values[: query.rows, shown].tolist()]
    return Preview(columns=[column.name for column in columns[shown]], rows=rows)


def _cell(column: Column, value: float) -> float | str | None:
    if math.isnan(value):
        return None
    if column.kind == "boolean" or (column.labels and (not column.codes or value in column.codes)):
        return column.label(value)
    # Dates that could not be read are numbered like text, within a second of 1970.
    if column.kind == "date" and not 0 <= value < 1e6:
        return str(np.datetime_as_string(np.datetime64(int(value), "us"), "auto"))
    if column.kind != "number":
        return _NOT_KEPT
    return value if math.isfinite(value) else spelled(value)


def pair(source: object, query: PairQuery, context: Context) -> Pair:
    """`source` is a request's `input`, if it has one."""
    names = [lagged_name(query.x, query.lag), query.y, *query.given]
    rows = _rows_of(source, names, context)
    check_known(names, rows.names, "the query")
    x, y, *given = places = list(map(rows.names.index, names))
    values = rows.values[places]
    values = values[:, np.isfinite(values).all(axis=0)]
    n = values.shape[1]
    if x in rows.levels or y in rows.levels or not n:
        given = []
    elif given:
        values = _residuals(values, [v in rows.levels for v in given])
    drawn = np.sort(np.random.default_rng(0).permutation(n)[: query.limit])
    return Pair(
        x=_axis(rows, x, values[0, drawn]),
        y=_axis(rows, y, values[1, drawn]),
        given=[rows.names[v] for v in given],
        n=n,
    )


def _rows_of(source: object, names: list[str], context: Context) -> Rows:
    if isinstance(source, DataInput) and isinstance(source, RowOptions):
        if source.time:
            source = at_depth(source, max(split_name(name)[1] for name in names))
        prepared = prepare(load(source, context), source, "auto", context)
        if not isinstance(prepared, MatrixFile):
            return prepared.rows
    raise InvalidInput("no_rows", "This job's input holds no rows of data to plot.")


def _residuals(values: Floats, are_categories: list[bool]) -> Floats:
    """Of the first two variables, given the others."""
    terms = [
        np.unique(own)[:, None] == own if is_category else (own - own.mean()) / (own.std() or 1)
        for own, is_category in zip(values[2:], are_categories, strict=True)
    ]
    design = np.vstack([np.ones(values.shape[1]), *terms])
    fitted: Floats = np.linalg.lstsq(design.T, values[:2].T)[0].T @ design
    return values[:2] - fitted


def _axis(rows: Rows, v: int, values: Floats) -> Axis:
    levels = None
    if v in rows.levels:
        levels = list(map(rows.columns[v].label, rows.levels[v].tolist()))
    return Axis(name=rows.names[v], values=values.tolist(), levels=levels)
