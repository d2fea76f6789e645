"""Values or ranks, and lines or curves: the choice among the pilot searches."""

import math
from dataclasses import replace

import numpy as np

from core.data.form import Form
from core.data.moments.splines import spline_width
from core.data.rows import Rows
from core.runtime.context import Context
from core.search.auto.pilot import Pilot, run_pilot
from core.search.auto.serial import bartlett_factors, standardised
from core.search.definition import extended_penalty

# In standard errors.
CLEAR_EVIDENCE = 4.0


def best_pilot(
    rows: Rows, form: Form, scales: list[bool], shapes: list[bool], share: float, context: Context
) -> Pilot:
    """`scales` and `shapes` list what `ranks` and `curves` may be, the simpler first."""
    n = max(rows.n_eff * share, 4.0)
    # Ranks fit a transformation to each measurement, which costs about as much as a spline.
    parameters = rows.types[: len(rows.variables)].count("continuous") * spline_width(n)
    price = extended_penalty(len(rows.names), n) * math.log(n) * parameters

    def cost(pilot: Pilot) -> float:
        return pilot.cost + price * pilot.form.ranks

    def best_scale(curves: bool) -> Pilot:
        forms = [replace(form, ranks=ranks, curves=curves) for ranks in scales]
        pilots = context.map(lambda each: run_pilot(rows, each, share, context), forms)
        # Lines find the right class under noise of any shape. Curves do not: they bend to fit
        # other noise in the wrong direction. So they take the scale that is nearest to Gaussian.
        return min(pilots, key=(lambda pilot: pilot.gaussian_cost) if curves else cost)

    pilots = [best_scale(curves) for curves in shapes]
    return min((p for p in pilots if p is pilots[0] or p.curves), key=cost)


def inflation_of(pilot: Pilot) -> float:
    """The variance of the correlation of two residuals, over 1 / n, averaged over the pairs.

    It grows when their sizes rise and fall together, and with any serial dependence that is left.
    """
    residuals = pilot.residuals[(~np.isnan(pilot.residuals)).sum(axis=1) > 1]
    if len(residuals) < 2:
        return 1.0
    scores, n = standardised(residuals), residuals.shape[1]
    seen, pairs = ~np.isnan(residuals), np.triu_indices(len(residuals), 1)
    excess = np.where(seen, scores**2 * seen.mean(axis=1, keepdims=True) - 1, 0.0)
    spreads = np.square(excess).mean(axis=1)
    shared = (excess @ excess.T)[pairs] / n
    error = math.sqrt(np.outer(spreads, spreads)[pairs].mean() / n / len(pairs[0]))
    inflation = 1.0
    if shared.mean() > CLEAR_EVIDENCE * error:
        # A geometric mean, so that a few extreme pairs do not cost all the others their edges.
        inflation = max(math.exp(np.log(np.maximum(1 + shared, 0.5)).mean()), 1.0)
    if pilot.form.serial:
        inflation *= max(float(bartlett_factors(scores).mean()), 1.0)
    return inflation
