"""How rows depart from independent, linear, Gaussian data, by what `auto` looks at."""

import math
from collections.abc import Iterable

import numpy as np

from core.data.outliers import gross_outliers
from core.data.sample import Sample
from core.graph.implied import Claim
from core.models.base import Notice
from core.models.errors import quoted
from core.runtime.arrays import Bools
from core.search.auto.choice import ALLOWED_FROM, FEWEST_ROWS, may_be_series
from core.search.auto.screen import critical_square, margins_of
from core.search.auto.serial import serial_factor
from core.search.definition import extended_penalty
from core.stats.registry import bind_score
from core.stats.spline.bic import columns_in_use

MATERIAL_SKEWNESS = 1.0

_MESSAGES = {
    "nonlinear": "Some effects are curves{}.",
    "skewed": "Some measurements are strongly skewed{}.",
    "outliers": "A few cells lie far from all the others{}.",
    "serial_dependence": "Rows depend on those before them{}.",
}


def assumptions_of(sample: Sample, implied: Iterable[Claim]) -> list[Notice]:
    """`sample` is in the form that `auto` chose."""
    if sample.rows is None or sample.rows.n < FEWEST_ROWS:
        return []
    skewed, outlying = _margins(sample)
    found = {
        "nonlinear": _curved(sample, implied) if sample.reading == "curves" else None,
        "skewed": skewed if skewed.any() else None,
        "outliers": outlying if outlying.any() else None,
        "serial_dependence": persistent(sample),
    }
    notices = []
    for code, concerned in found.items():
        if concerned is not None:
            names = [
                name for name, own in zip(sample.rows.variables, concerned, strict=False) if own
            ]
            message = _MESSAGES[code].format(f", in {quoted(names)}" if names else "")
            notices.append(Notice(code=code, message=message, variables=names))
    return notices


def persistent(sample: Sample) -> Bools | None:
    """The variables that follow their own past, if that is enough to matter to a test."""
    if sample.rows is None or not may_be_series(sample):
        return None
    rows = sample.rows
    autocorrelation = margins_of(rows.values).autocorrelation
    if serial_factor(rows, autocorrelation, rows.n) < ALLOWED_FROM:
        return None
    return np.asarray(rows.n * autocorrelation**2 > 2 * math.log(len(rows.names)) + 4)


def _margins(sample: Sample) -> tuple[Bools, Bools]:
    """Which measurements are skewed, even without their outliers, and which have outliers."""
    assert sample.rows
    rows = sample.rows
    skewed, outlying = np.zeros((2, len(rows.variables)), np.bool_)
    for v in np.flatnonzero(np.array(rows.types[: len(skewed)]) == "continuous"):
        is_outlier = gross_outliers(rows.values[v])
        margins = margins_of(rows.values[v, ~is_outlier][None])
        least = max(MATERIAL_SKEWNESS**2, 6 * critical_square(len(skewed)) / margins.size[0])
        skewed[v], outlying[v] = margins.skewness[0] ** 2 > least, is_outlier.any()
    return skewed, outlying


def _curved(sample: Sample, implied: Iterable[Claim]) -> Bools:
    """The ends of the graph's edges for which the score prefers a curve to a line."""
    statistics, curved = sample.statistics, np.zeros(len(sample.names), np.bool_)
    assert statistics.correlations
    blocks, penalty = (
        statistics.correlations.blocks,
        extended_penalty(len(curved), statistics.n_score),
    )
    score = bind_score("spline", statistics, penalty).build()
    for x, given, _ in implied:
        causes = blocks.owners[
            np.setdiff1d(columns_in_use(score, x, given), blocks.leading_columns)
        ]
        curved[causes] = True
        curved[x] |= len(causes) > 0
    return curved
