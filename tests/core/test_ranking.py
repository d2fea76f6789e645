"""A score's quick rankings of parents agree with its costs."""

import numpy as np
import pytest

from core.data.moments.blocks import Blocks
from core.data.moments.matrix import Moments
from core.data.moments.splines import curve_columns
from core.runtime.jit import kernel
from core.stats.gaussian.bic import gaussian_bic
from core.stats.interface import appraise, cost
from core.stats.spline.bic import columns_in_use, spline_bic
from tests.data.making import inline_sample, normal_columns

N = 200


@kernel
def compiled_appraise(score, v, parents, joining, leaving):
    return appraise(score, v, parents, joining, leaving)


@pytest.mark.parametrize("appraising", [appraise, compiled_appraise])
@pytest.mark.parametrize("p", [7, 32, 45])
def test_gaussian_merits_are_the_changes_in_cost(appraising, p):
    rng = np.random.default_rng(p)
    rows = rng.standard_normal((N, p)) @ (np.eye(p) + rng.normal(0, 0.3, (p, p)))
    moments = Moments(np.corrcoef(rows.T), np.ones(p), Blocks.plain(p), N, N)
    score, joining, leaving = gaussian_bic(moments, 1.0), *np.empty((2, p))
    order = rng.permutation(p)
    # Each family shares a start with the one before, whose work is then kept.
    for places in [0], [0, 1, 2, 3, 4], [5, 1, 2], [5, 1, 2, 4, 3], [1, 2], [1, 2, 5, 0]:
        v, parents = order[places[0]], order[places[1:]]
        own = appraising(score, v, parents, joining, leaving)
        assert own == pytest.approx(cost(score, v, parents))
        for u in np.setdiff1d(order, [v, *parents]):
            gain = own - cost(score, v, np.append(parents, u))
            assert 1 - score.threshold[0] - joining[u] == pytest.approx(
                (N * np.exp(gain)) ** (-1 / N)
            )
        for i in range(len(parents)):
            loss = cost(score, v, np.delete(parents, i)) - own
            assert 1 - score.threshold[0] + leaving[i] == pytest.approx(
                (N * np.exp(loss)) ** (-1 / N)
            )
        assert not joining[[v, *parents]].any()


@pytest.mark.parametrize("v", [0, 7])
def test_spline_merits_are_those_of_least_squares(v):
    n, rng = 1500, np.random.default_rng(0)
    columns = normal_columns("abcdefg", n)
    codes, kinds = rng.integers(40, size=n), rng.integers(3, size=n)
    columns["a"] += columns["b"] ** 2 + columns["c"] + np.sin(2 * columns["e"]) + columns["g"]
    columns["a"] += kinds + codes % 4
    # Forty levels are more columns than one run of lanes holds.
    columns |= {"kind": [f"k{k}" for k in kinds], "code": [f"c{k}" for k in codes]}
    moments = inline_sample(columns, "curves").statistics
    score, blocks, parents = spline_bic(moments, 1.0), moments.blocks, np.array([1, 2, 3, 5, 7 - v])
    own = blocks.offsets[v] + np.arange(blocks.leading[v])

    def expected_cost(regressors):
        def size(chosen):
            return np.linalg.slogdet(score.model.correlation[np.ix_(chosen, chosen)]).logabsdet

        misfit = size([*regressors, *own]) - size(regressors) - size(own)
        return n * misfit + np.log(n) * len(own) * len(regressors)

    joining, leaving = np.empty((2, len(columns)))
    used = columns_in_use(score, v, parents)
    base = expected_cost(used)
    assert appraise(score, v, parents, joining, leaving) == pytest.approx(base)
    for u in 4, 6, 8:
        shapes = (blocks.offsets[u] + np.arange(w[u]) for w in (blocks.leading, blocks.shaped))
        gain = base - min(expected_cost([*used, *shape]) for shape in shapes)
        assert joining[u] == pytest.approx(max(gain, 0), abs=1e-6)
    assert joining.any()
    for i, u in enumerate(parents):
        assert leaving[i] == pytest.approx(base - expected_cost(used[blocks.owners[used] != u]))


def test_a_splines_columns_are_orthonormal_and_uncorrelated_with_its_line():
    rng = np.random.default_rng(0)
    values, weights = rng.exponential(size=300), rng.integers(3, size=300).astype(float)
    values[:20] = np.nan
    curves = curve_columns(values[None], weights, 5)[:, 0]
    assert np.isnan(curves[:, :20]).all()
    basis = np.vstack([curves, np.ones(300), values])[:, 20:]
    products = basis[:4] * weights[20:] @ basis.T / weights[20:].sum()
    assert products == pytest.approx(np.eye(4, 6), abs=1e-9)
