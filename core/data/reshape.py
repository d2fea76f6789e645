"""A sample's rows summarised again, in another form."""

from dataclasses import replace

from core.data.counts import summarise_counts
from core.data.form import Form
from core.data.moments.estimate import summarise_moments
from core.data.reading import Reading
from core.data.rows import Rows
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.data.survey.design import Design
from core.data.table import distinct_in, number_levels
from core.models.base import Notice
from core.runtime.context import Context


def with_trends(rows: Rows, names: tuple[str, ...]) -> Rows:
    types = [
        "ordinal" if name in names else kind
        for name, kind in zip(rows.names, rows.types, strict=True)
    ]
    return replace(rows, types=types)


def with_categories(rows: Rows, variables: list[int]) -> Rows:
    if not variables:
        return rows
    values, levels, types = rows.values.copy(), dict(rows.levels), list(rows.types)
    for v in variables:
        levels[v], types[v] = distinct_in(values, v), "categorical"
        number_levels(values, v, levels[v])
    return replace(rows, values=values, levels=levels, types=types)


def reshaped(sample: Sample, reading: Reading, form: Form, context: Context) -> Sample:
    assert sample.rows
    rows = with_trends(sample.rows, form.trends)
    warnings: list[Notice] = []
    statistics: Statistics
    if reading == "categories":
        rows = with_categories(rows, [v for v in range(len(rows.names)) if v not in rows.levels])
        # Counts cannot be filtered, so the stretches are taken for a survey's clusters.
        if form.serial and not rows.has_design:
            rows = replace(rows, design=Design.of_stretches(rows.n))
        statistics = summarise_counts(rows, reading, warnings, context)
    else:
        statistics = summarise_moments(rows, reading, warnings, context, form)
    summary = sample.summary.model_copy()
    summary.types = dict(zip(summary.types, rows.types, strict=False))
    if summary.missing_cells:
        summary.missing_method = statistics.missing_method
    if rows.has_design or form.serial or form.inflation > 1:
        summary.n_eff = statistics.n_score
    if summary.design_effect:
        summary.design_effect = rows.n / statistics.n_score
    codes = {notice.code for notice in sample.warnings}
    warnings = sample.warnings + [notice for notice in warnings if notice.code not in codes]
    return replace(
        sample,
        reading=reading,
        statistics=statistics,
        summary=summary,
        warnings=warnings,
        rows=rows,
    )
