"""The test and score for blocks and stacks, against naive versions and by their properties."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from core.runtime.jit import kernel
from core.stats import pooled
from core.stats.interface import additions, cost
from tests.data.making import normal_columns, p_of, sample_of, warned, z_of

N = 600


def mixed_columns(seed=0):
    random = np.random.default_rng(seed)
    group = random.integers(4, size=N)
    a = np.array([0, 1, -1, 0.5])[group] + random.normal(size=N)
    b = 0.5 * a + random.normal(size=N)
    kind = np.searchsorted([-0.5, 0.6], b + random.normal(size=N))
    flag = a + random.normal(size=N) > 0
    grade = np.searchsorted([-1, 0, 0.5, 1.5], b + random.normal(size=N))
    return {"group": group, "a": a, "b": b, "kind": kind, "flag": flag, "grade": grade}


MIXED = mixed_columns()


def residuals(names, given):
    """Of the variables' indicators or values, by least squares."""

    def block(name):
        values = MIXED[name]
        return values[:, None] if name in "ab" else values[:, None] == np.unique(values)[1:]

    regressors = np.column_stack([np.ones(N), *map(block, given)])
    values = np.column_stack([*map(block, names)]).astype(float)
    return values - regressors @ np.linalg.lstsq(regressors, values)[0]


def log_determinant(name, given):
    left = residuals([name], given)
    return np.linalg.slogdet(left.T @ left).logabsdet


@kernel
def _score(score, v, parents, gains):
    additions(score, v, parents, gains)
    return cost(score, v, parents)


def scored(moments, v, parents):
    """The cost, and each variable's gain as one more parent."""
    gains = np.empty(len(moments.leading))
    return _score(pooled.SCORE.build(moments, 1.0), v, np.array(parents, np.int64), gains), gains


def test_single_columns_get_fishers_z():
    r = np.corrcoef(residuals(["a", "b"], ["group", "kind"]).T)[0, 1]
    found = z_of(sample_of(MIXED), "a", "b", ["group", "kind"])
    assert found == pytest.approx(np.arctanh(r) * np.sqrt(N - 5 - 3))


def test_a_block_against_a_column_agrees_with_the_f_test():
    ratio = np.exp(log_determinant("b", ["a"]) - log_determinant("b", ["a", "group"]))
    exact = special.fdtrc(3, N - 5, (ratio - 1) * (N - 5) / 3)
    assert p_of(sample_of(MIXED), "group", "b", ["a"]) == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("options", [{}, {"clusters": "school"}])
def test_the_test_is_symmetric_and_ignores_the_order_of_the_set(options):
    sample = sample_of(MIXED | {"school": np.arange(N) // 10}, **options)
    forward = z_of(sample, "group", "kind", ["a", "flag"])
    assert z_of(sample, "kind", "group", ["flag", "a"]) == pytest.approx(forward)


def test_the_cost_is_the_bic_of_a_multivariate_regression():
    fit = log_determinant("kind", ["group", "b"]) - log_determinant("kind", [])
    found, _ = scored(sample_of(MIXED).statistics, 3, [0, 2])
    assert found == pytest.approx(N * fit + 2 * 4 * np.log(N), abs=0.02)


@pytest.mark.parametrize("parents", [[], [1], [0, 2]])
def test_gains_are_differences_of_costs(parents):
    moments = sample_of(MIXED, types={"grade": "ordinal"}).statistics
    for v in (3, 4, 5):
        before, gains = scored(moments, v, parents)
        for u in set(range(6)) - {v, *parents}:
            gain = before - scored(moments, v, [*parents, u])[0]
            assert max(gains[u], 0) == pytest.approx(max(gain, 0), abs=1e-6)


def test_reversing_a_covered_edge_keeps_the_score():
    awkward = {"half": MIXED["group"] // 2, "scarce": np.arange(N) % 90 == 0}
    awkward["scant"] = np.arange(N) % 60 == 0
    school = np.arange(N) // 20
    awkward |= {"size": np.sin(school), "funds": np.cos(3 * school), "school": school}
    moments = sample_of(MIXED | awkward, clusters="school").statistics
    assert moments.noisiness is not None
    assert moments.sparseness is not None
    for x, y, z in itertools.permutations([0, 1, 6, 7, 8, 9, 10], 3):
        forward = scored(moments, x, [z])[0] + scored(moments, y, [x, z])[0]
        backward = scored(moments, y, [z])[0] + scored(moments, x, [z, y])[0]
        assert forward == pytest.approx(backward, abs=1e-9)


@pytest.mark.parametrize("gaps", [1, np.where(np.arange(N) % 9 == 0, np.nan, 1)])
def test_a_determined_category_is_harmless_as_a_condition_and_untestable_as_an_end(gaps):
    sample = sample_of(MIXED | {"half": MIXED["group"] // 2, "b": MIXED["b"] * gaps})
    alone = z_of(sample, "a", "b", ["group"])
    assert z_of(sample, "a", "b", ["half", "group"]) == pytest.approx(alone, rel=1e-4)
    assert z_of(sample, "half", "b", ["group"]) == np.inf
    assert z_of(sample, "group", "a", ["half"]) > 10


def test_too_few_rows_never_show_independence():
    sample = sample_of(MIXED)
    assert z_of(sample, "group", "b", ["kind"], replace(sample.statistics, n_eff=7)) == np.inf


@pytest.mark.parametrize("common_levels", [1, 3])
def test_a_handful_of_rows_is_no_evidence(common_levels):
    columns = normal_columns("ab", N)
    random = np.random.default_rng(1)
    columns |= {name: random.integers(common_levels, size=N) for name in "uv"}
    columns["u"][:3] = columns["v"][:4] = columns["a"][:3] = 9
    sample = sample_of(columns)
    assert warned(sample) == {"rare_levels": ["u", "v"]}
    assert min(p_of(sample, "u", "v"), p_of(sample, "u", "a")) > 0.01
    assert (scored(sample.statistics, 2, [])[1] <= 0).all()


def test_a_rare_level_still_explains_its_rows():
    columns = normal_columns("ab", N) | {"u": np.arange(N) % 2}
    columns["u"][:3] = columns["a"][:3] = columns["b"][:3] = 9
    sample = sample_of(columns)
    assert p_of(sample, "a", "b") < 1e-6 < 0.01 < p_of(sample, "a", "b", ["u"])


def test_two_scarce_levels_that_meet_once_are_not_an_edge():
    rows = np.arange(2000)
    columns = normal_columns("a", 2000) | {"u": rows < 10, "v": (rows >= 9) & (rows < 19)}
    sample = sample_of(columns)
    assert p_of(sample, "u", "v") > 0.01
    assert scored(sample.statistics, 1, [])[1][2] <= 0


def test_an_ordinal_is_tested_by_its_trend_and_conditioned_on_in_full():
    columns = normal_columns("abc", 3000)
    grade = np.arange(3000) % 5
    jump = 2.0 * (grade == 4)
    columns = {"a": columns["a"] + jump, "b": columns["b"] + jump, "c": columns["c"] + grade / 20}
    ordinal = sample_of(columns | {"grade": grade}, types={"grade": "ordinal"})
    assert p_of(ordinal, "a", "b", ["grade"]) > 0.01
    assert z_of(ordinal, "grade", "c") > z_of(sample_of(columns | {"grade": grade}), "grade", "c")


def rewritten(columns):
    """The same data in other units, labels and column order."""
    changes = {
        "a": columns["a"] * -1e-9,
        "b": columns["b"] + 1e9,
        "group": (columns["group"] * 3 + 1) % 4,
        "flag": 5 - 3 * columns["flag"],
        "grade": columns["grade"] ** 3,
        "school": -columns["school"],
        "w": columns["w"] * 1e6,
    }
    return dict(reversed((columns | changes).items()))


@pytest.mark.parametrize("share_missing", [0, 0.1])
@pytest.mark.parametrize("design", [{}, {"weights": "w", "clusters": "school"}])
def test_units_labels_and_column_order_change_nothing(share_missing, design):
    random = np.random.default_rng(0)
    columns = {k: np.where(random.random(N) < share_missing, np.nan, v) for k, v in MIXED.items()}
    columns |= {"school": np.arange(N) // 2, "w": random.uniform(1, 2, N)}
    samples = [
        sample_of(c, variables=[k for k in c if k in MIXED], types={"grade": "ordinal"}, **design)
        for c in (columns, rewritten(columns))
    ]
    assert samples[0].statistics.n_score == pytest.approx(samples[1].statistics.n_score, rel=1e-5)
    for x, y, z in itertools.permutations(MIXED, 3):
        assert z_of(samples[0], x, y, [z]) == pytest.approx(z_of(samples[1], x, y, [z]), abs=1e-4)


def test_ranks_ignore_monotone_changes():
    columns = {name: MIXED[name] for name in ("a", "b", "grade")}
    bent = {name: np.exp(3 * values) for name, values in columns.items()}
    first, second = (sample_of(c, "ranks").statistics.correlation for c in (columns, bent))
    assert first == pytest.approx(second)
    assert first[0, 1] == pytest.approx(np.corrcoef(columns["a"], columns["b"])[0, 1], abs=0.02)
