"""Designs, plausible values and missing cells."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import hadamard

from benchmarks import calibration
from core.data.survey.design import Design
from core.io.inputs import sample_from
from core.runtime.limits import Limits
from tests.data.making import (
    coefficient,
    normal_columns,
    p_of,
    refusal,
    sample_of,
    stored,
    warned,
    z_of,
)

COLUMNS = normal_columns("xyz", 600)
COLUMNS["y"] = COLUMNS["y"] + COLUMNS["z"] + 0.1 * COLUMNS["x"]
SCHOOL = np.arange(600) // 10


def test_the_tests_variance_is_that_of_the_regression_coefficient():
    columns = COLUMNS | {"school": SCHOOL, "area": SCHOOL // 6, "w": 1 + SCHOOL % 3}
    sample = sample_of(columns, weights="w", clusters="school", strata="area")
    estimate, error, *_ = coefficient(sample, 1, 0, [2])
    assert z_of(sample, "x", "y", ["z"]) == pytest.approx(abs(estimate) / error, rel=0.06)


def test_rows_copied_within_clusters_add_no_information():
    columns = {name: np.repeat(values[:150], 8) for name, values in COLUMNS.items()}
    summary = sample_of(columns | {"k": np.arange(1200) // 8}, clusters="k").summary
    assert summary.n == 1200
    assert summary.design_effect == pytest.approx(8, rel=0.2)


def test_grouped_contrasts_estimate_the_designs_variance():
    random = np.random.default_rng(0)
    sizes = np.array([2, 3, 7, 40] * 10)
    design = Design(np.arange(sizes.sum()), sizes)
    totals = random.normal(size=(2000, sizes.sum())) + 50 * random.normal(size=40)[design.strata]
    for most in (32, 1000):
        replicates = design.replicates(np.ones(sizes.sum()), most)
        variances = np.square(totals @ (replicates.weights - 1).T) @ replicates.coefficients
        assert variances.mean() == pytest.approx(sizes.sum(), rel=0.03)
        assert 2 / variances.var() * sizes.sum() ** 2 == pytest.approx(
            replicates.degrees_of_freedom, rel=0.15
        )


def test_strata_with_one_cluster_are_merged_with_a_warning():
    columns = COLUMNS | {"school": SCHOOL, "area": np.minimum(SCHOOL, 1)}
    sample = sample_of(columns, clusters="school", strata="area")
    assert warned(sample) == {"strata_merged": ["school", "area"]}
    assert sample.rows.design.sizes.tolist() == [60]


def test_jackknife_factors_are_read_from_the_weights():
    sizes = np.array([2, 3, 5, 50])
    made = Design(SCHOOL, sizes).replicates(np.ones(600), 60).weights
    # The first stratum is a pair, which needs only one replicate.
    replicates = {f"r{r}": made[r] for r in range(1, 60)}
    option = {"columns": list(replicates), "method": "jackknife"}
    found = sample_of(COLUMNS | replicates, replicate_weights=option).rows.replicates.coefficients
    assert found == pytest.approx([1, *np.repeat(1 - 1 / sizes, sizes)[2:]])


def test_multipliers_are_not_taken_for_replicate_weights():
    replicates = {f"r{r}": 0.5 + (SCHOOL >> r) % 2 for r in range(5)}
    option = {"columns": list(replicates), "method": "fay", "fay_factor": 0.5}
    columns = COLUMNS | replicates | {"w": 100 + SCHOOL}
    found = refusal(sample_of, columns, weights="w", replicate_weights=option)
    assert found == ("invalid_replicate_weights", list(replicates))


def test_only_weights_that_depend_on_the_variables_leave_kishs_size():
    unrelated = np.exp(0.7 * normal_columns("w", 600, seed=1)["w"])
    assert sample_of(COLUMNS | {"w": unrelated}, weights="w").statistics.replicates is None
    sample = sample_of(COLUMNS | {"w": 1 + COLUMNS["x"] ** 2}, weights="w")
    assert warned(sample) == {"informative_weights": ["x"]}
    assert sample.statistics.n_score < sample.summary.n_eff


def test_identical_plausible_values_give_the_plain_result():
    columns = {"x": COLUMNS["x"], "z": COLUMNS["z"]} | {f"pv{m}": COLUMNS["y"] for m in range(5)}
    options = {"plausible_values": {"y": list(columns)[2:]}, "variables": list("xyz")}
    found, plain = sample_of(columns, **options), sample_of(COLUMNS)
    assert found.statistics.replicates is None
    assert found.statistics.correlation == pytest.approx(plain.statistics.correlation, abs=1e-14)
    assert found.summary == plain.summary


def test_plausible_values_are_pooled_by_rubins_rules():
    draws = COLUMNS["y"] + np.random.default_rng(1).normal(size=(10, 600))
    columns = {"x": COLUMNS["x"], "z": COLUMNS["z"]} | {f"pv{m}": draws[m] for m in range(10)}
    sample = sample_of(columns, plausible_values={"y": list(columns)[2:]})
    z = np.arctanh([np.corrcoef(COLUMNS["x"], draw)[0, 1] for draw in draws])
    t = abs(z.mean()) / np.sqrt(1 / 597 + 1.1 * z.var(ddof=1))
    assert z_of(sample, "x", "y") == pytest.approx(t, rel=0.02)
    assert p_of(sample, "x", "z") == pytest.approx(p_of(sample_of(COLUMNS), "x", "z"))


def test_em_finds_the_closed_form_estimate_of_a_monotone_pattern():
    z, y = COLUMNS["z"], COLUMNS["y"]
    seen = z < 0.5
    sample = sample_of({"z": z, "y": np.where(seen, y, np.nan)})
    slope, intercept = np.polyfit(z[seen], y[seen], 1)
    variance = np.var((y - slope * z - intercept)[seen]) + slope**2 * z.var()
    expected = slope * z.std() / np.sqrt(variance)
    assert sample.statistics.correlation[0, 1] == pytest.approx(expected, abs=2e-3)
    assert (sample.summary.n, sample.summary.missing_cells) == (600, (~seen).sum())
    assert sample.summary.missing_method == "em_and_multiple_imputation"


def test_missing_cells_with_more_columns_than_rows():
    columns = normal_columns([f"V{v}" for v in range(60)], 30)
    columns["V1"] = columns["V0"] + 0.3 * columns["V1"]
    random = np.random.default_rng(0)
    sample = sample_of(
        {k: np.where(random.random(30) < 0.05, np.nan, v) for k, v in columns.items()}
    )
    assert p_of(sample, "V0", "V1") < 1e-4
    assert np.mean([p_of(sample, "V2", f"V{v}") < 0.01 for v in range(3, 60)]) < 0.06


def test_a_stack_past_the_limit_is_refused():
    source, context = stored(COLUMNS | {"k": SCHOOL}, clusters="k")
    context = replace(context, limits=Limits(max_stack_bytes=1000))
    assert refusal(sample_from, source, "auto", context)[0] == "stack_too_large"


@pytest.mark.parametrize(
    "case",
    [
        calibration.Case("mixed", calibration.MIXED, calibration.clustered),
        calibration.Case("mixed", calibration.ALL_RARE, calibration.simple),
        calibration.Case("fisher_z", calibration.NORMAL, calibration.missing_at_random),
    ],
)
def test_true_independences_are_seldom_rejected(case):
    marginal, conditional, power = calibration.rejection_rates(case, 200)
    assert max(marginal, conditional) <= 0.03
    assert power > 0.6


def test_successive_differences_have_the_factor_four_over_r():
    signs = hadamard(16)
    factors = 1 + (signs[SCHOOL % 15 + 1] - signs[(SCHOOL + 1) % 15 + 1]).T / 2**1.5
    replicates = {f"r{r}": factors[r] for r in range(16)}
    option = {"columns": list(replicates), "method": "fay"}
    found = sample_of(COLUMNS | replicates, replicate_weights=option).rows.replicates
    assert found.coefficients == pytest.approx(np.full(16, 4 / 16))


def test_a_jackknife_has_as_many_degrees_of_freedom_as_its_design():
    made = Design(SCHOOL % 16, np.full(8, 2)).replicates(weights := 1.0 + SCHOOL % 7, 60).weights
    replicates = {f"r{r}": made[r] for r in range(16)}
    option = {"columns": list(replicates), "method": "jackknife"}
    sample = sample_of(COLUMNS | replicates | {"w": weights}, weights="w", replicate_weights=option)
    assert sample.rows.replicates.degrees_of_freedom == 8
