"""The G-squared and chi-squared tests. Their statistic is a normal deviate."""

import math
from typing import NamedTuple

import numpy as np

from core.data.counts import Counts
from core.runtime.arrays import Floats, Ints
from core.runtime.jit import implements, inlined, inner
from core.stats.discrete.crosstab import (
    CONSTANT,
    DRAW,
    CodedRows,
    Crosstab,
    Strata,
    cross,
    new_crosstab,
    shared_data,
    stratify,
    tabulate,
)
from core.stats.discrete.null import waiting_moments
from core.stats.discrete.response import Drivers, Response, new_response, reweigh
from core.stats.discrete.stratum import Margins, new_margins, share_of
from core.stats.discrete.survey import Survey, add_stratum, design_effect, new_survey
from core.stats.discrete.thinning import (
    FEWEST_WEIGHTED_ROWS,
    Thinning,
    begin_fit,
    fit_selection,
    new_thinning,
    observe,
    thin_out,
    thinned_up_to,
)
from core.stats.interface import MAX_GIVEN, dependence, reference
from core.stats.tails import recorded, recorded_f_z, resampling_bias

# A table is too sparse to test unless perfect dependence would lift the statistic by this many
# standard deviations. The first lets a marginal test reject; the second lets a conditional test
# see a dependence a third as strong.
_ROOM_IF_MARGINAL, _ROOM_IF_CONDITIONAL = 4.0, 12.0
# The textbook distribution serves while it misplaces the mean by less than this many deviations.
_NEGLIGIBLE_BIAS = 0.05
# Past this deviate, a p-value under 1e-11, a ceiling on the p-value serves as well as its value.
_BEYOND_DOUBT = 7.0


class TableTest(NamedTuple):
    crosstab: Crosstab
    margins: Margins
    survey: Survey
    thinning: Thinning
    response: Response
    is_pearson: bool
    is_redrawn: bool
    given: Ints
    last: Floats


class Sums(NamedTuple):
    """`Share`, added up over the strata and averaged over the draws of plausible values."""

    statistic: float
    g_squared: float
    mean: float
    variance: float
    most_mean: float
    most_variance: float
    ceiling: float


def new_test(counts: Counts, drivers: Drivers, is_pearson: bool) -> TableTest:
    crosstab = new_crosstab(shared_data(counts))
    side, given = len(crosstab.table), np.empty(MAX_GIVEN + 1, np.int64)
    may_be_weighted = counts.is_weighted or len(drivers.variables) > 0
    return TableTest(
        crosstab,
        new_margins(counts.codes.shape[1], side),
        new_survey(counts, side),
        new_thinning(counts.codes.shape[1] // counts.draws if may_be_weighted else 0, side),
        new_response(drivers),
        is_pearson,
        counts.is_redrawn,
        given,
        last=np.empty(3),
    )


def work_budget(counts: Counts) -> int:
    """About a second of counting for one variable at one level."""
    replicates = counts.design.terms.shape[1] if counts.design else 0
    rows = counts.codes.shape[1] * (1 + replicates / 8)
    return max(int(2**29 / (rows + 5000)), 2**12)


@implements(reference, TableTest)
def _reference(test: TableTest, z: float) -> tuple[float, float, float]:
    return recorded(test.last, z)


@implements(dependence, TableTest)
def _dependence(test: TableTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    if len(targets):
        _test_all(test, x, given, targets, out)
    for i in range(len(targets) if len(test.response.of.variables) else 0):
        if reweigh(test.response, test.crosstab.data, x, targets[i], given):
            _test_all(_reweighted(test), x, given, targets[i : i + 1], out[i : i + 1])


@inlined
def _reweighted(test: TableTest) -> TableTest:
    """The same test on the masses that `reweigh` left."""
    data = test.crosstab.data
    data = CodedRows(*data[:4], test.response.masses, data.bits, data.first_bits, 0, data.n_log_n)
    survey = Survey(*test.survey[:-1], test.response.factors)
    return TableTest(Crosstab(data, *test.crosstab[1:]), test.margins, survey, *test[3:])


@inner
def _test_all(test: TableTest, x: int, given: Ints, targets: Ints, out: Floats) -> None:
    data, size = test.crosstab.data, len(given)
    levels, draws = data.levels, data.levels[DRAW]
    for i in range(size):
        test.given[i] = given[i]
    test.given[size] = DRAW
    if draws > 1:
        # The draws as one table, for `_deviate` to set beside the draws apart.
        strata = stratify(test.crosstab, test.given[:size], x)
        for i, y in enumerate(targets):
            out[i] = _add_strata(test, strata, x, y, draws, False).g_squared
    strata = stratify(test.crosstab, test.given[: size + (draws > 1)], x)
    room = _ROOM_IF_CONDITIONAL if size else _ROOM_IF_MARGINAL
    for i, y in enumerate(targets):
        sums = _add_strata(test, strata, x, y, levels[CONSTANT], False)
        between = max(sums.g_squared - out[i], 0.0) if draws > 1 else 0.0
        if len(data.masses) > 0 and fit_selection(
            test.thinning, test.crosstab, strata, x, y, thinned_up_to(strata, draws)
        ):
            sums = _add_strata(test, strata, x, y, levels[CONSTANT], True)
        mean, variance = sums.mean + sums.most_mean, sums.variance + sums.most_variance
        # Most tests on large sets are of true edges, and the rough moments settle those.
        for is_rough in (True, False):
            if not is_rough:
                thin = waiting_moments(test.margins.waiting, data.n_log_n, True)
                mean, variance = sums.mean + thin[0] / draws, sums.variance + thin[1] / draws
            # An estimated variance grows with the dependence, which is no sign of sparseness.
            deviation = math.sqrt(min(variance, 2 * mean))
            if levels[x] == 1 or levels[y] == 1:
                out[i] = 0.0
            elif deviation < 1e-4 or sums.ceiling - mean < room * deviation:
                out[i] = np.inf
            else:
                out[i] = _deviate(test, sums.statistic, mean, variance, between)
            if sums.most_mean == 0 or _BEYOND_DOUBT < out[i] < np.inf:
                break


@inner
def _add_strata(
    test: TableTest, strata: Strata, x: int, y: int, copies: int, is_thinned: bool
) -> Sums:
    # Each call is compiled apart, so that plain rows pay nothing for what weighted ones need.
    if len(test.crosstab.data.masses):
        return _add_shares(test, strata, x, y, copies, is_thinned, True)
    return _add_shares(test, strata, x, y, copies, False, False)


@inlined
def _add_shares(
    test: TableTest, strata: Strata, x: int, y: int, copies: int, is_thinned: bool, has_masses: bool
) -> Sums:
    crosstab, survey, levels = test.crosstab, test.survey, test.crosstab.data.levels
    statistic = g_squared = mean = variance = most_mean = most_variance = ceiling = freedom = 0.0
    is_thin, has_design = False, has_masses and len(survey.terms) > 0 and copies == 1
    survey.products[:] = 0.0
    test.margins.waiting.end[0] = 0
    r, c, small = levels[x], levels[y], thinned_up_to(strata, levels[DRAW])
    fewest_weighted = small if is_thinned else FEWEST_WEIGHTED_ROWS
    is_fitting = has_masses and not is_thinned
    if is_fitting:
        begin_fit(test.thinning, r, c)
    tabulate(crosstab, strata, x, y)
    for s in range(strata.size):
        if cross(crosstab, strata, s, x, y):
            if is_fitting:
                observe(test.thinning, crosstab.table, r, c, small)
            elif is_thinned:
                thin_out(test.thinning, crosstab, s, x, y)
            share = share_of(
                crosstab, test.margins, r, c, test.is_pearson, copies, has_masses, fewest_weighted
            )
            statistic += share.statistic
            g_squared += share.g_squared
            mean += share.mean
            variance += share.variance
            most_mean += share.most_mean
            most_variance += share.most_variance
            ceiling += share.ceiling
            freedom += share.degrees_of_freedom
            is_thin |= share.is_thin
            if has_design and share.degrees_of_freedom > 0:
                add_stratum(survey, crosstab, s, x, y, share.scale)
    waited = waiting_moments(test.margins.waiting, crosstab.data.n_log_n, False)
    mean, variance, part = mean + waited[0], variance + waited[1], copies / levels[DRAW]
    is_plain = not is_thin and not has_masses
    if is_plain and (mean - freedom) * part < _NEGLIGIBLE_BIAS * math.sqrt(2 * freedom * part):
        mean, variance = freedom, 2 * freedom
    moments = mean * part, variance * part, most_mean * part, most_variance * part
    return Sums(statistic * part, g_squared * part, *moments, ceiling * part)


@inlined
def _deviate(
    test: TableTest, statistic: float, mean: float, variance: float, between: float
) -> float:
    """`between` is the part of the statistic that the differences between draws explain."""
    # The chi-squared distribution with the same two moments: shifted if the variance is small,
    # since the margins of thin strata force some of the statistic, and stretched if it is large.
    stretch = max(variance / (2 * mean), 1.0)
    freedom = variance / (2 * stretch**2)
    ratio = 1 + (statistic - between - mean) / (stretch * freedom)
    bias = resampling_bias(test.is_redrawn, mean) / (stretch * freedom)
    # The variance's own degrees of freedom, for each of the statistic's, as a reciprocal.
    effect, doubt = 1.0, 0.0
    if len(test.survey.terms):
        effect, design_freedom = design_effect(test.survey)
        freedom, doubt = min(freedom, design_freedom), 1 / test.survey.degrees_of_freedom
    if between > 1e-9:
        # Meng and Rubin's rule (1992) for pooling likelihood ratios.
        draws = test.crosstab.data.levels[DRAW]
        increase = (draws + 1) / (draws - 1) * between / mean
        total = effect + increase
        effect, doubt = total, doubt * (effect / total) ** 2 + (increase / total) ** 2 / (draws - 1)
    corrected = ratio / effect - bias
    if corrected < 1e-9:
        return 0.0
    return recorded_f_z(test.last, corrected, freedom, freedom / doubt if doubt else np.inf)
