"""A small table, and short ways to save and read it."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

from core.data.table import Column
from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.models.errors import SepsetError
from core.runtime.limits import DEFAULT_LIMITS

ROWS = [
    ["age", "income", "city", "smoker", "größe"],
    ["34", "51234.5", "Zürich", "true", "1.75"],
    ["45", "1200.25", "Bern", "false", "1.82"],
    ["29", "", "New York", "false", "-1.6"],
    ["61", "98000.125", "Bern", "true", "1.7"],
]
COLUMNS = (
    Column("age"),
    Column("income"),
    Column("city", "text", ("Bern", "New York", "Zürich")),
    Column("smoker", "boolean"),
    Column("größe"),
)
VALUES = [
    [34, 45, 29, 61],
    [51234.5, 1200.25, np.nan, 98000.125],
    [2, 0, 1, 0],
    [1, 0, 0, 1],
    [1.75, 1.82, -1.6, 1.7],
]


def case(name):
    return Path(__file__).parent / "cases" / name


def joined(delimiter=",", rows=ROWS, cell=str):
    return "".join(delimiter.join(map(cell, row)) + "\n" for row in rows)


def read(content, limits=DEFAULT_LIMITS, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options), limits)


def refusal(content, **options):
    with pytest.raises(SepsetError) as caught:
        read(content, **options)
    return caught.value


def assert_is_the_table(table):
    assert table.columns == COLUMNS
    np.testing.assert_array_equal(table.values, VALUES)
