"""What an interval must add because the graph was learnt from the same data.

The search is repeated on resamples, and each graph's adjustment sets are fitted on all the rows.
The interval reaches as far as the intervals of several resamples do.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from core.data.sample import resampler
from core.effects.finding import Finding, Names, Query
from core.effects.identification import finding_of
from core.models.effects import Interval
from core.models.errors import InvalidInput
from core.runtime.context import Context
from core.search.givens import plain_graph
from core.search.plan import Plan

RESAMPLES = 20
# A value that fewer resamples reach is left out. `benchmarks.effects` measures the result.
SUPPORT = 4
# A resample's graph that leaves the effect open is asked for this many of its possibilities.
MOST_POSSIBILITIES = 32
# A resample's search is cut short. A rougher search errs more, which tends to widen the interval.
MOST_RESTARTS, MOST_CURVED_RESTARTS = 3, 0

# The adjustment sets that one graph allows. None stands for the outcome's coming first.
Allowed = list[Names | None]


def resampled_sets(plan: Plan, query: Query, seed: int, context: Context) -> list[Allowed]:
    """Those of each resample that could be analysed."""
    assert plan.sample
    draw, nested = resampler(plan.sample, "auto").draw, context.nested()
    most = MOST_CURVED_RESTARTS if plan.sample.reading == "curves" else MOST_RESTARTS
    if dict(plan.method).get("restarts", 0) > most:
        plan = replace(plan, method=plan.method.model_copy(update={"restarts": most}))

    def search(index: int) -> Allowed:
        context.progress("resamples", index, RESAMPLES)
        try:
            found = plan.search(draw(np.random.default_rng([seed, index])), nested)
            return _allowed(finding_of(plain_graph(found.graph, plan.space), query))
        except InvalidInput:
            return []

    return [sets for sets in context.map(search, range(RESAMPLES)) if sets]


def _allowed(finding: Finding) -> Allowed:
    if finding.verdict == "open":
        return [each.adjustment for each in islice(finding.possibilities(), MOST_POSSIBILITIES)]
    if finding.verdict == "confounded":
        # A hidden cause may explain none of the association, or all of it.
        return [None, finding.adjustment]
    return [None if finding.verdict == "reversed" else finding.adjustment]


def hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def widened(own: Sequence[Interval], resampled: Iterable[Sequence[Interval]]) -> Interval:
    """`own` are the intervals that the sample's graph allows, and the rest each resample's."""
    reaches = [hull(intervals) for intervals in resampled if intervals]
    if len(reaches) < SUPPORT:
        return hull([*own, *reaches])
    lows, highs = map(sorted, zip(*reaches, strict=True))
    return hull([*own, (lows[SUPPORT - 1], highs[-SUPPORT])])
