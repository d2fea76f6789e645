"""How `auto` chooses the form of a test or score, once, from the full sample."""

from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from core.data.form import Form
from core.data.moments.lookup import LookedUp
from core.data.moments.matrix import Moments
from core.data.moments.splines import spline_width
from core.data.narrow import Deferred
from core.data.outliers import gross_outliers
from core.data.reshape import with_trends
from core.data.rows import Rows
from core.data.sample import Sample
from core.models.methods import Modelling
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.auto.levels import choose_levels, coarseness
from core.search.auto.pilot import design_share, pilot_rows
from core.search.auto.screen import Margins, look_normal, look_straight, margins_of
from core.search.auto.serial import serial_factor, standardised
from core.search.auto.shapes import best_pilot, inflation_of

# With fewer rows, no shape can be told from chance.
FEWEST_ROWS = 30
# Bartlett's factors from which serial dependence is filtered out, and below that, from which it
# counts as inflation. The filter costs power, as it discards the slow part of every signal.
FILTERED_FROM, ALLOWED_FROM = 2.0, 1.25
# A smaller inflation hardly moves a test's level.
MATERIAL_INFLATION = 1.1
# Curves are tried while their columns, their cells, and the multiplications of one step of EM are
# no more than these.
MOST_COLUMNS, MOST_CELLS, MOST_EM_WORK = 3000, 2**26, 2 * 10**9
_WILD_SHARE = 0.1
_ROWS_OF_CATEGORIES = 10_000


class Choice(NamedTuple):
    form: Form
    # Why the measurements have this scale and shape, as the end of a sentence.
    reason: str = "as there are too few rows or variables to tell any other shape"
    # Whether all variables are read as categories, in tables of counts.
    is_tabled: bool = False


def choose(
    sample: Sample, form: Form, asked: Modelling, has_margin: bool, context: Context
) -> Choice:
    """`form` holds what `asked` fixes, and that is kept.

    `has_margin` says that the search has the extended BIC's penalty, which bears some inflation.
    """
    rows = sample.rows
    if rows is None or rows.n < FEWEST_ROWS or len(rows.names) < 2:
        return Choice(form)
    lines = _lines(sample)
    margins, inflation = margins_of(lines), 1.0
    if asked.serial is None and may_be_series(sample):
        factor = serial_factor(rows, margins.autocorrelation, lines.shape[1])
        # A filter would take a context's shifts for part of the series.
        form = replace(form, serial=factor >= FILTERED_FROM and not rows.givens)
        if not form.serial and factor >= (FILTERED_FROM if has_margin else ALLOWED_FROM):
            inflation = factor

    is_tabled = sample.reading == "categories" and not form.trends
    if asked.trends is None:
        is_tabled, trends = choose_levels(sample, context)
        form = replace(form, trends=trends)
    if is_tabled:
        return Choice(Form(serial=form.serial or inflation > 1), is_tabled=True)

    rows, reason = with_trends(rows, form.trends), ""
    inflation *= coarseness(rows, sample.statistics.n_score)
    if (measured := np.array(rows.types) == "continuous").any():
        if not measured.all():
            lines, margins = lines[measured], Margins(*(part[measured] for part in margins))
        may_curve = _has_room_for_curves(rows, context)
        untried = "" if may_curve else " (the data are too large to try curves)"
        is_plain = not form.serial and look_normal(margins)
        if is_plain and (not may_curve or look_straight(lines, margins)):
            reason = f"as the measurements look normal{untried or ' and no effect bends'}"
        else:
            scales = [False, True] if asked.ranks is None else [asked.ranks]
            reason = f"which fitted best in pilot searches{untried}"
            # A few wild cells ruin a fit to the values, yet hardly move the residuals' entropy.
            if len(scales) > 1 and _share_of_outliers(lines) > _WILD_SHARE:
                scales, reason = [True], f"as there are gross outliers{untried}"
            if (key := (form, *scales)) not in sample.piloted:
                few = pilot_rows(rows, sample.statistics, form.serial)
                shapes = [False, True] if may_curve else [False]
                pilot = best_pilot(few, form, scales, shapes, design_share(sample), context)
                # A design's variance already allows for residuals of any shape.
                sample.piloted[key] = pilot.form, 1.0 if rows.has_design else inflation_of(pilot)
            form, factor = sample.piloted[key]
            inflation *= factor
    inflation = round(inflation, 2) if inflation > MATERIAL_INFLATION else 1.0
    return Choice(replace(form, inflation=asked.inflation or inflation), reason)


def _lines(sample: Sample) -> Floats | Deferred:
    """One column for each variable."""
    statistics = sample.statistics
    assert sample.rows
    if not (isinstance(statistics, Moments) and statistics.completions):
        return sample.rows.values[:, :_ROWS_OF_CATEGORIES]
    values = statistics.completions.columns.values
    if isinstance(values, LookedUp):
        return values.only(statistics.offsets[:-1])
    return values if len(values) == len(sample.names) else values[statistics.offsets[:-1]]


def may_be_series(sample: Sample) -> bool:
    """A design or lags already model the dependence, and counts are no sequence."""
    options = sample.options
    assert options
    assert sample.rows
    return not (sample.rows.has_design or options.time or options.counts)


def _share_of_outliers(lines: Floats | Deferred) -> float:
    """The share of a column's variance that its gross outliers hold, averaged over the columns."""
    return fmean(np.mean(standardised(line[None])[0] ** 2 * gross_outliers(line)) for line in lines)


def _has_room_for_curves(rows: Rows, context: Context) -> bool:
    width = spline_width(rows.n_eff)
    q = width * len(rows.names) + sum(map(len, rows.levels.values()))
    gaps = width * rows.missing_cells / rows.n
    draws = max(map(len, rows.plausible.values()), default=1)
    members = len(rows.replicates.weights) if rows.replicates else 200 if rows.design else 0
    members += draws - 1 + (30 if rows.missing_cells else 0)
    return (
        q <= MOST_COLUMNS
        and q * rows.n <= MOST_CELLS
        and draws * rows.n * gaps**2 * q <= MOST_EM_WORK
        and 4 * q * q * members <= context.limits.max_stack_bytes / 4
    )
