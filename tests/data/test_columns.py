"""Columns and cells that are not measurements, and rows that are not cases."""

from itertools import combinations

import numpy as np
import pytest

from core.models.errors import InvalidInput
from tests.data.making import inline_sample, normal_columns, refusal, sample_of, warned

RANDOM = np.random.default_rng(0)
GOOD = normal_columns("ab", 300)
ROW = np.arange(300)
ITEM = RANDOM.integers(1, 6, 300)
FAULTY = {"same": np.ones(300), "void": np.full(300, np.nan), "huge": np.where(ROW, ROW, np.inf)}


@pytest.mark.parametrize(
    ("values", "code", "is_missing"),
    [
        (GOOD["a"] ** 3, -999, True),
        (GOOD["a"] ** 3, 9999.9, True),
        (ITEM, 9, True),
        (ITEM, -1, True),
        (ITEM + 2, 98, True),
        (RANDOM.lognormal(10, size=300).round(), -99, True),
        (RANDOM.integers(18, 95, 300), 99, False),
        (RANDOM.integers(-8, 9, 300), -9, False),
        (RANDOM.integers(2, size=300), -1, False),
        (RANDOM.choice([1, 3], 300), 9, False),
        (RANDOM.choice([199, 299, 399], 300), 999, False),
        (ITEM, 500, False),
    ],
)
def test_only_a_code_far_outside_its_column_is_missing(values, code, is_missing):
    columns = GOOD | {"x": np.where(ROW % 30 == 3, code, values)}
    assert sample_of(columns).summary.missing_cells == 10 * is_missing
    assert sample_of(columns, missing_values={"x": []}).summary.missing_cells == 0
    assert sample_of(columns, missing_values={"x": [code]}).summary.missing_cells >= 10


@pytest.mark.parametrize("values", [ITEM, GOOD["a"] ** 3])
def test_a_word_among_numbers_is_named(values):
    def with_word(word):
        return GOOD | {"x": np.where(ROW % 30 == 3, word, values.astype(str))}

    for word, n_missing in (("refused", 10), ("other", 0)):
        sample = inline_sample(with_word(word))
        assert (repr(word) in sample.warnings[0].message, sample.summary.missing_cells) == (
            True,
            n_missing,
        )
    declared = inline_sample(with_word("other"), missing_values={"x": ["other"]})
    plain = sample_of(GOOD | {"x": np.where(ROW % 30 == 3, np.nan, values)})
    np.testing.assert_array_equal(declared.rows.values, plain.rows.values)


@pytest.mark.parametrize(
    ("name", "values", "is_left_out"),
    [
        ("x", 1.7e9 + 60 * ROW, True),
        ("x", 1.7e12 + np.sort(RANDOM.integers(10**9, size=300)), True),
        ("created_at", 1.6e9 + RANDOM.random(300) * 1e8, True),
        ("StartDate", 45352 + RANDOM.random(300), True),
        ("respondent", RANDOM.permutation(9000)[:300], True),
        ("subject_id", ROW // 3 * 7, True),
        ("site_id", ROW % 8, False),
        ("revenue", RANDOM.integers(10**9, 2 * 10**9, 300), False),
        ("uv_index", ROW % 11, False),
    ],
)
def test_times_and_identifiers_are_told_from_measurements(name, values, is_left_out):
    assert (name not in sample_of(GOOD | {name: values}).names) == is_left_out


@pytest.mark.parametrize(
    ("names", "category"),
    [("c_1 c_2 c_3 c_4 c_5", "c_1/..."), ("job.b job.c job.d", "job"), ("v w x y z", "v/...")],
)
def test_indicators_give_the_result_of_their_category(names, category):
    columns = {name: i + 1 == ITEM for i, name in enumerate(names.split())}
    merged = sample_of(GOOD | columns)
    assert (merged.names, warned(merged)["indicators_merged"]) == (
        [*GOOD, category],
        list(columns),
    )
    np.testing.assert_array_equal(merged.rows.values[2], np.minimum(ITEM - 1, len(columns)))


def test_flags_that_overlap_or_only_oppose_each_other_stay():
    columns = {"has_a": ITEM < 3, "has_b": ITEM == 2, "up": ROW % 2, "down": 1 - ROW % 2}
    assert sample_of(columns).names == list(columns)


def test_faulty_columns_are_left_out_or_refused_all_at_once():
    sample = sample_of(GOOD | FAULTY)
    assert (sample.names, warned(sample)) == (list(GOOD), {"columns_left_out": list(FAULTY)})
    every = [*GOOD, *FAULTY]
    _, advised = refusal(sample_of, GOOD | FAULTY, variables=every)
    assert advised == list(FAULTY)
    assert sample_of(GOOD | FAULTY, variables=every, exclude=advised).warnings == []


@pytest.mark.parametrize("seed", range(5))
def test_the_fewest_columns_that_are_never_observed_together_are_advised(seed):
    random = np.random.default_rng(seed)
    columns = normal_columns("abcdefghi", 300)
    for values in columns.values():
        values[np.abs(ROW - random.integers(300)) > random.integers(30, 120)] = np.nan

    def can_stay(names):
        return all(
            np.isfinite(columns[a] + columns[b]).sum() > 3 for a, b in combinations(names, 2)
        )

    most = max(k for k in range(10) if any(map(can_stay, combinations(columns, k))))
    _, advised = refusal(sample_of, columns)
    assert (can_stay(set(columns) - set(advised)), len(advised)) == (True, 9 - most)


@pytest.mark.parametrize(
    ("counts", "code"),
    [(ROW / 2, "invalid_counts"), (ROW - 1, "invalid_counts"), (ROW * 1e9, "too_many_cases")],
)
def test_faulty_counts(counts, code):
    assert refusal(sample_of, GOOD | {"k": counts}, counts="k") == (code, ["k"])


def test_imputations_are_plausible_values_in_any_order_of_rows():
    draws = GOOD["b"] + RANDOM.normal(size=(4, 300)) * (ROW % 3 == 0)
    original = np.where(ROW % 3 == 0, np.nan, GOOD["b"])
    stacked = {
        "m": np.repeat(np.arange(5), 300),
        "id": np.tile(ROW, 5),
        "a": np.tile(GOOD["a"], 5),
        "b": np.concatenate([original, *draws]),
    }
    order = np.concatenate([np.arange(600), 600 + RANDOM.permutation(900)])
    pooled = sample_of({name: values[order] for name, values in stacked.items()}, imputation="m")
    wide = {"a": GOOD["a"]} | {f"b{m}": draws[m] for m in range(4)}
    plausible = sample_of(wide, plausible_values={"b": list(wide)[1:]})
    assert (pooled.names, pooled.statistics.n_score) == (["a", "b"], plausible.statistics.n_score)
    np.testing.assert_array_equal(pooled.statistics.correlation, plausible.statistics.correlation)
    with pytest.raises(InvalidInput, match="300, 299"):
        sample_of({name: values[:-1] for name, values in stacked.items()}, imputation="m")


def test_a_noisy_column_is_not_collinear_with_indicators():
    flags = {name: RANDOM.integers(2, size=300) for name in "uvw"}
    exact = (100 * GOOD["a"]).round(2)
    noisy = (exact + sum(flags.values()) + 0.4 * RANDOM.uniform(-1, 1, 300)).round(2)
    assert len(sample_of(flags | {"x": exact, "y": noisy}, "continuous").names) == 5
