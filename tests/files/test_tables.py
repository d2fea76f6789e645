"""Inline tables, and the stored form of a data set."""

import struct
import subprocess
import sys

import numpy as np
import pytest

from core.data.table import Column, Table
from core.io import storage
from core.io.inputs import table_from_rows
from core.io.storage import describe_columns, from_chunks, to_chunks
from core.models.errors import SepsetError
from core.models.inputs import TableInput
from tests.files.saving import ROWS, assert_is_the_table, joined, read


def inline(columns, rows):
    return table_from_rows(TableInput(type="table", columns=columns, rows=rows))


def test_inline_cells_may_be_typed_or_text():
    typed = [
        [34, 51234.5, "Zürich", True, 1.75],
        [45, 1200.25, "Bern", False, "1.82"],
        [29, None, "New York", False, -1.6],
        [61, 98000.125, "Bern", True, 1.7],
    ]
    assert_is_the_table(inline(ROWS[0], typed))
    assert_is_the_table(inline(ROWS[0], ROWS[1:]))


def test_inline_text_is_missing_only_among_numbers():
    table = inline(["region", "x"], [["NA", 1.5], ["EU", "NA"], [None, 2]])
    np.testing.assert_array_equal(table.values, [[1, 0, np.nan], [1.5, np.nan, 2]])


@pytest.mark.parametrize("row", [[1.5], [1, 2, 3]])
def test_a_faulty_inline_row_is_named(row):
    with pytest.raises(SepsetError, match=r"input\.rows\[2\]"):
        inline(["x", "y"], [[0.5, 1.5], [2.5, 3.5], row])


@pytest.mark.parametrize("cell", ["oops", True])
def test_a_stray_inline_cell_is_named_even_after_storage(cell):
    table = inline(["x", "y"], [[0.5, 1.5], [2.5, 3.5], [1.5, cell], [1, 2]])
    x, y = describe_columns(from_chunks(to_chunks(table)))
    assert (x.problem, f"'{cell}', first in input.rows[2]" in y.problem) == (None, True)


def test_a_table_survives_storage(monkeypatch):
    monkeypatch.setattr(storage, "CHUNK_BYTES", 13)
    assert_is_the_table(from_chunks(to_chunks(read(joined())[0])))


@pytest.mark.parametrize(
    ("cell", "width"), [(254, 1), (np.nan, 1), (255, 8), (256, 8), (-1, 8), (0.5, 8)]
)
def test_only_small_whole_numbers_are_stored_as_bytes(monkeypatch, cell, width):
    monkeypatch.setattr(storage, "CHUNK_BYTES", 3)
    table = Table.from_numbers(["A", "B"], np.array([[0, 1], [2, cell]], float))
    header, *chunks = to_chunks(table)
    assert len(b"".join(chunks)) == 4 * width
    np.testing.assert_array_equal(from_chunks([header, *chunks]).values, table.values)


def test_version_1_in_bytes_stays_readable():
    header = b'{"version":1,"content":"table","columns":[["A"]],"n_rows":2,"cell":"byte"}'
    np.testing.assert_array_equal(from_chunks([header, b"\x07\xff"]).values, [[7, np.nan]])


def test_a_matrix_survives_storage():
    matrix = from_chunks(to_chunks(read("30\nA B\n2\n.5 1\n")[0]))
    assert (matrix.names, matrix.n, matrix.matrix.tolist()) == (
        ["A", "B"],
        30,
        [[2, 0.5], [0.5, 1]],
    )


def test_version_1_stays_readable():
    header = b'{"version":1,"content":"table","columns":[["t","text",["a","b"]]],"n_rows":2}'
    table = from_chunks([header, struct.pack("<2d", 1, 0)])
    assert (table.columns, table.values.tolist()) == ((Column("t", "text", ("a", "b")),), [[1, 0]])
    with pytest.raises(SepsetError, match="gone"):
        from_chunks([header, struct.pack("<d", 1)])


def test_columns_are_described_as_an_analysis_reads_them():
    rows = "".join(f"p{i},2024-01-{i + 10},{i % 3},{i * i / 8 or ''}\n" for i in range(12))
    described = describe_columns(read("who,when,group,x\n" + rows)[0])
    assert [column.type for column in described] == [
        "identifier",
        "date",
        "categorical",
        "continuous",
    ]
    assert [column.missing for column in described] == [0, 0, 0, 1]


def test_storage_does_not_load_polars():
    code = "import sys, core.io.storage; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
