"""A correlation or covariance matrix, checked, and repaired if only its rounding is at fault."""

import numpy as np

from core.data.moments.blocks import Blocks
from core.data.moments.covariance import standardise
from core.data.moments.matrix import Moments
from core.data.moments.redundancy import (
    check_duplicates,
    check_exact_collinearity,
    refuse_collinear,
    refuse_constant,
    smallest_pivot,
)
from core.data.moments.rounding import rounding_steps
from core.models.base import Notice
from core.models.errors import InvalidInput, quoted
from core.models.inputs import MatrixInput
from core.runtime.arrays import Bools, Floats

# On the scale of a correlation. Single precision stays within it.
TOLERANCE = 1e-6
# An eigenvalue closer to zero is floating-point error.
NEGLIGIBLE = 1e-10
# Correlations such as 0.5 and 0.9 are taken to have two decimals.
COARSEST_ERROR = 0.005
# A matrix this precise that rounding could make singular has collinear columns.
FINE_ERROR = 1e-5
MOST_PROJECTIONS = 200


def matrix_of(source: MatrixInput) -> Floats:
    p = len(source.variables)
    if len(source.matrix) != p:
        message = f"input.matrix has {len(source.matrix)} rows, but there are {p} variables."
        raise InvalidInput("matrix_not_square", message)
    for index, row in enumerate(source.matrix):
        if len(row) != p:
            message = f"input.matrix[{index}] has {len(row)} cells, but there are {p} variables."
            raise InvalidInput("matrix_not_square", message, [source.variables[index]])
    matrix = np.array(source.matrix)
    if source.type == "correlation":
        off = np.abs(matrix.diagonal() - 1) > TOLERANCE
        _refuse(
            off, source.variables, "invalid_diagonal", "A correlation matrix has 1 on its diagonal"
        )
    return matrix


def matrix_moments(matrix: Floats, names: list[str], n: float, warnings: list[Notice]) -> Moments:
    _refuse(~np.isfinite(matrix), names, "not_finite", "The matrix has missing or infinite cells")
    _refuse(matrix.diagonal() < 0, names, "invalid_diagonal", "The matrix has negative variances")
    refuse_constant(names, np.flatnonzero(matrix.diagonal() == 0))
    correlation, scale = standardise(matrix)
    if not (correlation == correlation.T).all():
        uneven = np.abs(correlation - correlation.T) > TOLERANCE
        _refuse(uneven, names, "matrix_not_symmetric", "The matrix is not symmetric")
        correlation = (correlation + correlation.T) / 2
    beyond = np.abs(correlation) > 1 + TOLERANCE
    _refuse(beyond, names, "matrix_indefinite", "The matrix has correlations beyond -1 or 1")

    p = len(names)
    if n <= p:
        check_duplicates(correlation, names)
        if not smallest_pivot(correlation + NEGLIGIBLE * np.eye(p)):
            correlation = _repair(matrix, correlation, scale, names, n, warnings)
    elif smallest_pivot(correlation) < 100 * FINE_ERROR:
        check_duplicates(correlation, names)
        check_exact_collinearity(correlation, names)
        correlation = _repair(matrix, correlation, scale, names, n, warnings)
    return Moments(correlation, scale, Blocks.plain(p), n, n)


def _refuse(faulty: Bools, names: list[str], code: str, fault: str) -> None:
    """`faulty` marks variables, or cells of the matrix."""
    if faulty.any():
        names = [names[v] for v in np.unique(np.nonzero(faulty))]
        raise InvalidInput(code, f"{fault}; see {quoted(names)}.", names)


def _repair(
    matrix: Floats,
    correlation: Floats,
    scale: Floats,
    names: list[str],
    n: float,
    warnings: list[Notice],
) -> Floats:
    """Judge a matrix that is nearly singular, or worse, by what its rounding could have done."""
    errors = _rounding_errors(matrix, scale)
    if (scale != 1).any() and np.allclose(correlation, correlation.round(4), rtol=0, atol=1e-12):
        # These covariances were made from printed correlations.
        errors = _rounding_errors(correlation.round(4), np.ones(len(names)))
    is_fine = errors.max() < FINE_ERROR
    # Independent errors of these sizes move no eigenvalue further.
    reach = 2 * np.sqrt(np.square(errors).sum(axis=1).max())
    if smallest_pivot(correlation - (reach if is_fine else 0) * np.eye(len(names))):
        return correlation

    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    lowest, loadings = eigenvalues[0], np.abs(eigenvectors[:, 0])
    reach = min(reach, loadings @ errors @ loadings)
    involved = np.flatnonzero(loadings > loadings.max() / 10)
    faulty = [names[v] for v in involved]
    if lowest < -reach - NEGLIGIBLE:
        message = (
            f"The matrix is not positive semidefinite, so no data could have given it: it has the "
            f"eigenvalue {lowest:.3g}, more than rounding explains. See {quoted(faulty)}."
        )
        raise InvalidInput("matrix_indefinite", message, faulty)
    if lowest > reach:
        return correlation
    if is_fine and n > len(names):
        refuse_collinear(names, involved)

    # Not to the very edge, where some column would be an exact sum of others.
    nearest = _nearest(correlation, max(errors.mean() / 2, NEGLIGIBLE))
    message = (
        "Rounding had left the matrix indefinite, so it was moved to the nearest valid one. "
        f"No correlation changed by more than {np.abs(nearest - correlation).max():.2g}."
    )
    warnings.append(Notice(code="matrix_repaired", message=message, variables=faulty))
    return nearest


def _rounding_errors(matrix: Floats, scale: Floats) -> Floats:
    """The most that rounding can have changed each correlation."""
    pieces = np.array_split(matrix, max(matrix.size // 2**16, 1))
    steps = np.concatenate([rounding_steps(piece.reshape(1, -1))[0] for piece in pieces])
    errors: Floats = np.minimum(
        steps.reshape(matrix.shape) / np.outer(scale, scale) / 2, COARSEST_ERROR
    )
    if (matrix.diagonal() == 1).all():
        np.fill_diagonal(errors, 0.0)
    return errors


def _nearest(correlation: Floats, floor: float) -> Floats:
    """The nearest correlation matrix with no eigenvalue under `floor`: Higham's projections."""
    shift = np.zeros(len(correlation))
    # Large matrices get fewer rounds. Each round's result is valid, and close to the last one's.
    for _ in range(np.clip(10**9 // len(correlation) ** 3, 1, MOST_PROJECTIONS)):
        eigenvalues, eigenvectors = np.linalg.eigh(correlation + np.diag(shift))
        root = eigenvectors * np.sqrt(np.maximum(eigenvalues, floor))
        valid = root @ root.T
        shift += (gap := 1 - valid.diagonal())
        if np.abs(gap).max() < floor / 100:
            break
    return standardise(valid)[0]
