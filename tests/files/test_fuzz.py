"""Whatever the bytes, a file is read or refused with a message; and tables survive saving."""

import csv
import io
from contextlib import suppress

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from core.io.files import records
from core.io.files.packed import parquet_size
from core.io.storage import describe_columns, from_chunks, to_chunks
from core.models.errors import SepsetError
from tests.files.saving import joined, read

QUICK = settings(max_examples=300, deadline=None, derandomize=True, database=None)
PIECES = [
    *',,;\t| \n\n\n\r"#.-\0é\xa0\ufeff²',
    *["1", "0", "2.5", "1,234", "1e999", "9" * 20, "A", "B", "NA", "true", "Total", "(kg)", "sep="],
]
SEEDS = ["", joined(), joined(" "), "9\nA B C\n1\n.5 1\n.1 .2 1\n", ",A,B\nA,1,.5\nB,.5,1\n"]
OPTIONS = {
    "delimiter": st.sampled_from(",; \t§"),
    "decimal": st.sampled_from(".,"),
    "header": st.booleans(),
    "skip_rows": st.integers(0, 3),
    "missing_values": st.lists(st.sampled_from(PIECES), max_size=2),
}
EDITS = st.lists(st.tuples(st.integers(0, 150), st.integers(0, 6), st.sampled_from(PIECES)))


def read_or_refuse(content, **options):
    with suppress(SepsetError):
        dataset, _ = read(content, **options)
        assert dataset.n_rows > 0
        assert len(describe_columns(from_chunks(to_chunks(dataset)))) == len(set(dataset.names))


@QUICK
@given(st.sampled_from(SEEDS), EDITS, st.just({}) | st.fixed_dictionaries({}, optional=OPTIONS))
def test_edited_text(text, edits, options):
    for place, length, piece in edits:
        text = text[:place] + piece + text[place + length :]
    read_or_refuse(text, **options)


@QUICK
@given(
    st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf", b"\x1f\x8b", b"PK\3\4", b"PAR1"]),
    st.binary(),
)
def test_any_bytes(start, rest):
    read_or_refuse(start + rest)


@QUICK
@given(st.lists(st.tuples(st.integers(1, 400), st.integers(0, 255)), max_size=4))
def test_damaged_parquet_footers(edits):
    pl.DataFrame({"x": [1.5, 2], "y": ["a", "b"]}).write_parquet(file := io.BytesIO())
    content = bytearray(file.getvalue())
    for place, byte in edits:
        content[-place] = byte
    try:
        size = parquet_size(bytes(content))
    except ValueError:
        assert edits
    else:
        assert size >= 0 if edits else size > 16


NUMBERS = st.floats(-1e15, 1e15)
LABELS = st.text('ab ,;"é\t', max_size=5).map("k{}z".format)


@QUICK
@given(
    st.lists(st.tuples(NUMBERS, LABELS, st.none() | NUMBERS), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_tables_survive_saving(rows, delimiter, quoting):
    rows = [*rows, (0.5, "kz", 0.25)]
    writer = csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([["x", "label", "y"], *rows])
    table, _ = read(file.getvalue())
    x, labels, y = zip(*rows, strict=True)
    np.testing.assert_array_equal(table.values[::2], np.array([x, y], float))
    assert tuple(table.columns[1].labels[int(code)] for code in table.values[1]) == labels


@QUICK
@given(st.lists(st.sampled_from(['"', '""', '"a,é"', '"b""c"', "d", ",", ",", " ", "\n"])))
def test_the_quick_split_agrees_with_the_csv_module(pieces):
    text = "".join(pieces) + "\n"
    if block := records._split(text.encode(), ",", 1):
        rows = [row or [""] for row in csv.reader(io.StringIO(text), skipinitialspace=True)]
        assert block.widths.tolist() == list(map(len, rows))
        assert list(map(block.text, range(block.widths.sum()))) == [
            cell.strip() for row in rows for cell in row
        ]
