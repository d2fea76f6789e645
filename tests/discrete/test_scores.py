"""The discrete BIC and BDeu against their definitions."""

import numpy as np
import pytest
from scipy.special import gammaln, xlogy

from core.data.survey.design import Design
from core.stats.discrete import SCORES
from tests.discrete.probe import cost_and_merits, counts_of, draw_child

LEVELS = np.array([3, 2, 4, 5, 6, 2])


def naive_cost(name, columns, weights, v, parents):
    n = weights.sum() ** 2 / (weights @ weights)
    table = np.zeros(LEVELS[[*parents, v]])
    np.add.at(table, tuple(columns[[*parents, v]]), weights * n / weights.sum())
    table = table.reshape(-1, LEVELS[v])
    totals, (q, r) = table.sum(axis=1), table.shape
    if name == "discrete":
        return 2 * (xlogy(totals, totals).sum() - xlogy(table, table).sum()) + q * (r - 1) * np.log(
            n
        )
    cells = gammaln(table + 1 / (q * r)) - gammaln(1 / (q * r))
    return 2 * ((gammaln(totals + 1 / q) - gammaln(1 / q)).sum() - cells.sum())


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("spread", [0, 0.5])
@pytest.mark.parametrize("parents", [[], [2], [3, 1], [1, 2, 3, 4]])
def test_costs_and_additions(name, spread, parents):
    rng = np.random.default_rng(0)
    columns = rng.integers(LEVELS[:, None], size=(6, 3000))
    columns[0] = draw_child(rng, 3, columns[2] + 4 * columns[5])
    weights = rng.lognormal(0, spread, 3000)
    cost, merits = cost_and_merits(SCORES[name].build(counts_of(columns, weights), 1.0), 0, parents)
    assert cost == pytest.approx(naive_cost(name, columns, weights, 0, parents))
    for u in range(6):
        gain = (
            0 if u in (0, *parents) else cost - naive_cost(name, columns, weights, 0, [*parents, u])
        )
        assert max(merits[u], 0) == pytest.approx(max(gain, 0))


@pytest.mark.parametrize("name", SCORES)
def test_both_directions_of_an_edge_cost_the_same_with_gaps(name):
    rng = np.random.default_rng(1)
    x = rng.integers(3, size=1000)
    columns = np.where(rng.random((2, 1000)) < 0.2, np.nan, [x, draw_child(rng, 4, x, 0.7)])
    score = SCORES[name].build(counts_of(columns), 1.0)
    forward, backward = cost_and_merits(score, 1, [])[1][0], cost_and_merits(score, 0, [])[1][1]
    assert forward == pytest.approx(backward)
    assert forward > 0


def test_clusters_of_copies_count_as_one_row_each():
    columns = np.random.default_rng(2).integers(3, size=(8, 400)).repeat(5, axis=1)
    replicates = Design(np.arange(2000) // 5, np.array([400])).replicates(np.ones(2000), 400)
    assert counts_of(columns, replicates=replicates).n_score == pytest.approx(400, rel=0.1)
