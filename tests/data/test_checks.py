"""Bad input is refused with the names of its columns, and honest input is not."""

import numpy as np
import pytest
from pydantic import ValidationError

from core.io.files import read_file
from core.io.inputs import check_input, sample_from
from core.models.datasets import ReadOptions
from core.models.inputs import DatasetInput, MatrixInput
from core.runtime.context import Context
from tests.cases import cases, shared_file
from tests.data.making import matrix_sample, normal_columns, refusal, sample_of, stored, warned
from tests.searching import mixing, random_weights

GOOD = normal_columns("abcd")
A, B = GOOD["a"], GOOD["b"]
HOLES = np.where(np.arange(400) % 7 == 0, np.nan, 1)


def printed(form):
    return lambda values: np.array([float(form % value) for value in values])


@pytest.mark.parametrize("check_only", [False, True])
@pytest.mark.parametrize(
    ("column", "code", "variables"),
    [
        (np.full(400, 0.1), "constant_columns", "e"),
        (np.full(400, 3) * HOLES, "constant_columns", "e"),
        (A, "duplicate_columns", "ae"),
        (32 - 1.8 * A, "duplicate_columns", "ae"),
        (A * HOLES, "duplicate_columns", "ae"),
        (A + 2 * B, "collinear_columns", "abe"),
        (A + B / 1000, "collinear_columns", "abe"),
        ((A - B) * HOLES, "collinear_columns", "abe"),
        (np.round(A - B, 2) * HOLES, "collinear_columns", "abe"),
        (np.full(400, np.nan), "empty_columns", "e"),
        (np.where(A > 2, np.inf, A), "not_finite", "e"),
        (A**3 * 1e200, "extreme_values", "e"),
        (A**3 * 1e-200, "extreme_values", "e"),
    ],
)
def test_a_faulty_column_is_named(column, code, variables, check_only):
    source, context = stored(GOOD | {"e": column}, variables=list("abcde"))
    found = refusal(check_input if check_only else sample_from, source, "auto", context)
    assert found == (code, list(variables))


@pytest.mark.parametrize("n", [30, 400, 6000])
@pytest.mark.parametrize("only_the_sum", [False, True])
@pytest.mark.parametrize(
    "write",
    [*map(printed, ["%.2f", "%.4f", "%.6f", "%.3g", "%.6g"]), np.float32],
)
def test_a_rounded_sum_is_collinear_in_any_column_order(write, only_the_sum, n):
    columns = normal_columns("abcd", n, seed=n)
    total = write(columns["a"] + columns["b"] - 0.5 * columns["d"])
    columns = {name: v if only_the_sum else write(v) for name, v in columns.items()}
    assert refusal(sample_of, columns | {"e": total}) == ("collinear_columns", list("abde"))
    assert refusal(sample_of, {"e": total} | columns) == ("collinear_columns", list("eabd"))


def test_a_mean_of_marks_rounded_to_one_decimal_is_collinear():
    marks = {name: np.round(60 + 15 * values) for name, values in GOOD.items()}
    mean = np.round(np.mean(list(marks.values()), axis=0), 1)
    assert refusal(sample_of, marks | {"e": mean}) == ("collinear_columns", list("abcde"))


@pytest.mark.parametrize("noise", [1e-2, 1e-3, 1e-5])
def test_a_sum_with_more_noise_than_its_rounding_is_honest(noise):
    columns = GOOD | {"e": A + B + noise * normal_columns("e", seed=1)["e"]}
    decimals = 1 - round(np.log10(noise))
    assert len(sample_of({k: np.round(v, decimals) for k, v in columns.items()}).names) == 5


@pytest.mark.parametrize("noise", [0.01, 0.3, 1])
def test_a_close_function_of_an_exact_count_is_honest(noise):
    count = np.round(50 * A)
    assert len(sample_of({"count": count, "y": count + noise * B}).names) == 2


@pytest.mark.parametrize("decimals", [3, 17])
@pytest.mark.parametrize(("p", "density"), [(30, 0.3), (40, 0.35), (25, 1.0)])
def test_dense_graphs_and_long_chains_are_honest(p, density, decimals):
    random = np.random.default_rng(p)
    dense = random.normal(size=(500, p)) @ mixing(np.abs(random_weights(random, p, density)))
    chain = random.normal(size=(500, p)) @ mixing(np.eye(p, k=1) * 1.3)
    for rows in (dense, chain):
        assert len(sample_of({f"V{v}": rows[:, v].round(decimals) for v in range(p)}).names) == p


@pytest.mark.parametrize(
    "name", ["abalone.csv", "sachs.csv", "riboflavin_top30.csv", "raw/hitters.txt", "asia.csv"]
)
@pytest.mark.parametrize("reading", ["continuous", "mixed"])
def test_real_data_is_honest(name, reading):
    table, context = read_file(shared_file(f"data/{name}"), ReadOptions())[0], Context()
    source = DatasetInput(type="dataset", id=context.datasets.save(table))
    assert sample_from(source, reading, context).names == table.names


@pytest.mark.parametrize("n", [5, 19, 20, 21, 26])
def test_few_rows_are_no_fault_but_duplicates_among_them_are(n):
    columns = {name: v.round(3) for name, v in normal_columns("abcdefghijklmnopqrst", n).items()}
    assert sample_of(columns).summary.n == n
    assert refusal(sample_of, columns | {"z": -columns["c"]}) == ("duplicate_columns", ["c", "z"])


def test_a_category_may_be_determined_or_relabelled():
    country = np.arange(400) * 7 % 5
    columns = {"a": A, "country": country}
    assert len(sample_of(columns | {"region": country // 2}).names) == 3
    twins = columns | {"code": (country + 2) % 5}
    for variables in (list(twins), ["country", "code"]):
        assert sample_of(twins, variables=variables).names == variables


def test_variables_never_observed_together_are_named():
    halves = {"a": np.where(B > 0, A, np.nan), "c": np.where(B > 0, np.nan, GOOD["c"])}
    code, advised = refusal(sample_of, GOOD | halves)
    assert (code, advised in (["a"], ["c"])) == ("never_observed_together", True)
    assert len(sample_of(GOOD | halves, exclude=advised).names) == 3


@pytest.mark.parametrize(
    ("weights", "code", "variables"),
    [
        (A, "negative_weights", ["w"]),
        (np.zeros(400), "zero_weights", ["w"]),
        (np.where(np.arange(400) < 2, 1e6, 1), "too_few_rows", []),
    ],
)
def test_faulty_weights(weights, code, variables):
    assert refusal(sample_of, GOOD | {"w": weights}, weights="w") == (code, variables)


def test_too_few_rows():
    assert refusal(sample_of, normal_columns("ab", 3))[0] == "too_few_rows"
    assert refusal(matrix_sample, np.eye(2), n=3)[0] == "too_few_rows"


@pytest.mark.parametrize(
    ("matrix", "code", "variables"),
    [
        ([[1, 0], [0]], "matrix_not_square", [1]),
        ([[1, 0, 0], [0, 1, 0]], "matrix_not_square", [0]),
        ([[1, 0], [0, 2]], "invalid_diagonal", [1]),
        ([[1, 0, 0.5], [0, 1, 0], [0.4, 0, 1]], "matrix_not_symmetric", [0, 2]),
        ([[1, 0, 1.2], [0, 1, 0], [1.2, 0, 1]], "matrix_indefinite", [0, 2]),
        ([[1, 0.9, 0.9], [0.9, 1, 0.5], [0.9, 0.5, 1]], "matrix_indefinite", [0, 1, 2]),
        ([[1, 0.3, 1], [0.3, 1, 0.3], [1, 0.3, 1]], "duplicate_columns", [0, 2]),
        ([[1, 0, 0.6], [0, 1, 0.8], [0.6, 0.8, 1]], "collinear_columns", [0, 1, 2]),
    ],
)
def test_a_faulty_matrix_is_explained(matrix, code, variables):
    assert refusal(matrix_sample, matrix) == (code, [f"V{v}" for v in variables])


@pytest.mark.parametrize("decimals", [5, 6, 8, 10, 17])
@pytest.mark.parametrize("seed", range(4))
def test_a_finely_printed_matrix_of_collinear_columns_is_refused(decimals, seed):
    a, b, c = normal_columns("abc", seed=seed).values()
    for kind, matrix in (("correlation", np.corrcoef), ("covariance", np.cov)):
        found = refusal(matrix_sample, matrix([a, b, c, a + b]).round(decimals), kind=kind)
        assert found == ("collinear_columns", ["V0", "V1", "V3"])


@pytest.mark.parametrize(
    ("p", "n", "decimals"), [(30, 33, 2), (30, 31, 2), (60, 20, 3), (60, 20, 6)]
)
def test_a_matrix_indefinite_by_its_rounding_is_repaired(p, n, decimals):
    rows = np.random.default_rng(0).normal(size=(p + 1, n))
    matrix = np.corrcoef(rows[1:] + rows[0]).round(decimals)
    assert np.linalg.eigvalsh(matrix)[0] < 0
    sample = matrix_sample(matrix, n)
    assert "matrix_repaired" in warned(sample)
    assert np.linalg.eigvalsh(sample.statistics.correlation)[0] > 0
    assert sample.statistics.correlation == pytest.approx(matrix, abs=10.0**-decimals)


def test_reference_matrices_pass_untouched():
    for case in cases("gaussian").values():
        assert matrix_sample(case["correlation"], case["n"]).warnings == []


@pytest.mark.parametrize(
    "fields", [{}, {"n": 9, "n_eff": 9}, {"n": 9, "matrix": [[float("nan")]]}, {"n": 0}]
)
def test_a_matrix_needs_one_size_and_finite_cells(fields):
    with pytest.raises(ValidationError):
        MatrixInput(**{"type": "covariance", "variables": ["a"], "matrix": [[1]], **fields})


@pytest.mark.parametrize("reading", ["ranks", "categories"])
def test_a_matrix_has_no_ranks_or_levels(reading):
    assert refusal(matrix_sample, np.eye(2), reading=reading)[0] == "needs_rows"


def test_em_that_does_not_settle_is_reported():
    x, noise = normal_columns("xe", 3000).values()
    columns = {"x": x, "y": np.where(x > 2, 3 * x + noise, np.nan)}
    assert "imputation_not_converged" in warned(sample_of(columns, "continuous"))


@pytest.mark.parametrize("write", [np.float64, printed("%.3f")])
def test_a_sum_is_found_among_many_columns(write):
    columns = normal_columns([f"x{v}" for v in range(510)], 1200)
    total = write(columns["x3"] + columns["x400"])
    assert refusal(sample_of, columns | {"sum": total}) == (
        "collinear_columns",
        ["x3", "x400", "sum"],
    )


def test_a_check_that_passed_says_nothing_of_other_options():
    source, context = stored(GOOD | {"e": A + B}, exclude=["e"])
    for _ in range(2):
        assert check_input(source, "auto", context) == list("abcd")
        whole = source.model_copy(update={"exclude": []})
        assert refusal(check_input, whole, "auto", context) == ("collinear_columns", list("abe"))
