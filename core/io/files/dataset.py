"""The last step for every format: name the columns, drop row labels, and notice a matrix."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from core.data.narrow import Narrow, columns_of, rows_of
from core.data.table import Dataset, Table
from core.io.cells import Cells, table_from_cells
from core.io.files.columns import check_lengths, name_of, wanted_columns
from core.io.files.matrix import MatrixLabels, as_matrix, finish_matrix, matrix_labels
from core.io.spelling import Spelling
from core.models.base import check_distinct
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.limits import Limits

# What pandas, readr and Parquet call an index that had no name.
_INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d+)*|\.\.\.1|__index_level_\d+__")
_TOTAL = re.compile(r"(grand )?(totals?|sums?|summe|gesamt)\b", re.IGNORECASE)
_SUMS_CHECKED = 20
# With fewer rows, an unlabelled last row could be the sum by chance.
_FEWEST_SUMMED = 10

Scalar = TypeVar("Scalar", bound=np.generic)


def finish(
    cells: Cells, spelling: Spelling, parsed: ParsedAs, options: ReadOptions, limits: Limits
) -> tuple[Dataset, ParsedAs]:
    """`parsed` is what the reader knows. Its `n` counts only if the cells are a matrix."""
    if not cells.values.size:
        raise InvalidInput("empty_file", "The file has no rows of data.")
    last_row = cells.locate(cells.values.shape[1] - 1)
    cells, has_total = _without_total(cells)
    is_asked = options.read_as == "matrix"
    labels = None if options.read_as == "rows" else matrix_labels(cells)
    kept, has_index = _kept_columns(cells, labels)
    may_be_matrix = options.read_as != "rows" and (is_asked or len(kept) == cells.values.shape[1])
    if options.columns and not may_be_matrix:
        kept = wanted_columns(cells.names, options)
    table = table_from_cells(_select(cells, kept), spelling, limits)
    parsed = parsed.model_copy(update={"missing_values": sorted(spelling.seen - {""})})
    if may_be_matrix and (matrix := as_matrix(table, labels, is_asked)) is not None:
        return finish_matrix(table.names, matrix, options, parsed)
    if options.columns and may_be_matrix:
        kept = wanted_columns(table.names, options)
        table = Table(tuple(table.columns[j] for j in kept), columns_of(table.values, kept))
    notes = parsed.notes + [f"A row of totals was left out: {last_row}."] * has_total
    update = {"n": None, "index_column": has_index, "total_row": has_total, "notes": notes}
    return table, parsed.model_copy(update=update)


def _without_total(cells: Cells) -> tuple[Cells, bool]:
    """Drop a last row that is the sum of the others: as an outlier, it would tie every column."""
    last, is_word = cells.values[:, -1], cells.is_word[:, -1]
    labelled = any(_TOTAL.match(cells.words[int(position)]) for position in last[is_word])
    numeric = np.flatnonzero(~is_word & np.isfinite(last))[:_SUMS_CHECKED]
    if not len(numeric) or cells.values.shape[1] < (3 if labelled else _FEWEST_SUMMED):
        return cells, False
    # Without a label, only a sum far above every value is beyond chance.
    stands_out, margin = False, 1 if labelled else 2
    for index in numeric:
        above = cells.values[index, :-1][~cells.is_word[index, :-1]]
        above = above[np.isfinite(above)]
        if np.isclose(above.sum(), last[index], rtol=1e-3, atol=0):
            stands_out |= abs(last[index]) > margin * np.abs(above).max(initial=0)
        elif not labelled:
            return cells, False
    if not stands_out:
        return cells, False
    values = rows_of(cells.values, slice(-1))
    return replace(cells, values=values, is_word=cells.is_word[:, :-1]), True


def _kept_columns(cells: Cells, labels: MatrixLabels | None) -> tuple[list[int], bool]:
    kept: list[int] = []
    has_index = False
    for index, name in enumerate(cells.names):
        if not name and np.isnan(cells.values[index]).all():
            continue
        is_index = _INDEX_NAME.fullmatch(name) and (name or not (kept or has_index))
        if (labels and index == labels.column) or (is_index and len(cells.names) > 1):
            has_index = True
        else:
            kept.append(index)
    if not kept:
        raise InvalidInput("empty_file", "The file has nothing but row labels.")
    return kept, has_index


def _select(cells: Cells, kept: list[int]) -> Cells:
    """Keep some columns, packed to the front of the same memory."""
    names = [name_of(cells.names[index], index) for index in kept]
    check_lengths(names)
    check_distinct(names)
    if len(kept) == len(cells.names) and cells.is_word.flags.c_contiguous:
        return replace(cells, names=names)
    values = cells.values
    values = columns_of(values, kept) if isinstance(values, Narrow) else _pack(values, kept)
    return replace(cells, names=names, values=values, is_word=_pack(cells.is_word, kept))


def _pack(array: NDArray[Scalar], kept: list[int]) -> NDArray[Scalar]:
    """`array[kept]` without a second copy. `array` may be the first columns of its base."""
    memory = (array if array.base is None else array.base).reshape(-1)
    packed = memory[: len(kept) * array.shape[1]].reshape(len(kept), -1)
    for position, index in enumerate(kept):
        packed[position] = array[index]
    return packed
