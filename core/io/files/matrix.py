"""Tables that are really a covariance or correlation matrix."""

from typing import NamedTuple

import numpy as np

from core.data.table import Table
from core.io.cells import Cells
from core.io.spelling import tidy
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats

# Rows that may follow a matrix: means, standard deviations, sizes.
_MOST_UNMATCHED = 3


class MatrixLabels(NamedTuple):
    column: int
    # The row of each other column.
    rows: list[int]


def matrix_labels(cells: Cells) -> MatrixLabels | None:
    """Find a first or last column that repeats the names of the others."""
    width, n_rows = cells.values.shape
    if not 2 <= n_rows <= width + _MOST_UNMATCHED:
        return None
    for column in (0, width - 1):
        if not cells.is_word[column].all():
            continue
        names = [tidy(name) for index, name in enumerate(cells.names) if name and index != column]
        labels = (tidy(cells.words[int(position)]) for position in cells.values[column])
        row_of = {label: row for row, label in enumerate(labels)}
        shorter, longer = sorted((set(names), set(row_of)), key=len)
        if len(row_of) < n_rows or len(shorter) < 2 or not shorter <= longer:
            continue
        # Read as rows of data, a matrix with a line of means would give a graph, and a wrong one.
        if unmatched := sorted(longer - shorter):
            message = (
                "The rows are labelled as in a matrix, but these names have a row or a column "
                f"only: {quoted(unmatched)}. Complete the matrix, or delete them."
            )
            raise InvalidInput("incomplete_matrix", message, unmatched)
        return MatrixLabels(column, [row_of[name] for name in names])
    return None


def as_matrix(table: Table, labels: MatrixLabels | None) -> Floats | None:
    """The matrix, if the table is a labelled square, a symmetric one or a triangle."""
    size = len(table.columns)
    if table.n_rows != size or size < 2 or any(c.kind != "number" for c in table.columns):
        return None
    square = table.values.T[labels.rows] if labels else table.values.T
    gaps = np.isnan(square)
    matrix = np.where(gaps, square.T, square)
    if not labels:
        above = ~np.tri(size, dtype=np.bool_)
        is_triangle = np.array_equal(gaps, above) or np.array_equal(gaps, above.T)
        is_symmetric = np.allclose(square, square.T, rtol=1e-6, atol=0)
        return matrix if (is_triangle or is_symmetric) and (square.diagonal() > 0).all() else None
    if np.isnan(matrix).any():
        names = [table.names[index] for index in np.argwhere(np.isnan(matrix))[0]]
        message = f"The matrix has no entry for {names[0]!r} and {names[1]!r}."
        raise InvalidInput("incomplete_matrix", message, dict.fromkeys(names))
    return matrix
