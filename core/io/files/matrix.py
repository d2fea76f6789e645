"""Plain squares and triangles of any size, and the steps that every matrix ends with."""

from typing import NamedTuple

import numpy as np

from core.data.table import MatrixFile, Table
from core.io.cells import Cells
from core.io.files.columns import check_lengths, wanted_columns
from core.io.spelling import tidy
from core.models.base import check_distinct
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput, quoted
from core.runtime.arrays import Floats

OR_ROWS = " If the file holds rows of data and no matrix, set `read_as` to 'rows'."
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
            raise InvalidInput("incomplete_matrix", message + OR_ROWS, unmatched)
        return MatrixLabels(column, [row_of[name] for name in names])
    return None


def as_matrix(table: Table, labels: MatrixLabels | None, is_asked: bool) -> Floats | None:
    """The matrix, if the table is a labelled square, a triangle, or all but symmetric."""
    size = len(table.columns)
    is_square = table.n_rows == size > 1
    if not (labels or is_asked or is_square):
        return None
    if not is_square:
        message = f"A matrix is square, but this has {table.n_rows:,} rows and {size:,} columns."
        raise InvalidInput("matrix_not_square", message + OR_ROWS)
    if words := [c.name for c in table.columns if c.kind != "number" or c.places]:
        if not (labels or is_asked):
            return None
        message = f"The matrix has cells that are no numbers under {quoted(words)}."
        raise InvalidInput("not_a_number", message + OR_ROWS, words)
    square = table.values.T[labels.rows] if labels else table.values.T
    if not (labels or is_asked):
        gaps, above = np.isnan(square), ~np.tri(size, dtype=np.bool_)
        is_triangle = np.array_equal(gaps, above) or np.array_equal(gaps, above.T)
        is_mirrored = np.isclose(square, square.T, rtol=1e-6, atol=0)[above].mean() > 0.95
        if not ((is_triangle or is_mirrored) and (square.diagonal() > 0).all()):
            return None
    return mirrored(square, table.names)


def mirrored(square: Floats, names: list[str]) -> Floats:
    """Fill each gap from the other side of the diagonal. A side of nothing but zeros is empty."""
    above = ~np.tri(len(square), dtype=np.bool_)
    gaps = np.isnan(square)
    for side in (above, above.T):
        if not square[side].any() and not gaps[side.T].any():
            gaps |= side
            break
    matrix = np.where(gaps, square.T, square)
    if (absent := np.isnan(matrix) & above).any():
        a, b = (names[index] for index in np.argwhere(absent)[0])
        message = f"The matrix has no entry for {a!r} and {b!r}. Fill it in."
        raise InvalidInput("incomplete_matrix", message + OR_ROWS, [a, b])
    scale = np.sqrt(np.abs(np.nan_to_num(matrix.diagonal(), nan=1)))
    if (uneven := (np.abs(matrix - matrix.T) > 1e-6 * np.outer(scale, scale)) & above).any():
        i, j = np.argwhere(uneven)[0]
        message = (
            f"The matrix is not symmetric: row {names[i]!r} has {matrix[i, j]:g} under "
            f"{names[j]!r}, but row {names[j]!r} has {matrix[j, i]:g} under {names[i]!r}."
        )
        if others := np.count_nonzero(uneven) - 1:
            message += f" {others:,} more pairs differ. Keep just one triangle."
        raise InvalidInput("matrix_not_symmetric", message + OR_ROWS, [names[i], names[j]])
    return matrix


def finish_matrix(
    names: list[str], matrix: Floats, options: ReadOptions, parsed: ParsedAs
) -> tuple[MatrixFile, ParsedAs]:
    if options.columns:
        kept = wanted_columns(names, options)
        names, matrix = [names[j] for j in kept], matrix[np.ix_(kept, kept)]
    check_lengths(names)
    found = MatrixFile(check_distinct(names), matrix, parsed.n)
    return found, parsed.model_copy(update={"content": "matrix"})
