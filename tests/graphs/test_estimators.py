"""The estimators against stored answers, and under each kind of sample."""

import json

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.effects import coverage, interval_of, missing_by_outcome
from core.effects.sensitivity import e_value
from tests.cases import REFERENCE
from tests.data.making import refusal
from tests.graphs.brute_force import call
from tests.graphs.test_effects import table
from tests.searching import covariance_input

ROWS = np.genfromtxt(REFERENCE / "effects/rows.csv", None, delimiter=",", names=True, encoding=None)
COLUMNS = {name: ROWS[name] for name in ROWS.dtype.names}
ANSWERS = json.loads((REFERENCE / "effects/answers.json").read_text())


def adjusted(treatment, outcome, adjust, columns=COLUMNS, options=None, **request):
    source, ends = table(options, **columns), {"treatment": treatment, "outcome": outcome}
    return call("effects", input=source, adjust=list(adjust), **ends, **request)


def codes(found):
    return [warning.code for warning in found.warnings]


@pytest.mark.parametrize("estimator", ["linear", "additive"])
def test_regressions_are_statsmodels_with_hc3(estimator):
    found = adjusted("dose", "curved", "z", estimator=estimator)
    assert [found.estimate, found.standard_error] == pytest.approx(ANSWERS[estimator])
    assert (found.estimator, found.contrast, found.overlap) == (estimator, None, None)


@pytest.mark.parametrize("estimand", ["ate", "att"])
def test_aipw_is_double_mls(estimand):
    found = adjusted("treated", "gain", "ab", estimand=estimand)
    assert [found.estimate, found.standard_error] == pytest.approx(ANSWERS[estimand], abs=0.01)
    assert (found.estimator, found.estimand, found.overlap.poor) == ("aipw", estimand, False)


def test_a_contrast_compares_two_of_several_levels():
    found = adjusted("arm", "gain", "a", contrast=["none", "high"], estimator="linear")
    assert [found.estimate, found.standard_error] == pytest.approx(ANSWERS["levels"])
    assert found.units == "units of gain, for a change of arm from none to high"
    there, back = (
        adjusted("arm", "gain", "b", contrast=pair) for pair in (["low", "high"], ["high", "low"])
    )
    assert (there.estimator, there.estimate) == ("aipw", pytest.approx(-back.estimate))


def test_a_two_level_outcome_gets_a_risk_ratio_and_its_e_value():
    ratio = adjusted("treated", "event", "ab", estimator="linear").risk_ratio
    assert [ratio.estimate, *ratio.interval] == pytest.approx(ANSWERS["risk_ratio"], rel=0.01)
    found, event, treated = adjusted("treated", "event", ""), ROWS["event"], ROWS["treated"] == 1
    expected = event[treated].mean() / event[~treated].mean()
    assert found.risk_ratio.estimate == pytest.approx(expected, rel=1e-3)
    assert found.sensitivity.e_value == e_value(found.risk_ratio.estimate)


@pytest.mark.parametrize("estimator", ["linear", "aipw"])
def test_a_level_without_events_has_an_interval_but_no_risk_ratio(estimator):
    treated = np.arange(400) < 40
    columns = {"X": treated, "Y": ~treated & (np.arange(400) % 100 == 99)}
    found = adjusted("X", "Y", "", columns, estimator=estimator)
    assert (found.risk_ratio, codes(found)[-1]) == (None, "no_risk_ratio")
    assert found.interval[1] > 0.03


def test_labels_are_named_so_that_the_sign_can_be_read():
    drug = np.where(ROWS["treated"], "drug", "placebo")
    columns = {"X": drug, "Y": np.where(ROWS["event"], "cured", "ill")}
    found = adjusted("X", "Y", "", columns)
    assert found.contrast == ("drug", "placebo")
    assert found.units == "the probability that Y is ill, for a change of X from drug to placebo"
    turned = adjusted("X", "Y", "", columns, contrast=["placebo", "drug"])
    assert turned.estimate == pytest.approx(-found.estimate)


@pytest.mark.parametrize(
    "kind", ["numbers", "category", "gaps", "two levels", "on the treated", "beside a curve"]
)
def test_auto_adjusts_for_a_product_that_confounds(kind):
    random = np.random.default_rng(0)
    a, b, c, first, second = random.standard_normal((5, 4000))
    joint = a * b + (kind == "beside a curve") * (a + c) ** 2
    if kind == "category":
        level = random.integers(3, size=4000)
        b, joint = np.array(["p", "q", "r"])[level], a * np.array([1, -1, 0])[level]
    x = joint + first
    if kind in ("two levels", "on the treated"):
        x = 1.0 * (random.random(4000) < expit(0.7 * joint))
    columns = {"A": a, "B": b, "C": c, "X": x, "Y": 0.5 * x + joint + second}
    if kind == "gaps":
        columns["A"] = np.where(random.random(4000) < 0.1, None, a)
    estimand = "att" if kind == "on the treated" else "ate"
    found = adjusted("X", "Y", "ABC", columns, estimand=estimand)
    assert found.estimate == pytest.approx(0.5, abs=0.08)
    assert found.products == [("A", "B"), ("A", "C")][: 1 + (kind == "beside a curve")]
    assert "A with B" in found.explanation
    assert kind == "gaps" or codes(found) == []
    named = adjusted("X", "Y", "ABC", columns, estimand=estimand, estimator=found.estimator)
    assert (named.products, named.estimate > 0.75) == ([], True)


def test_curves_uneven_noise_and_rare_levels_do_not_pass_for_products():
    kept = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        a, b, first, second = random.standard_normal((4, 400))
        c, d = random.choice(list("pqrs"), (2, 400), p=[0.6, 0.3, 0.07, 0.03])
        columns = {"A": a, "B": a + b, "C": c, "D": d, "X": a**2 + first, "Y": a**2 + a * second}
        kept += bool(adjusted("X", "Y", "ABCD", columns).products)
    assert kept <= 1


def test_a_contrast_of_numbers_follows_a_curved_effect():
    rng = np.random.default_rng(0)
    z = rng.normal(size=2000)
    x = z + rng.normal(size=2000)
    columns = {"X": x, "Y": x**2 + z + rng.normal(size=2000), "Z": z}
    assert codes(adjusted("X", "Y", "Z", columns)) == ["curved_effect"]
    found = adjusted("X", "Y", "Z", columns, contrast=[1, 2])
    assert (found.estimator, found.estimate) == ("additive", pytest.approx(3, abs=0.25))
    per_unit, per_ten = (
        adjusted("X", "Y", "Z", columns, estimator="linear", contrast=pair).interval
        for pair in (None, [5, 15])
    )
    assert per_ten == pytest.approx(10 * np.array(per_unit))


@pytest.mark.parametrize("wrong", ["treatment", "outcome"])
def test_aipw_needs_only_one_right_model(wrong):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 6000))
    x = rng.random(6000) < expit(0.6 * (a + b) + (wrong == "treatment") * np.tanh(a * b))
    y = (1 + a) * x + a + b + (wrong == "outcome") * a * b + noise
    found = adjusted("X", "Y", "AB", {"X": x, "Y": y, "A": a, "B": b})
    assert (found.estimator, found.estimate) == ("aipw", pytest.approx(1, abs=0.1))


def test_poor_overlap_is_reported_and_auto_avoids_it():
    z, noise, luck = np.random.default_rng(2).normal(size=(3, 1000))
    columns = {"X": 4 * z + luck > 0, "Y": z + noise, "Z": z}
    for asked, used in (("aipw", "aipw"), ("auto", "additive")):
        found = adjusted("X", "Y", "Z", columns, estimator=asked)
        assert (found.estimator, found.overlap.poor, codes(found)) == (used, True, ["poor_overlap"])


@pytest.mark.parametrize("estimator", ["linear", "additive", "aipw"])
def test_every_estimator_honours_the_sample(estimator):
    rng = np.random.default_rng(3)
    z, noise, school = rng.normal(size=1200), rng.normal(size=1200), np.arange(1200) // 30
    x, strong = (rng.random(40) < 0.5)[school], np.arange(1200) % 2
    y = 2 * strong * x + z + rng.normal(size=40)[school] + noise
    columns = {"X": x, "Y": y, "Z": z, "W": 1 + 8 * strong, "S": school}
    left_out = {f"R{k}": (school != k) * 40 / 39 for k in range(40)}
    draws = {f"Y{k}": y + rng.normal() * x for k in range(5)}

    def under(more=(), **options):
        return adjusted("X", "Y", "Z", columns | dict(more), options, estimator=estimator)

    plain, clustered = under(), under(clusters="S")
    assert under(weights="W").estimate - plain.estimate == pytest.approx(0.8, abs=0.2)
    assert clustered.standard_error > 2.5 * plain.standard_error
    jackknife = under(left_out, replicate_weights={"columns": [*left_out], "method": "jackknife"})
    assert jackknife.standard_error == pytest.approx(clustered.standard_error, rel=0.1)
    gappy = under({"Y": np.where(z + rng.normal(size=1200) > 0.7, None, y)})
    assert gappy.estimate == pytest.approx(plain.estimate, abs=0.2)
    assert (gappy.standard_error > plain.standard_error, gappy.sample.n) == (True, 1200)
    options = {"plausible_values": {"P": [*draws]}}
    drawn = adjusted("X", "P", "Z", columns | draws, options, estimator=estimator)
    assert drawn.standard_error > 2.5 * plain.standard_error


def test_a_curved_covariate_may_be_missing_because_of_the_outcome():
    random = np.random.default_rng(0)
    low, high = interval_of(missing_by_outcome(random, 20_000))
    assert -0.04 < low < 0 < high < 0.04
    # Were the curve missed, the estimate would be above 1.
    assert max(interval_of(missing_by_outcome(random, 120))[1] for _ in range(20)) < 0.6


@pytest.mark.parametrize("kind", ["skewed covariate", "category", "curved treatment"])
def test_gaps_that_follow_the_outcome_bias_no_effect(kind):
    z, a, noise, luck = np.random.default_rng(1).standard_normal((4, 8000))
    z = {"skewed covariate": np.exp(0.8 * z), "category": 3.0 * (z > 1)}.get(kind, z)
    x = z + a
    y = (x**2 if kind == "curved treatment" else x) + z + noise
    columns, name = {"X": x, "Y": y, "Z": z}, "X" if kind == "curved treatment" else "Z"
    columns[name] = np.where(luck > 1 - (y - y.mean()) / y.std(), None, columns[name])
    found = adjusted("X", "Y", "Z", columns, contrast=[0, 1] if name == "X" else None)
    assert found.estimate == pytest.approx(1, abs=2 * found.standard_error)


def test_sensitivity_matches_the_published_examples():
    """Cinelli and Hazlett's Darfur study has t = 4.18445 on 783 degrees of freedom."""
    r = 4.18445 / np.hypot(4.18445, np.sqrt(783))
    source = covariance_input(np.array([[1, r], [r, 1]]), 785, ["X", "Y"])
    found = call("effects", input=source, adjust=[], treatment="X", outcome="Y").sensitivity
    assert found.robustness_value == pytest.approx(0.139, abs=5e-4)
    assert found.robustness_value_of_interval == pytest.approx(0.076, abs=5e-4)
    # VanderWeele and Ding's example of breastfeeding.
    assert [e_value(3.9), e_value(1 / 3.9)] == pytest.approx([7.26, 7.26], abs=0.005)


@pytest.mark.parametrize(
    ("treatment", "request_", "code"),
    [
        ("dose", {"estimator": "aipw"}, "estimator_not_applicable"),
        ("dose", {"estimand": "att"}, "estimator_not_applicable"),
        ("treated", {"estimator": "linear", "estimand": "att"}, "estimator_not_applicable"),
        ("arm", {}, "no_linear_effect"),
        ("arm", {"contrast": ["none", "huge"]}, "invalid_contrast"),
        ("arm", {"contrast": ["low", "low"]}, "invalid_contrast"),
        ("dose", {"contrast": ["low", 2]}, "invalid_contrast"),
    ],
)
def test_questions_without_an_answer_are_refused(treatment, request_, code):
    assert refusal(adjusted, treatment, "gain", "a", **request_)[0] == code


def test_splines_need_rows():
    request = {"input": covariance_input(np.eye(2), 99), "treatment": "V0", "outcome": "V1"}
    assert refusal(call, "effects", estimator="additive", **request)[0] == "needs_rows"


@pytest.mark.parametrize(
    "case",
    [
        "given: U-shaped confounding",
        "given: a rare outcome",
        "given: rows in a series",
        "given: rows in a slow series",
        "given: twelve clusters of uneven size",
        "given: the same, a fifth of Z missing",
    ],
)
def test_intervals_cover(case):
    assert coverage(case, 100)[0] >= 0.9


@pytest.mark.parametrize("seed", range(4))
def test_two_series_of_one_length_may_hold_categories(seed):
    a, b, c = np.random.default_rng(seed).standard_normal((3, 400))
    series = np.arange(400) // 200
    columns = {"A": a + series > 0.3, "B": b > 0, "C": c + 2 * (b > 0), "S": series}
    options = {"time": {"series": "S", "lags": 0}, "variables": [*"ABC"]}
    found = adjusted("B", "C", "A", columns, options)
    assert found.estimate == pytest.approx(2, abs=0.3)
