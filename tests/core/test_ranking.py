"""A score's quick rankings of parents agree with its costs."""

import numpy as np
import pytest

from core.data.moments.blocks import Blocks
from core.data.moments.matrix import Moments
from core.runtime.jit import kernel
from core.stats.gaussian.bic import gaussian_bic
from core.stats.interface import appraise, cost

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
