"""Workbooks and formats with typed columns, and the limits on what files unpack to."""

import datetime
import gzip
import io
import zipfile
from contextlib import suppress
from decimal import Decimal

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import feather, parquet

from core.models.errors import SepsetError
from core.runtime.limits import MB, Limits
from tests.files.saving import assert_is_the_table, joined, read, refusal

FRAME = pl.read_csv(joined().encode())


def saved(frame, writer, **options):
    getattr(frame, writer)(file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(sheets, corner=(0, 0)):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


SHEET = [FRAME.columns, *FRAME.rows()]
FILES = {
    "parquet": saved(FRAME, "write_parquet"),
    "parquet of pandas": saved(FRAME.with_row_index("__index_level_0__"), "write_parquet"),
    "parquet with a dictionary": saved(FRAME.cast({"city": pl.Categorical}), "write_parquet"),
    "arrow": saved(FRAME, "write_ipc", compression="zstd"),
    "arrow stream": saved(FRAME, "write_ipc_stream"),
    "xlsx": workbook({"Data": SHEET}),
    "xlsx with a title": workbook({"Data": [["Survey"], [], *SHEET]}, corner=(2, 1)),
    "xlsx with a cover": workbook({"Notes": [["Read me"]], "Data": SHEET}),
    "text in a zip": zipped({"data.csv": joined(), "__MACOSX/._data.csv": "x"}),
}


@pytest.mark.parametrize("form", FILES)
def test_each_format_gives_the_clean_table(form):
    table, parsed = read(FILES[form])
    assert_is_the_table(table)
    assert parsed.format == form.split()[0]


@pytest.mark.parametrize("form", FILES)
def test_a_file_cut_short_is_refused(form):
    assert refusal(FILES[form][: len(FILES[form]) // 2]).code == "unreadable_file"


@pytest.mark.parametrize(("writer", "kind"), [("write_sav", "spss"), ("write_dta", "stata")])
def test_spss_and_stata(writer, kind, tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    getattr(pyreadstat, writer)(FRAME.select("age", "income", "city"), tmp_path / "data")
    table, parsed = read((tmp_path / "data").read_bytes())
    clean, _ = read(joined())
    assert (parsed.format, table.columns) == (kind, clean.columns[:3])
    np.testing.assert_array_equal(table.values, clean.values[:3])


def test_dates_and_exact_numbers_survive():
    rows = [(datetime.date(2024, 1, day), day * 1.23456789012e-13) for day in (1, 2, 3)]
    frame = pl.DataFrame(rows, ["when", "x"], orient="row")
    for content in (workbook({"Data": [frame.columns, *rows]}), saved(frame, "write_parquet")):
        table, _ = read(content)
        assert table.columns[0].kind == "date"
        np.testing.assert_allclose(table.values[1], frame["x"], rtol=1e-14)


def test_a_late_word_in_a_sheet_is_named_by_its_row():
    rows = [["x", "y"], *([i / 2, 1] for i in range(1500)), ["oops", 1]]
    assert "row 1505 " in read(workbook({"Data": rows}, corner=(3, 0)))[0].columns[0].places[0]


def test_a_sheet_is_chosen_by_name_or_position():
    content = workbook({"First": [["a", "b"], [1, 2]], "Data": SHEET})
    assert_is_the_table(read(content, sheet="Data")[0])
    assert read(content, sheet="2")[1].sheet == "Data"
    assert "'First', 'Data'" in refusal(content, sheet="Third").message


@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
def test_unusual_types_are_read_or_set_aside(write):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "period": pd.period_range("2024-01", periods=2, freq="M"),
            "interval": pd.interval_range(0, 2),
            "zoned": pd.to_datetime(["1970-01-01T05:30:01+05:30"] * 2),
        }
    )
    table = pa.Table.from_pandas(frame, preserve_index=False)
    for name, array in {
        "json": pa.array(['{"a": 1}', "[]"], pa.json_()),
        "decimal": pa.array([Decimal("1.5"), None], pa.decimal256(60, 4)),
        "lists": pa.array([[1], [2]]),
    }.items():
        table = table.append_column(name, array)
    write(table, file := io.BytesIO())
    found, _ = read(file.getvalue())
    assert [c.kind for c in found.columns] == ["date", "text", "date", "text", "number", "other"]
    assert found.columns[1].labels == ("0 to 1", "1 to 2")
    assert found.values[[2, 4], 0].tolist() == [1e6, 1.5]


def test_a_damaged_file_never_gives_an_empty_table():
    random = np.random.default_rng(0)
    for form in ("parquet", "arrow"):
        for _ in range(150):
            content = bytearray(FILES[form])
            content[random.integers(8, len(content))] = random.integers(256)
            with suppress(SepsetError):
                assert not np.isnan(read(bytes(content))[0].values).all()


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet"])
def test_columns_are_chosen_among_twenty_thousand(writer):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(6, 20_000)).round(2))
    table, _ = read(saved(frame, writer), columns=["column_7,column_19999"])
    assert table.values.T.tolist() == list(map(list, frame[:, [7, 19_999]].rows()))


def long_texts():
    return pl.DataFrame({"x": [letter * MB for letter in "abc"]})


@pytest.mark.parametrize(
    "make",
    [
        lambda: gzip.compress(b"1,2\n" * MB),
        lambda: zipped({"data.csv": b"1,2\n" * MB}),
        lambda: zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": b" " * 2 * MB}),
        lambda: workbook({"Data": {0: ["x", "y"], 1_000_000: [1, 2]}}),
        lambda: saved(pl.DataFrame({"x": np.zeros(MB, np.int8)}), "write_parquet"),
        lambda: saved(long_texts(), "write_parquet", statistics=False),
        lambda: saved(long_texts(), "write_ipc", compression="lz4"),
        lambda: saved(pl.select(pl.repeat("x" * 999, 2000).cast(pl.Categorical)), "write_ipc"),
        lambda: saved(long_texts(), "write_ipc_stream", compression="zstd"),
    ],
)
def test_packed_files_are_counted_unpacked(make):
    limits = Limits(max_upload_bytes=MB)
    content = make()
    assert len(content) < MB / 8
    error = refusal(content, limits=limits)
    assert (error.status, "1 MB" in error.message) == (413, True)


@pytest.mark.parametrize("row", [b"1,,,\n", b"\n"])
def test_text_that_would_swell_in_memory_is_refused(row):
    limits = Limits(max_upload_bytes=MB)
    error = refusal(b"a,b,c,d\n1,2,3,4\n" + row * (MB // 2 // len(row)), limits=limits)
    assert (error.status, "2 MB in memory" in error.message) == (413, True)


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet", "write_ipc"])
def test_too_many_columns(writer):
    limits = Limits(max_variables=10)
    assert (
        refusal(saved(pl.DataFrame(np.ones((2, 600))), writer), limits=limits).code
        == "too_many_variables"
    )


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("layout", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f8", ">f4", "i2", "u1"])
def test_an_array_is_read_in_any_layout(dtype, layout):
    values = np.array([[3, 1], [0, 8], [5, 2]], dtype, order=layout)
    table, parsed = read(npy(values))
    assert (table.names, parsed.format) == (["V1", "V2"], "npy")
    np.testing.assert_array_equal(table.values, values.T)


def test_an_array_of_records_names_its_columns():
    table, _ = read(npy(np.array([(34, "b"), (45, "a")], [("age", "i4"), ("city", "U1")])))
    assert (table.names, table.columns[1].labels) == (["age", "city"], ("a", "b"))


def test_an_array_that_is_no_table_or_needs_pickle_is_refused():
    whole = npy(np.ones((30, 2)))
    for array in (np.ones((2, 3, 4)), np.ones((5, 2), complex), np.ones(5, [("a", "f8", 2)])):
        assert refusal(npy(array)).code == "unsupported_format"
    assert refusal(npy(np.ones((0, 3)))).code == "empty_file"
    for content in (
        npy(np.array([[print, 1]], object)),
        whole[:200],
        whole.replace(b"(30, 2), }" + b" " * 12, b"(30000000000000, 2), }"),
        whole.replace(b"(30, 2)", b"(30, 2("),
    ):
        assert refusal(content).code == "unreadable_file"
