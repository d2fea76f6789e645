"""Rows that depend on those before them hold less evidence than their number suggests."""

from dataclasses import replace

import numpy as np

from core.data.sample import Sample
from core.data.survey.design import Design
from core.effects.question import Question
from core.models.base import Notice
from core.search.auto.choice import ALLOWED_FROM, FEWEST_ROWS, may_be_series
from core.search.auto.screen import margins_of
from core.search.auto.serial import serial_factor


def allowing_for_series(sample: Sample, question: Question) -> Sample:
    """If both the treatment and the outcome persist, stretches of rows become clusters."""
    rows, ends = sample.rows, [question.treatment, question.outcome]
    if rows is None or rows.n < FEWEST_ROWS or not may_be_series(sample):
        return sample
    autocorrelation = np.zeros(len(rows.names))
    autocorrelation[ends] = margins_of(rows.values[ends]).autocorrelation
    if serial_factor(rows, autocorrelation, rows.n) < ALLOWED_FROM:
        return sample
    message = (
        "Rows depend on those before them, so the interval treats stretches of rows as clusters. "
        "Give `time` to allow for lagged causes too."
    )
    warning = Notice(
        code="serial_dependence", message=message, variables=[rows.names[v] for v in ends]
    )
    stretched = replace(rows, design=Design.of_stretches(rows.n))
    return replace(sample, rows=stretched, warnings=[*sample.warnings, warning])
