import csv

import numpy as np
import pytest

from tests.cases import REFERENCE
from tests.data.making import (
    coefficient,
    inline_sample,
    matrix_sample,
    normal_columns,
    refusal,
    sample_of,
)

TABLE = np.genfromtxt(REFERENCE / "survey/rows.csv", delimiter=",", names=True)
SURVEY = {name: TABLE[name] for name in TABLE.dtype.names}
with (REFERENCE / "survey/answers.csv").open() as file:
    ANSWERS = {row["case"]: row for row in csv.DictReader(file)}


def replicates(prefix, method, **more):
    columns = [name for name in SURVEY if name.startswith(prefix)]
    return {"replicate_weights": {"columns": columns, "method": method, **more}}


PLAUSIBLE = {
    "plausible_values": {"score": [f"pv{m}" for m in range(1, 6)]},
    "variables": ["score", "x", "z", "group"],
}
DESIGNS = [
    ("weights", {}),
    ("strata", {"strata": "stratum"}),
    ("clusters", {"clusters": "school"}),
    ("nested", {"clusters": "cluster", "strata": "stratum"}),
    ("fay", replicates("fay", "fay", fay_factor=0.5)),
    ("fay", replicates("fay", "fay")),
    ("brr", replicates("brr", "brr")),
    ("jackknife", replicates("jackknife", "jackknife")),
    ("stratified_jackknife", replicates("stratified_jackknife", "jackknife")),
    ("bootstrap", replicates("bootstrap", "bootstrap")),
    ("two_levels", {"clusters": "school", "variables": ["y", "treated", "z", "group"]}),
    ("plausible_clusters", {"clusters": "school", **PLAUSIBLE}),
    ("plausible_fay", {**replicates("fay", "fay", fay_factor=0.5), **PLAUSIBLE}),
]


@pytest.mark.parametrize(("case", "options"), DESIGNS)
def test_estimates_and_standard_errors_are_those_of_r_survey(case, options):
    sample = sample_of(SURVEY, **{"weights": "w", "variables": ["y", "x", "z", "group"], **options})
    found = coefficient(sample, 0, 1, [2, 3])
    assert found.estimate == pytest.approx(float(ANSWERS[case]["estimate"]), rel=1e-9)
    assert found.standard_error == pytest.approx(float(ANSWERS[case]["standard_error"]), rel=1e-5)


def test_rows_and_their_covariance_give_ordinary_least_squares():
    y, x, z = SURVEY["y"] * 1e6, SURVEY["x"] / 1e3, SURVEY["z"]
    regressors = np.column_stack([x, z, np.ones(240)])
    slopes, (squares,), *_ = np.linalg.lstsq(regressors, y)
    error = np.sqrt(squares / 237 * np.linalg.inv(regressors.T @ regressors)[0, 0])
    from_matrix = matrix_sample(np.cov([y, x, z]), 240, "covariance")
    assert coefficient(from_matrix, 0, 1, [2]) == pytest.approx((slopes[0], error, 237, 0))
    solver = np.linalg.pinv(regressors)
    held_out = (y - regressors @ slopes) / (1 - np.diag(regressors @ solver))
    hc3, from_rows = np.linalg.norm(solver[0] * held_out), sample_of({"y": y, "x": x, "z": z})
    assert coefficient(from_rows, 0, 1, [2]) == pytest.approx((slopes[0], hc3, 237, 0))


def test_two_levels_keep_their_units_and_text_counts_as_0_and_1():
    y, treated = SURVEY["y"], SURVEY["treated"]
    difference = y[treated == 1].mean() - y[treated == 0].mean()
    for dose, per_unit in ((5 + 10 * treated, 10), (np.where(treated, "yes", "no"), 1)):
        found = coefficient(inline_sample({"y": y, "dose": dose}), 0, 1, [])
        assert found.estimate == pytest.approx(difference / per_unit)


def test_a_table_of_categories_gives_a_difference_in_chances():
    happy, treated = SURVEY["y"] > 0, SURVEY["treated"] == 1
    found = coefficient(sample_of({"happy": happy, "treated": treated}), 0, 1, [])
    assert found.estimate == pytest.approx(happy[treated].mean() - happy[~treated].mean())


def test_an_ordinal_has_an_effect_in_its_own_units():
    columns = {"y": SURVEY["y"], "group": SURVEY["group"] * 2}
    found = coefficient(sample_of(columns, types={"group": "ordinal"}), 0, 1, [])
    assert found.estimate == pytest.approx(np.polyfit(columns["group"], columns["y"], 1)[0])


def test_covariates_may_determine_each_other_but_not_the_treatment():
    columns = {name: SURVEY[name] for name in ("y", "x", "group")} | {"first": SURVEY["group"] == 0}
    sample = sample_of(columns)
    assert coefficient(sample, 0, 1, [2, 3]) == pytest.approx(coefficient(sample, 0, 1, [2]))
    assert refusal(coefficient, sample, 0, 3, [2]) == ("effect_not_estimable", ["first", "group"])


def test_intervals_cover_the_effect_when_cells_are_missing_at_random():
    covered = []
    for seed in range(100):
        x, noise, luck = normal_columns("xnl", 300, seed).values()
        y = x + noise
        sample = sample_of({"y": y, "x": np.where(y + luck > 1, np.nan, x)})
        found = coefficient(sample, 0, 1, [])
        covered.append((found.estimate - 1) / found.standard_error)
    assert abs(np.mean(covered)) < 0.3
    assert 0.8 < np.std(covered) < 1.2
