"""The part of a given matrix that an analysis uses."""

import numpy as np

from core.data.reading import Reading
from core.data.rows import check_size
from core.data.table import MatrixFile
from core.models.base import check_distinct, check_known, check_variable_count
from core.models.errors import InvalidInput, quoted
from core.models.inputs import DataInput, DatasetInput, RowOptions, TableInput
from core.runtime.limits import Limits

_FOR_MATRICES = ("variables", "exclude", "missing")


def chosen_matrix(
    given: MatrixFile, source: DataInput, reading: Reading, limits: Limits
) -> MatrixFile:
    """The matrix of the chosen variables, with its sample size."""
    assert not isinstance(source, TableInput)
    if reading in ("ranks", "categories", "curves"):
        message = f"This test or score works on {reading}, so it needs rows of data, not a matrix."
        raise InvalidInput("needs_rows", message)
    if (n := source.n or source.n_eff or given.n) is None:
        message = "This matrix file does not state its sample size: give `n` or `n_eff`."
        raise InvalidInput("missing_sample_size", message)
    check_size(n, "rows behind the matrix")
    names, matrix = check_distinct(given.names), given.matrix
    if isinstance(source, DatasetInput):
        options = [name for name in RowOptions.model_fields if name not in _FOR_MATRICES]
        if used := [name for name in options if getattr(source, name)]:
            message = f"This data set is a matrix, so these options do not apply: {quoted(used)}."
            raise InvalidInput("option_not_applicable", message)
        if source.variables or source.exclude:
            check_known(source.variables or (), names, "`variables`")
            check_known(source.exclude, names, "`exclude`")
            position, excluded = {name: v for v, name in enumerate(names)}, set(source.exclude)
            names = [name for name in source.variables or names if name not in excluded]
            chosen = [position[name] for name in names]
            matrix = matrix[np.ix_(chosen, chosen)]
    if not names:
        raise InvalidInput("no_variables", "No variable is left to analyse.")
    check_variable_count(len(names), limits)
    return MatrixFile(names, matrix, n)
