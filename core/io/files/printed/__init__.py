"""Correlation and covariance tables as papers and statistics programs print them."""

import re

import numpy as np

from core.data.table import MatrixFile
from core.io.files.matrix import OR_ROWS, finish_matrix, mirrored
from core.io.files.printed.layout import arrange, looks_like_matrix
from core.io.files.printed.lines import Entry, Page
from core.io.files.printed.parts import Parts, find_parts
from core.models.datasets import ParsedAs, ReadOptions
from core.models.errors import InvalidInput
from core.runtime.arrays import Floats

# Larger tables are not printed ones, and are read as plain squares or triangles.
MOST_PRINTED_BYTES = 2**18
_SEPARATOR = re.compile(r"[,;|&\t]| +")
_INDENTED_HEADING = re.compile(r"^ {2,}(?!.*\d\.\d)\S", re.MULTILINE)
_COUNT = r"(\d{1,3}(?:[,.\u2009\u202f\xa0 ]\d{3})+(?!\d)|\d+)"
_STATED_SIZE = re.compile(
    r"\b(N|n|obs|[Oo]bservations|[Ss]ample [Ss]ize)(?:'?s)?"
    rf"(?: ?[=:] ?| \[1\] | (?:ranges?d?|var[iy]e?[sd]?) (?:from|between) ){_COUNT}"
)
_COVARIANCES = re.compile("[ck]ovarian", re.IGNORECASE)
_CORRELATIONS = re.compile(r"[ck]orrelation|reliabilit|alpha|\u03b1|\bAVE\b", re.IGNORECASE)


def most_printed_lines(width: int) -> int:
    """A variable may take four lines, as in SPSS, and titles and notes some more."""
    return 4 * width + 30


def could_be_printed(text: str) -> bool:
    """The variables may come again under each of R's headings."""
    lines = [line for line in text.split("\n") if line.strip()]
    width = max((len(_SEPARATOR.findall(line)) + 1 for line in lines[:200]), default=0)
    blocks = max(len(_INDENTED_HEADING.findall(text)), 1)
    return len(lines) <= most_printed_lines(width) * blocks


def read_printed(
    page: Page, options: ReadOptions, parsed: ParsedAs
) -> tuple[MatrixFile, ParsedAs] | None:
    """None if the page is no matrix. One that only looks like a matrix is refused."""
    parts = find_parts(page)
    if not looks_like_matrix(parts) and (options.read_as != "matrix" or len(parts.rows) < 2):
        return None
    notes: list[str] = []
    try:
        names, square = arrange(parts)
    except InvalidInput as error:
        raise InvalidInput(error.code, error.message + OR_ROWS) from None
    matrix = mirrored(np.array([[entry.value for entry in row] for row in square]), names)
    deviations = np.array(parts.statistics.get("sd", []))
    if _holds_correlations(square, matrix, deviations, parts, notes):
        np.fill_diagonal(matrix, 1.0)
        _check_correlations(matrix, names)
        if len(deviations) == len(names) and (deviations > 0).all():
            matrix *= np.outer(deviations, deviations)
            notes.append("The correlations and standard deviations were made into covariances.")
        elif len(deviations):
            notes.append("Not every variable has a standard deviation, so none was used.")
    if parts.skipped:
        first = parts.skipped[0]
        notes.append(
            f"Lines between the matrix's rows were not used: {len(parts.skipped)}, "
            f"such as line {first.number}, {first.text[:40]!r}."
        )
    update = {
        "delimiter": page.delimiter,
        "decimal": page.decimal,
        "header": parts.heading is not None,
        "skip_rows": (parts.heading or parts.rows[0]).number - 1,
        "n": _sample_size(parts, page, notes),
        "notes": notes,
    }
    return finish_matrix(names, matrix, options, parsed.model_copy(update=update))


def _holds_correlations(
    square: list[list[Entry]], matrix: Floats, deviations: Floats, parts: Parts, notes: list[str]
) -> bool:
    """Papers put reliabilities and the like on the diagonal, where variances could also be."""
    diagonal = [row[i] for i, row in enumerate(square)]
    variances = matrix.diagonal()
    if not all(entry.marks_diagonal for entry in diagonal):
        said = " ".join(line.text for line in parts.notes)
        is_bounded = (np.abs(matrix[np.tril_indices(len(matrix), -1)]) <= 1).all()
        has_deviations = len(deviations) == len(matrix)
        if not is_bounded or _COVARIANCES.search(said) or parts.rows[0].cells[0] == "COV":
            return False
        if has_deviations and np.allclose(deviations**2, variances, rtol=0.03):
            return False
        if not (has_deviations or _CORRELATIONS.search(said) or np.isnan(variances).any()):
            _check_are_variances(square, variances, bool(parts.heading or parts.rows[0].label))
            return False
    if any(entry.value != 1 and not np.isnan(entry.value) for entry in diagonal):
        notes.append("The diagonal holds reliabilities or the like, and was read as 1.")
    return True


def _check_are_variances(square: list[list[Entry]], variances: Floats, is_named: bool) -> None:
    are_small = (variances.round(3) == variances).all() and variances.max() <= 1
    if are_small and not is_named:
        message = (
            "With no names, this could be covariances, or correlations that lack their diagonal. "
            "Add a first line that says 'Covariances', or a diagonal of ones."
        )
        raise InvalidInput("ambiguous_diagonal", message)
    is_starred = any(entry.is_starred for row in square for entry in row)
    if is_starred or (are_small and np.median(variances) >= 0.6):
        shown = ", ".join(row[i].text for i, row in enumerate(square[:3]))
        message = (
            f"The diagonal ({shown}, ...) could hold variances, or reliabilities beside "
            "correlations, and the graph depends on which. Add a first line that says "
            "'Correlations' or 'Covariances'."
        )
        raise InvalidInput("ambiguous_diagonal", message)


def _check_correlations(matrix: Floats, names: list[str]) -> None:
    for i, j in np.argwhere(np.abs(matrix) > 1 + 1e-6)[:1]:
        message = (
            f"The correlation of {names[i]!r} and {names[j]!r} is {matrix[i, j]:g}. Correct it."
        )
        raise InvalidInput("matrix_indefinite", message + OR_ROWS, [names[i], names[j]])


def _sample_size(parts: Parts, page: Page, notes: list[str]) -> float | None:
    """From a row or column of sizes, a note, or a lone number above the table."""
    if sizes := [size for size in parts.statistics.get("n", []) if size > 1]:
        if min(sizes) < max(sizes):
            notes.append(f"The sample sizes differ, and the least, {min(sizes):g}, was taken.")
        return min(sizes)
    # A comma between thousands may have been taken for the delimiter.
    glue = "," if page.delimiter == "," else " "
    lines = [*parts.notes, *filter(None, [parts.heading])]
    stated = _STATED_SIZE.findall(" ".join(glue.join(filter(None, line.cells)) for line in lines))
    # N is the whole sample, and n may be a part.
    counts = [count for symbol, count in stated if symbol == "N"] or [count for _, count in stated]
    above = (line.text for line in parts.notes if line.number < parts.rows[0].number)
    found = {float(re.sub(r"\D", "", count)) for count in counts or filter(str.isdecimal, above)}
    if len(found) > 1:
        notes.append("The table states several sample sizes, so none was taken.")
    return n if len(found) == 1 and 0 < (n := found.pop()) <= 1e15 else None
