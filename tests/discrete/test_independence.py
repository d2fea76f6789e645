"""G-squared and chi-squared: their values, and their level."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import xlogy
from scipy.stats import chi2, chi2_contingency, norm

from core.data.counts import reweighted
from core.data.survey.design import Design
from core.stats.discrete import TESTS
from core.stats.discrete.drivers import find_drivers
from core.stats.discrete.null import most_moments
from tests.discrete.probe import counts_of, draw_child, z_values


def z_of(counts, given=(), name="g2"):
    return z_values(TESTS[name].build(counts), 0, given, [1])[0]


@pytest.mark.parametrize(("name", "power"), [("g2", "log-likelihood"), ("chi2", "pearson")])
def test_well_filled_tables_give_the_textbook_p_value(name, power):
    x, y, z = np.random.default_rng(0).integers(3, size=(3, 6000))
    y[z == 2] %= 2
    tables = [np.bincount((3 * x + y)[z == s], minlength=9).reshape(3, 3) for s in range(3)]
    tests = [chi2_contingency(t[:, t.any(axis=0)], False, power) for t in tables]
    assert sum(test.dof for test in tests) == 10
    expected = chi2.sf(sum(test.statistic for test in tests), 10)
    assert 2 * norm.sf(z_of(counts_of([x, y, z]), [2], name)) == pytest.approx(expected)


@pytest.mark.parametrize("size", range(5))
def test_bits_and_rows_count_alike(size):
    rng = np.random.default_rng(size)
    columns = np.where(rng.random((6, 3000)) < 0.05, np.nan, rng.integers(2, size=(6, 3000)))
    test = TESTS["g2"].build(counts_of(columns))
    by_rows = test._replace(
        crosstab=test.crosstab._replace(data=test.crosstab.data._replace(most_masks=0))
    )
    given = range(2, 2 + size)
    assert z_values(test, 0, given, [1]) == pytest.approx(z_values(by_rows, 0, given, [1]))


def test_a_test_uses_the_rows_complete_on_its_own_variables():
    rng = np.random.default_rng(1)
    columns = np.where(rng.random((4, 900)) < 0.2, np.nan, rng.integers(3, size=(4, 900)))
    complete = columns[:3, ~np.isnan(columns[:3]).any(axis=0)]
    assert z_of(counts_of(columns), [2]) == pytest.approx(z_of(counts_of(complete), [2]))


def test_identical_columns_are_dependent_given_many_variables():
    columns = np.random.default_rng(2).integers(2, size=(8, 400))
    columns[1] = columns[0]
    assert 5 < z_of(counts_of(columns), range(2, 8)) < np.inf


def test_a_table_too_sparse_gives_no_answer():
    columns = np.random.default_rng(3).integers(50, size=(32, 2000))
    assert z_of(counts_of(columns), range(2, 32)) == np.inf


def test_a_determined_variable_gives_no_answer():
    y, a, b = np.random.default_rng(4).integers(2, size=(3, 2000))
    assert z_of(counts_of([a | b, y, a, b]), [2, 3]) == np.inf


def test_identical_plausible_values_give_the_plain_result():
    columns = np.random.default_rng(5).integers(4, size=(3, 150))
    drawn = counts_of(columns, plausible={0: np.tile(columns[0], (5, 1)).astype(float)})
    assert z_of(drawn, [2]) == pytest.approx(z_of(counts_of(columns), [2]))


def test_a_resample_equals_its_rows_written_out():
    rng = np.random.default_rng(6)
    columns, times = rng.integers(3, size=(3, 600)), rng.poisson(1, 600)
    for weights in (None, rng.lognormal(0, 0.5, 600)):
        resample = reweighted(counts_of(columns, weights), times.astype(float), same_size=False)
        repeated = None if weights is None else weights.repeat(times)
        written = counts_of(columns.repeat(times, axis=1), repeated)
        assert (z_of(resample, [2]), resample.n_eff) == pytest.approx(
            (z_of(written, [2]), written.n_eff)
        )


def rejections(rng, n, levels, size, alter, name="g2", samples=120, targets=25):
    """The share of true independences rejected at 1%."""
    found = []
    for _ in range(samples):
        given = rng.integers(3, size=(size, n))
        stratum = 3 ** np.arange(size) @ given
        columns = np.array([draw_child(rng, levels, stratum) for _ in range(targets + 1)], float)
        test = TESTS[name].build(alter(rng, np.vstack([columns, given]), targets + 1))
        found.append(z_values(test, 0, targets + 1 + np.arange(size), range(1, targets + 1)))
    return np.mean(np.array(found) > norm.isf(0.005))


def plain(rng, columns, k):
    return counts_of(columns)


def weighted(rng, columns, k):
    return counts_of(columns, rng.lognormal(0, 0.5, columns.shape[1]) * (1 + 2 * (columns[0] == 0)))


def missing_at_random(rng, columns, k):
    columns[1:k][rng.random(columns[1:k].shape) < 0.1 + 0.4 * (columns[0] == 0)] = np.nan
    return counts_of(columns)


def clustered(rng, columns, k):
    """Half of each cluster's cells copy its first row's."""
    n = columns.shape[1]
    cluster = np.arange(n) // 20
    columns[:k] = np.where(rng.random((k, n)) < 0.5, columns[:k, 20 * cluster], columns[:k])
    design = Design(cluster, np.array([n // 20]))
    return counts_of(columns, replicates=design.replicates(np.ones(n), 100))


@pytest.mark.parametrize(
    ("n", "levels", "size", "alter", "name"),
    [
        (500, 30, 0, plain, "g2"),
        (200, 3, 2, plain, "g2"),
        (200, 3, 2, plain, "chi2"),
        (1000, 8, 2, plain, "g2"),
        (2000, 3, 1, weighted, "g2"),
        (200, 10, 0, weighted, "chi2"),
        (1000, 3, 1, missing_at_random, "g2"),
        (2000, 3, 0, clustered, "g2"),
    ],
)
def test_the_level_holds(n, levels, size, alter, name):
    assert 0.005 <= rejections(np.random.default_rng(0), n, levels, size, alter, name) <= 0.02


def rates(draw, samples=150):
    """How often V0 and V1 given V2 are rejected at 1%: as given, and as plain complete rows."""
    rng, found = np.random.default_rng(0), []
    for _ in range(samples):
        columns, weights = draw(rng)
        complete = columns[:3, ~np.isnan(columns[:3]).any(axis=0)]
        found.append([z_of(counts_of(columns, weights), [2]), z_of(counts_of(complete), [2])])
    assert np.isfinite(found).all()
    return np.mean(np.array(found) > norm.isf(0.005), axis=0)


def trio(rng, n, strata, effect):
    z = rng.integers(strata, size=n)
    x, y = draw_child(rng, 3, z), draw_child(rng, 3, z)
    return x, np.where(rng.random(n) < effect, (x + z) % 3, y), z


@pytest.mark.parametrize("rows_a_stratum", [10, 40])
@pytest.mark.parametrize("effect", [0, 0.5])
def test_selection_on_both_variables_is_undone_in_small_strata(rows_a_stratum, effect):
    def draw(rng):
        x, y, z = trio(rng, 200 * rows_a_stratum, 100, effect)
        chance = np.where(x == y, 1, 0.25) * rng.uniform(0.6, 1, 100)[z]
        taken = rng.random(len(x)) < chance
        return np.array([x, y, z], float)[:, taken], 1 / chance[taken]

    rate, unweighted = rates(draw, 30 if effect else 150)
    assert unweighted > 0.9
    assert rate > 0.8 if effect else rate < 0.03


@pytest.mark.parametrize("gappy", [[2], [0], [0, 1]])
@pytest.mark.parametrize("effect", [0, 0.3])
def test_gaps_that_follow_both_variables_make_no_dependence(gappy, effect):
    def draw(rng):
        x, y, z = trio(rng, 2000, 3, effect)
        columns = np.array([x, y, z, x == y], float)
        columns[np.ix_(gappy, rng.random(2000) < np.where(x == y, 0.6, 0.1))] = np.nan
        # Z's gaps are explained by X and Y together, and the others' by their common effect.
        return columns[: 3 if gappy == [2] else 4], None

    rate, deleted = rates(draw, 30 if effect else 150)
    assert deleted > 0.9
    assert rate > 0.8 if effect else rate < 0.03


def test_corrected_tests_do_not_depend_on_the_order_of_columns():
    rng = np.random.default_rng(0)
    x, y, z = trio(rng, 2000, 100, 0.1)
    columns = np.array([x, y, z, x == y], float)
    columns[0, rng.random(2000) < 0.1 + 0.5 * (x == y)] = np.nan
    counts = counts_of(columns, 1.0 + (x < y))
    assert find_drivers(counts)[0].tolist() == [3]
    test = TESTS["g2"].build(counts)
    assert z_values(test, 0, [2], [1]) == pytest.approx(z_values(test, 1, [2], [0]))


def test_the_clusters_above_would_break_a_plain_test():
    def ignored(*arguments):
        return replace(clustered(*arguments), design=None)

    assert rejections(np.random.default_rng(0), 2000, 3, 0, ignored, samples=5) > 0.1


@pytest.mark.parametrize(("side", "n"), [(2, 2), (2, 4), (2, 6), (3, 3), (3, 9), (3, 18), (6, 72)])
def test_the_rough_mean_is_a_ceiling(side, n):
    rng, margin = np.random.default_rng(0), np.arange(n) % side
    tables = [np.bincount(side * margin + rng.permutation(margin)) for _ in range(2000)]
    mean = np.mean([2 * xlogy(table, table * side**2 / n).sum() for table in tables])
    assert mean < most_moments(n, (side - 1) ** 2)[0]


@pytest.mark.parametrize("size", range(5))
def test_every_way_of_counting_gives_the_same_test(size):
    rng = np.random.default_rng(size)
    values = rng.integers(3, size=(6, 3000)).astype(float)
    values[rng.random(values.shape) < 0.02] = np.nan
    test, given = TESTS["g2"].build(counts_of(values)), range(2, 2 + size)
    crosstab, z = test.crosstab, z_values(test, 0, given, [1])
    by_pass = crosstab._replace(data=crosstab.data._replace(most_masks=0))
    by_sort = crosstab._replace(counts=crosstab.counts[:0])
    assert np.isfinite(z).all()
    for other in (by_pass, by_sort):
        assert z_values(test._replace(crosstab=other), 0, given, [1]) == pytest.approx(z)
