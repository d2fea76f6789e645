"""`auto`'s test, less the dependence that its own approximations could explain.

A search can live with a slightly wrong test. A check takes the worst of many, and would fail true
graphs wherever a rating is coarse or a spline misses part of a curve.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from core.data.form import Form
from core.data.reshape import reshaped
from core.graph.implied import Claim
from core.runtime.arrays import Floats, Ints
from core.runtime.context import Context
from core.search.plan import Plan
from core.stats.bound import IndependenceTest
from core.stats.coarseness import leaks, lost_shares
from core.stats.interface import MAX_GIVEN
from core.stats.registry import bind_test

Deviates = Callable[[Claim], Floats]

# The partial correlation that a spline's misfit is taken to explain.
SPLINE_ERROR = 0.01
# A smaller deviate decides nothing, so it is not tested again.
_WORTH_CONFIRMING = 1.0


def cautious_deviates(
    plan: Plan, test: IndependenceTest, implied: Iterable[Claim], context: Context
) -> Deviates:
    sample, method = plan.sample, plan.method
    assert sample
    correlations, root_n = sample.statistics.correlations, math.sqrt(sample.statistics.n_score)
    if sample.rows is None or correlations is None:
        return lambda claim: test.deviates(*claim)
    lost, error, confirm = lost_shares(sample.rows), 0.0, None
    if sample.reading == "curves":
        form = Form(True, True, serial=bool(method.serial), inflation=method.inflation or 1.0)
        on_ranks = bind_test("spline", reshaped(sample, "curves", form, context).statistics)
        parents = {claim.x: claim.given for claim in implied}
        error, confirm = SPLINE_ERROR, partial(_confirm, on_ranks, parents)

    def deviates(claim: Claim) -> Floats:
        z = test.deviates(*claim)
        if confirm:
            confirm(claim, z)
        return np.maximum(z - root_n * (error + leaks(correlations, lost, claim)), 0.0)

    return deviates


def _confirm(on_ranks: IndependenceTest, parents: dict[int, Ints], claim: Claim, z: Floats) -> None:
    """Lower `z` to that of a second test, which a missing edge also fails.

    Ranks keep a few far rows from ruling a spline, and the other end's parents take up misfit.
    """
    for at in np.flatnonzero((z > _WORTH_CONFIRMING) & (z < np.inf)):
        y = claim.others[at : at + 1]
        given = np.union1d(claim.given, parents.get(int(y[0]), claim.given))
        if len(given := given[given != claim.x]) <= MAX_GIVEN:
            z[at] = min(z[at], on_ranks.deviates(claim.x, given, y)[0])
