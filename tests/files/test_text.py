"""Text files as people save them."""

import gzip

import numpy as np
import pytest

from core.data.prepare.column_types import default_types
from core.io.files import grid, records
from core.io.spelling import parse_number
from core.models.errors import SepsetError
from tests.cases import shared_file
from tests.files.saving import ROWS, assert_is_the_table, joined, read, refusal
from tests.manual import blocks

CLEAN = joined()
EUROPEAN = joined(";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)
NUMBERED = [[str(i), *row] for i, row in enumerate(ROWS[1:], 1)]

SAVED_FORMS = {
    "clean": (CLEAN, {"delimiter": ",", "decimal": ".", "header": True, "encoding": "utf-8"}),
    "tabs": (joined("\t"), {"delimiter": "\t"}),
    "pipes": (joined("|"), {"delimiter": "|"}),
    "decimal commas": (EUROPEAN, {"delimiter": ";", "decimal": ","}),
    "quoted decimal commas": (joined(cell=lambda c: f'"{c.replace(".", ",")}"'), {"decimal": ","}),
    "thousands points": (EUROPEAN.replace("51234", "51.234").replace("1200", "1.200"), {}),
    "thousands spaces": (EUROPEAN.replace("51234", "51\xa0234"), {}),
    "thousands commas": (CLEAN.replace("51234.5", '"$51,234.5"'), {"decimal": "."}),
    "aligned": (
        joined("   ", cell=lambda c: f'"{c}"' if " " in c else c or "?"),
        {"delimiter": " ", "missing_values": ["?"]},
    ),
    "padded": (joined(" , "), {}),
    "all quoted": (joined(cell='"{}"'.format), {}),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), {"encoding": "utf-8"}),
    "utf-16": (joined("\t").encode("utf-16"), {"encoding": "utf-16"}),
    "windows-1252": (EUROPEAN.encode("cp1252"), {"encoding": "cp1252"}),
    "decomposed accents": (CLEAN.replace("ü", "u\u0308").replace("ö", "o\u0308"), {}),
    "windows lines": (CLEAN.replace("\n", "\r\n"), {}),
    "old mac lines": (CLEAN.replace("\n", "\r"), {}),
    "no last line end": (CLEAN.rstrip(), {}),
    "blank rows": (CLEAN.replace("\n", "\n\n  \n,,,,\n"), {}),
    "title": ("Survey, 2024\n\n" + CLEAN, {"skip_rows": 2}),
    "padded title": ("Survey,,,,\n,,,,\n" + CLEAN, {"skip_rows": 2}),
    "group names": ("Person,,Place,Health,\n" + CLEAN, {"skip_rows": 1}),
    "units": (f"{HEADER}\n(years),[CHF],-,-,(m)\n{BODY}", {}),
    "ruled line": (f"{HEADER}\n---,---,:--,---,--:\n{BODY}", {}),
    "comments": (f"# made by hand\n{CLEAN}# the end\n", {}),
    "markdown": (f"```csv\n{CLEAN}```\n", {}),
    "excel's hint": ("sep=;\n" + EUROPEAN, {"delimiter": ";"}),
    "trailing delimiters": (CLEAN.replace("\n", ",\n"), {}),
    "trailing delimiters in rows": (HEADER + "\n" + BODY.replace("\n", ",\n"), {}),
    "pandas' index": (joined(rows=[["", *ROWS[0]], *NUMBERED]), {"index_column": True}),
    "pandas' index, twice saved": (joined(rows=[["Unnamed: 0", *ROWS[0]], *NUMBERED]), {}),
    "R's write.table": (joined(" ", [ROWS[0], *NUMBERED], '"{}"'.format), {"index_column": True}),
    "totals": (CLEAN + "169,150434.875,Total,,3.67\n", {"total_row": True}),
    "typographic minus": (CLEAN.replace("-1.6", "\u22121.6"), {}),
    "accountants' minus": (CLEAN.replace("-1.6", "(1.6)"), {}),
    "capital booleans": (CLEAN.replace("true", "TRUE").replace("false", "False"), {}),
    "gzip": (gzip.compress(CLEAN.encode(), mtime=0), {"compression": "gzip"}),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_saved_form_gives_the_clean_table(form):
    content, chosen = SAVED_FORMS[form]
    table, parsed = read(content)
    assert_is_the_table(table)
    assert parsed.model_dump(include=set(chosen)) == chosen


@pytest.mark.parametrize("word", ["NA", "n/a", "NaN", "NULL", "None", "?", "*", ".", "-", "#N/A"])
def test_the_usual_spellings_are_missing(word):
    table, parsed = read(CLEAN.replace(",,", f",{word},"))
    assert_is_the_table(table)
    assert parsed.missing_values == [word]


@pytest.mark.parametrize("word", ["-99", "-99.0", "refused"])
def test_more_spellings_can_be_named(word):
    assert_is_the_table(read(CLEAN.replace(",,", f",{word},"), missing_values=["-99,refused"])[0])


@pytest.mark.parametrize(
    "labels",
    [
        ("None", "mild", "severe"),
        ("+", "-"),
        ("1", "2", "3", "4+"),
        ("AA", "Aa", "aa"),
        ("1", "1-", "2", "2-"),
        ("1D2", "1E2", "2D1"),
        ("(1)", "(2)"),
    ],
)
def test_labels_stay_labels(labels):
    table, _ = read("x,y\n" + "".join(f"{label},0.5\n" for label in labels * 5))
    assert table.columns[0].labels == labels


@pytest.mark.parametrize("values", [np.arange(3000) / 8, np.arange(3000) % 2])
def test_a_stray_word_is_named_with_its_place(values):
    lines = ["x,y", *(f"1.5,{value}" for value in values)]
    lines[2500] = "1.5,oops"
    column = read("\n".join(lines))[0].columns[1]
    assert (column.labels, column.places) == (("oops",), ("line 2501 (data row 2500)",))


def test_a_common_word_does_not_turn_measurements_into_text():
    column = read("x\n" + "".join(f"{i}.5\n<LOD\n<LOD\n" for i in range(9)))[0].columns[0]
    assert (column.kind, column.labels) == ("number", ("<LOD",))


@pytest.mark.parametrize("date", ["2024-01-0{}", "{}/31/2024", "{} Jan 2024", "2024-01-05T1{}:30Z"])
def test_dates_are_told_from_text(date):
    table, _ = read("when,x\n" + "".join(f"{date.format(i)},{i}.5\n" for i in range(1, 6)))
    assert table.columns[0].kind == "date"


@pytest.mark.parametrize(
    ("name", "first", "kind"),
    [("date", 45292, "date"), ("visitDate", 20240101, "date"), ("update", 45292, "continuous")],
)
def test_day_numbers_are_dates_by_their_name(name, first, kind):
    table, _ = read(f"{name},x\n" + "".join(f"{first + i // 2},{i}.5\n" for i in range(20)))
    assert default_types(table)[0] == kind


def test_a_first_row_of_minus_signs_is_data():
    assert read("fever,rash\n-,-\n+,-\n+,+\n-,+\n")[0].n_rows == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["€", "½±¼", "ÄÖÜ÷", "coding=latin1 é"])
def test_names_that_look_like_no_language_keep_their_letters(name, encoding):
    assert read(f"{name},x\n1,2\n3,5\n".encode(encoding))[0].names == [name, "x"]


def test_long_identifiers_stay_distinct():
    table, _ = read("school,x\n" + "".join(f"{10**18 + i},0.5\n" for i in range(4)))
    assert table.values[0].tolist() == [0, 1, 2, 3]


def test_a_late_decimal_comma_is_found():
    table, _ = read("x;y\n" + "1;2\n" * 5000 + "12,946;0,5\n")
    assert table.values[:, -1].tolist() == [12.946, 0.5]


def test_an_ambiguous_mark_needs_the_option():
    content = "x\ty\n1,234\t5\n2,500\t6\n"
    assert refusal(content).code == "ambiguous_decimal"
    assert read(content, decimal=",")[0].values[0].tolist() == [1.234, 2.5]
    assert read(content, decimal=".")[0].values[0].tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        ("1.5,2\n3,4.5\n7,1\n", ["V1", "V2"], 3),
        ("a,1.5\nb,4.5\na,1\n", ["V1", "V2"], 3),
        ("yes,no\nno,no\nyes,yes\n", ["V1", "V2"], 3),
        ("0,1,2\n1,0,2\n2,2,1\n0,0,1\n", ["V1", "V2", "V3"], 4),
        ("0,1,2\n0.5,1.5,2.5\n3.5,1.5,0.5\n", ["0", "1", "2"], 2),
        ("land,2019,2020,2021\nA,5,6,9\nB,7,8,1\n", ["land", "2019", "2020", "2021"], 2),
        ("x,,z\n1,2,3\n4,5,7\n", ["x", "V2", "z"], 2),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ("# x y\n1.5 2\n3 4\n7 1\n", ["x", "y"], 3),
        ("# x,y\n1.5,2\n3,4\n7,1\n", ["x", "y"], 3),
        ("#,x\n1,2\n2,4\n3,1\n", ["#", "x"], 3),
        ("Survey, 2024\nx,y,z\n1,2,3\n4,5,7\n", ["x", "y", "z"], 2),
        ("Survey, 2024\n\nx,y,z\na,b,c\na,c,b\n", ["x", "y", "z"], 2),
        ('18.0   8   307.\t"ford torino"\n15.0   8   350.\t"vw"\n', ["V1", "V2", "V3", "V4"], 2),
        ('x\tt\ty\n1\t"a\tb"\t0\n2\tc ;d\t\n3\te\t1\n', ["x", "t", "y"], 3),
        ("x,y\nkg,cm\n1,2\n3,4\n5,7\n", ["x", "y"], 3),
        ("x,y\nrefused,4\n1,2\n3,4\n5,7\n", ["x", "y"], 4),
        ("pre,,post,\na,b,a,b\n1,2,3,4\n5,7,1,2\n", ["pre a", "pre b", "post a", "post b"], 2),
        ("id,Q,,R\n,a,b,Response\n1,2,3,4\n5,7,1,2\n", ["id", "Q a", "Q b", "R"], 2),
        ("yes,no,NA\nno,no,1.5\nyes,yes,2\nno,yes,3\n", ["V1", "V2", "V3"], 4),
        ("NA,ND\n1.5,2\n3,4\n7,1\n", ["NA", "ND"], 3),
    ],
)
def test_the_header_is_told_from_data(content, names, n_rows):
    table, _ = read(content)
    assert (table.names, table.n_rows) == (names, n_rows)


def test_options_overrule_the_guesses():
    table, _ = read("a:b\n7:8\n1:2\n3:5\n9:4\n", delimiter=":", skip_rows=1, header=True)
    assert (table.names, table.n_rows) == (["7", "8"], 3)


@pytest.mark.parametrize(
    ("content", "code", "place"),
    [
        ("", "empty_file", ""),
        ("x,y\n", "empty_file", "header"),
        ("x,y,z\n" + "1,2,3\n" * 999 + "1,2\n", "ragged_rows", "Line 1001"),
        ("x,y\n" + "1,2\n" * 999 + "1,2,3\n", "ragged_rows", "Line 1001"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "ragged_rows", "decimal commas"),
        ("x,x\n1,2\n3,4\n", "duplicate_names", "'x'"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n', "unclosed_quote", "Line 3"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d"\n5,e\n', "unclosed_quote", "Line 3"),
        (",A,B,C\nA,1,.5,.2\nB,.5,1,.3\n", "incomplete_matrix", "'C'"),
        ("/knowledge\naddtemporal\n1 A B\n", "unsupported_format", "knowledge"),
        ('[{"x": 1}]', "unsupported_format", "JSON"),
        (CLEAN.encode("utf-16-le"), "unsupported_format", "UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "unreadable_file", "cut short"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_faulty_file_is_refused_with_the_cause(content, code, place):
    error = refusal(content)
    assert error.code == code
    assert place in error.message


def test_quoted_cells_may_cross_blocks(monkeypatch):
    monkeypatch.setattr(records, "_BLOCK_BYTES", 16)
    cells = ['"a, b"', '"two\nlines"', '5" disk', '"say ""hi"""', "plain"] * 3
    table, _ = read("t,x\n" + "".join(f"{cell},{i}.5\n" for i, cell in enumerate(cells)))
    assert table.columns[0].labels == ('5" disk', "a, b", "plain", 'say "hi"', "two\nlines")
    assert table.values[1].tolist() == [i + 0.5 for i in range(15)]


@pytest.mark.parametrize(
    ("content", "n"),
    [
        (",A,B,C\nA,1,.5,-.2\nB,.5,1,.3\nC,-.2,.3,1\n", None),
        ("A B C\nA 1 .5 -.2\nB .5 1 .3\nC -.2 .3 1\n", None),
        ("term;A;B;C\nC;-0,2;0,3;1\nA;1;0,5;-0,2\nB;0,5;1;0,3\n", None),
        ("A,B,C\n1,.5,-.2\n.5,1,.3\n-.2,.3,1\n", None),
        (",A,B,C\nA,1,,\nB,.5,1,\nC,-.2,.3,1\n", None),
        (",A,B,C\nA,1,.5,-.2\nB,,1,.3\nC,,,1\n", None),
        ("A B C\nA 1\nB .5 1\nC -.2 .3 1\n", None),
        ("164\nA B C\n1.0\n .5 1.0\n -.2 .3 1.0", 164),
        ("164\nA\tB\tC\n1\t\n.5\t1\t\n-.2\t.3\t1\t\n", 164),
        ("164\nA,B,C\n1,.5,-.2\n.5,1,.3\n-.2,.3,1\n", 164),
    ],
)
def test_matrix_files(content, n):
    matrix, parsed = read(content)
    assert (parsed.content, matrix.names, matrix.n) == ("matrix", ["A", "B", "C"], n)
    assert matrix.matrix.tolist() == [[1, 0.5, -0.2], [0.5, 1, 0.3], [-0.2, 0.3, 1]]


@pytest.mark.parametrize("content", ["9\nA B C\n1\n.5 1\n", "9\nA B\n1\n.5 1\n.1 .2 1\n"])
def test_a_triangle_must_fit_its_names(content):
    assert refusal(content).code in ("incomplete_matrix", "ragged_rows")


@pytest.mark.parametrize(
    ("name", "shape", "missing"),
    [
        ("abalone.mixed.maximum.3.txt", (9, 4177), 0),
        ("airfoil-self-noise.continuous.txt", (6, 1503), 0),
        ("auto-mpg.data", (9, 398), 6),
        ("auto-mpg.data.mixed.max.3.categories.txt", (8, 392), 0),
        ("hitters.txt", (20, 322), 59),
        ("winequality-red.csv", (13, 1599), 0),
    ],
)
def test_real_files(name, shape, missing):
    table, _ = read(shared_file(f"data/raw/{name}").read_bytes())
    assert (table.values.shape, np.isnan(table.values).sum()) == (shape, missing)


def test_the_european_wine_file_equals_the_clean_one():
    raw, _ = read(shared_file("data/raw/winequality-red.csv").read_bytes())
    clean, _ = read(shared_file("data/wine_quality_red.csv").read_bytes())
    np.testing.assert_allclose(raw.values[1:], clean.values, atol=1e-4)


def test_the_matrix_in_the_manual():
    (printed,) = blocks("data.md", "text")
    matrix, _ = read(printed)
    assert (matrix.n, matrix.names[2]) == (164, "Stress at work")
    assert matrix.matrix[0] == pytest.approx([1.2**2, 0.5 * 1.2 * 0.5, -0.2 * 1.2 * 0.8])


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_one_digit_cells_are_read_like_any_others(delimiter):
    digits = np.random.default_rng(0).choice([*"0123456789", ""], (60, 4)).tolist()
    rows = [[*"abcd"], *digits[:30], [""], *digits[30:]]
    expected = [[float(cell or "nan") for cell in row] for row in digits]
    table, _ = read(joined(delimiter, rows).rstrip("\n"))
    np.testing.assert_array_equal(table.values.T, expected)
    with pytest.raises(SepsetError, match="Line 63 has too many cells: 5"):
        read(joined(delimiter, [*rows, [*"12345"], [*"1234"]]))


@pytest.mark.parametrize("labels", [[*"ab?", ""], ["no", "yes", "NA", "1E2"], ["10", "2.5", ""]])
@pytest.mark.parametrize("late", ["a", "rare", "7"])
def test_repeated_texts_are_read_like_any_others(monkeypatch, labels, late):
    cells = np.random.default_rng(0).choice(labels, (300, 3)).tolist()
    text = joined(",", [["one", "two", "three"], *cells, [late, *cells[0][1:]]])
    monkeypatch.setattr(records, "_BLOCK_BYTES", 600)
    monkeypatch.setattr(grid, "_GLIMPSE", 32)
    quick, quick_report = read(text)
    monkeypatch.setattr(grid, "_GLIMPSE", 1000)
    monkeypatch.setattr(records, "_split_signs", lambda *_: None)
    plain, plain_report = read(text)
    assert (quick.columns, quick_report) == (plain.columns, plain_report)
    np.testing.assert_array_equal(quick.values, plain.values)


def test_an_infinity_keeps_its_sign():
    assert [parse_number(word, ".") for word in ("-Inf", "\u2212\u221e", "inf")] == [
        -np.inf
    ] * 2 + [np.inf]
