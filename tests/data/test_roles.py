"""Which columns and rows are analysed, and as what."""

import numpy as np
import pytest
from pydantic import ValidationError

from core.data.sample import as_matrix_input
from core.data.table import MatrixFile
from core.io.inputs import check_input, sample_from
from core.models.inputs import DatasetInput
from core.runtime.context import Context
from tests.data.making import inline_sample, normal_columns, refusal, sample_of, stored, warned

RANDOM = np.random.default_rng(0)
NUMBERS = normal_columns("ab", 200)
KINDS = {
    "six": RANDOM.integers(6, size=200),
    "five": RANDOM.integers(5, size=200) * 10,
    "halves": RANDOM.integers(3, size=200) / 2,
    "flag": RANDOM.random(200) < 0.5,
    "colour": RANDOM.choice(["red", "green", "blue"], 200),
}


def test_text_booleans_and_a_few_whole_numbers_are_categorical():
    sample = inline_sample(KINDS)
    categorical = [name for name, kind in sample.summary.types.items() if kind == "categorical"]
    assert (sample.reading, categorical) == ("mixed", ["five", "flag", "colour"])


@pytest.mark.parametrize(
    ("variables", "asked", "types", "reading"),
    [
        (["six", "halves"], "auto", {}, "continuous"),
        (["five", "colour"], "auto", {}, "categories"),
        (["five", "colour"], "auto", {"five": "ordinal"}, "mixed"),
        (["five", "six"], "auto", {"five": "continuous"}, "continuous"),
        (["five", "flag"], "continuous", {}, "continuous"),
        (["six", "halves"], "categories", {}, "categories"),
    ],
)
def test_the_reading_follows_the_types_unless_named(variables, asked, types, reading):
    assert inline_sample(KINDS, asked, variables=variables, types=types).reading == reading


def test_text_has_no_scale_and_no_order():
    assert refusal(inline_sample, KINDS, "continuous") == ("not_numeric", ["colour"])
    sample = inline_sample(KINDS, types={"colour": "ordinal"})
    assert sample.summary.types["colour"] == "categorical"
    assert warned(sample) == {"order_unknown": ["colour"]}


def test_measurements_have_too_many_levels_to_be_categories():
    assert refusal(sample_of, NUMBERS, "categories") == ("too_many_levels", ["a", "b"])


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("n", np.arange(1, 201)),
        ("n", RANDOM.permutation(200)),
        ("subject_id", RANDOM.permutation(5000)[:200]),
        ("who", [f"person {i % 150}" for i in range(200)]),
        ("day", (np.datetime64("2020-01-01") + np.arange(200) // 9).astype(str)),
    ],
)
def test_identifiers_and_dates_are_left_out_with_a_warning(name, column):
    sample = inline_sample({name: column} | NUMBERS)
    assert (sample.names, warned(sample)) == (["a", "b"], {"columns_left_out": [name]})


def test_distinct_whole_numbers_and_named_row_numbers_are_analysed():
    columns = NUMBERS | {"paid": RANDOM.permutation(5000)[:200], "year": np.arange(1800, 2000)}
    assert sample_of(columns).names == ["a", "b", "paid"]
    assert sample_of(columns, variables=["year", "a"]).names == ["year", "a"]
    assert sample_of(columns, types={"year": "continuous"}).names == list(columns)


@pytest.mark.parametrize(
    ("options", "code", "variables"),
    [
        ({"variables": ["a", "z"]}, "unknown_variables", ["z"]),
        ({"types": {"z": "ordinal"}}, "unknown_variables", ["z"]),
        ({"clusters": "z"}, "unknown_variables", ["z"]),
        ({"weights": "six", "variables": ["a", "six"]}, "conflicting_roles", ["six"]),
        ({"weights": "six", "clusters": "six"}, "conflicting_roles", ["six"]),
        ({"weights": "colour"}, "not_numeric", ["colour"]),
        ({"plausible_values": {"six": ["a", "b"]}}, "duplicate_names", ["six"]),
        ({"clusters": "flag"}, "too_few_clusters", ["flag"]),
    ],
)
def test_options_that_cannot_hold(options, code, variables):
    assert refusal(inline_sample, NUMBERS | KINDS, **options) == (code, variables)


def test_plausible_values_come_in_equal_numbers():
    with pytest.raises(ValidationError, match="same number"):
        stored(NUMBERS, plausible_values={"x": ["a", "b"], "y": ["c"]})


def test_weights_give_weighted_moments_and_kishs_size():
    weights = np.where(np.arange(200) < 10, 0, RANDOM.uniform(1, 9, 200) * 1e9)
    sample = sample_of(NUMBERS | {"w": weights}, weights="w")
    covariance = np.cov(list(NUMBERS.values()), aweights=weights, bias=True)
    moments = sample.statistics
    assert moments.correlation * np.outer(moments.scale, moments.scale) == pytest.approx(covariance)
    assert sample.summary.n_eff == pytest.approx(weights.sum() ** 2 / (weights @ weights))
    assert (sample.summary.n, sample.summary.rows_dropped, moments.replicates) == (190, 10, None)


def test_complete_cases_drops_rows_only_for_the_variables_analysed():
    columns = NUMBERS | {"c": np.where(np.arange(200) < 30, np.nan, KINDS["halves"])}
    summary = sample_of(columns, missing="complete_cases").summary
    assert (summary.n, summary.rows_dropped, summary.missing_method) == (170, 30, "complete_cases")
    assert sample_of(columns, missing="complete_cases", variables=["a", "b"]).summary.n == 200


def test_many_columns_give_one_matrix_on_any_number_of_cores():
    source, context = stored(normal_columns([f"V{v}" for v in range(1100)], 40))
    found = sample_from(source, "auto", context).statistics.correlation
    assert (found == found.T).all()
    assert (found == sample_from(source, "auto", context.nested()).statistics.correlation).all()
    assert np.allclose(found, np.corrcoef(context.datasets.load(source.id).values), atol=1e-12)


def test_the_matrix_can_be_sent_again():
    sample = sample_of(NUMBERS | {"w": KINDS["six"] + 1}, weights="w")
    again = sample_from(as_matrix_input(sample), "auto", Context()).statistics
    assert (again.correlation == sample.statistics.correlation).all()
    assert again.n_eff == sample.statistics.n_eff
    assert as_matrix_input(inline_sample(KINDS)) is None


def test_a_matrix_file_takes_a_size_and_variables_but_no_row_options():
    context = Context()
    stored_id = context.datasets.save(MatrixFile(list("abc"), np.diag([1.0, 4, 9]), None))

    def source(**options):
        return DatasetInput(type="dataset", id=stored_id, **options)

    sample = sample_from(source(n_eff=50.5, variables=["c", "a"]), "auto", context)
    assert (sample.statistics.scale.tolist(), sample.summary.n_eff) == ([3, 1], 50.5)
    assert refusal(check_input, source(), "auto", context)[0] == "missing_sample_size"
    weighted = source(n=50, weights="a")
    assert refusal(check_input, weighted, "auto", context)[0] == "option_not_applicable"
