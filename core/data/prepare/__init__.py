"""The first stage: from a data set and its options to the rows, or the matrix, to be analysed."""

from dataclasses import dataclass, replace

from core.data.moments.redundancy import check_rows
from core.data.prepare.givens import rows_with_givens
from core.data.prepare.matrices import chosen_matrix
from core.data.prepare.roles import assign_roles
from core.data.prepare.selection import select_rows
from core.data.prepare.twins import find_twins
from core.data.reading import Reading
from core.data.rows import Rows
from core.data.table import Dataset, MatrixFile
from core.models.base import Notice
from core.models.inputs import DataInput, MatrixInput, RowOptions
from core.runtime.context import Context


@dataclass(frozen=True)
class Prepared:
    rows: Rows
    # Never `auto`.
    reading: Reading
    options: RowOptions
    rows_dropped: int
    warnings: list[Notice]


def prepare(
    dataset: Dataset, source: DataInput, reading: Reading, context: Context
) -> Prepared | MatrixFile:
    if isinstance(dataset, MatrixFile):
        return chosen_matrix(dataset, source, reading, context.limits)
    assert not isinstance(source, MatrixInput)
    warnings: list[Notice] = []
    roles = assign_roles(dataset, source, reading, warnings, context.limits)
    if source.time or source.context:
        rows = rows_with_givens(roles, source, warnings, context.limits)
    else:
        rows = select_rows(roles.table, roles, source, warnings, context.limits)
    check_rows(rows)
    if twins := find_twins(rows, warnings):
        rows = replace(rows, twins=twins)
    return Prepared(rows, roles.reading, source, roles.table.n_rows - rows.n, warnings)
