"""What contexts add to a search: known interventions, edges mended and directed, and shifts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from core.data.moments.matrix import Moments
from core.data.sample import Sample
from core.data.statistics import Statistics
from core.graph.knowledge.constraints import Constraints, to_class
from core.graph.pdag.equivalence import extension, new_dor_tarsi
from core.graph.pdag.graph import Pdag, from_marks
from core.models.discovery import Shift
from core.models.methods import Method
from core.runtime.arrays import Bools
from core.runtime.context import Context
from core.search.contexts.directions import direct_lines
from core.search.contexts.families import Families
from core.search.contexts.pags import PagFamilies, pag_in_contexts
from core.search.contexts.regimes import own_tests, refuted_causes
from core.search.contexts.shifts import find_shifts
from core.search.contexts.slopes import mend
from core.search.definition import Task
from core.search.registry import SEARCHES
from core.search.space import Found, SearchSpace
from core.stats.fit import cost_of_class
from core.stats.gaussian.bic import regime_bic
from core.stats.gaussian.interventional import TOLERANCE, regimes_of
from core.stats.interface import Score
from core.stats.invariance import Observed
from core.stats.registry import AUTO_TESTS

Widen = Callable[[SearchSpace], SearchSpace]
# Runs a task, once each space of its plan has been widened.
Run = Callable[[Task, Widen], Found]


def search_in_contexts(
    run: Run, task: Task, sample: Sample, statistics: Statistics, method: Method, context: Context
) -> Found:
    """The graph has an arrow from the context to every variable, which users never see."""
    space, rows = task.space, sample.rows
    assert rows
    assert space.contexts
    targets, options = space.contexts.targets, dict(method)
    observed = _observed(sample, statistics, method)
    inflation = max(rows.n / statistics.n_score, 1.0)
    if SEARCHES[method.name].allows_hidden:
        return pag_in_contexts(run(task, lambda space: space), observed, space, inflation, context)
    refuted = np.zeros_like(space.constraints.allowed)
    is_scored = bool(targets.any() and task.score and options["score"] != "spline")
    if is_scored and isinstance(statistics, Moments) and (statistics.leading[:-1] == 1).all():
        assert task.score
        regimes = regimes_of(statistics, rows, targets, context.limits)
        build = partial(regime_bic, regimes, options["penalty"], statistics.n_score)
        task = replace(
            task, score=replace(task.score, build=build, tolerance=TOLERANCE * statistics.n_score)
        )
        # Free shifts can lead a greedy search astray, so it also runs as GIES does, with none.
        widenings = [partial(_with_indicators, targets, may_shift) for may_shift in (False, True)]
        found = min((run(task, widen) for widen in widenings), key=partial(_cost, build()))
        assert isinstance(found.graph, Pdag)
        graph = _narrowed(found.graph, widenings[0](space).constraints, space)
    else:
        if targets.any():
            name = options.get("test", AUTO_TESTS[sample.reading])
            refuted = refuted_causes(sample, statistics, name, space)
            if task.test:
                task = replace(task, own_tests=own_tests(sample, statistics, name))
        # The experiment outranks the search's colliders.
        is_scored, found = False, run(task, partial(_without_arrows, refuted))
        space = _without_arrows(refuted, space)
        assert isinstance(found.graph, Pdag)
        graph = found.graph
        if not space.constraints.required[-1, : len(space.variables)].all():
            graph = _narrowed(graph, None, space)
    if (dag := extension(graph)) is None:
        return replace(found, graph=graph)

    families = Families(graph, observed)
    # Setting a variable changes the slopes around it, which is no sign of a missing edge.
    if not targets.any():
        graph, added = mend(graph, families, space, inflation, context)
        if evidence := found.evidence:
            for (a, b), z in added.items():
                evidence.least_z[a, b] = evidence.least_z[b, a] = z
    plain = from_marks(graph.marks)
    if is_scored:
        to_class(plain := dag, space.constraints, new_dor_tarsi(len(space.names)))
    direct_lines(graph, families, space, inflation, context)
    closed = (plain.marks | refuted) & ~graph.marks & graph.marks.T
    return replace(found, graph=graph, intervened=np.argwhere(closed.T))


def shifts_of(
    found: Found, space: SearchSpace, sample: Sample | None, method: Method, context: Context
) -> list[Shift] | None:
    if not (sample and space.contexts):
        return None
    graph, observed = found.graph, _observed(sample, sample.statistics, method)
    families = (
        Families(graph, observed)
        if isinstance(graph, Pdag)
        else PagFamilies(graph, observed, space)
    )
    return find_shifts(families, space, context)


def _observed(sample: Sample, statistics: Statistics, method: Method) -> Observed:
    assert sample.rows
    ranks = sample.reading == "ranks" or bool(dict(method).get("ranks"))
    return Observed.of(sample.rows, statistics.times, ranks)


def _without_arrows(arrows: Bools, space: SearchSpace) -> SearchSpace:
    allowed = space.constraints.allowed & ~arrows
    return replace(space, constraints=space.constraints._replace(allowed=allowed))


def _cost(score: Score, found: Found) -> float:
    assert isinstance(found.graph, Pdag)
    return cost_of_class(score, found.graph)


def _with_indicators(targets: Bools, may_shift: bool, space: SearchSpace) -> SearchSpace:
    """Each context is two nodes. One has a required arrow into its targets and no other, which
    keeps apart the DAGs whose scores differ. The other may shift any variable that was not set.
    """
    allowed, required, tier, _ = space.constraints
    first, (count, p) = len(tier) - 1, targets.shape
    nodes = np.minimum(np.arange(first + 2 * count), first)
    allowed, required = allowed[np.ix_(nodes, nodes)], required[np.ix_(nodes, nodes)]
    required[first:, :p] = np.vstack((targets, np.zeros_like(targets)))
    allowed[first:, :p] = np.vstack((targets, ~targets & may_shift))
    names = space.names[:-1] + [f"{space.names[-1]}={code}" for code in range(2 * count)]
    return replace(
        space, names=names, constraints=Constraints(allowed, required, tier[nodes], True)
    )


def _narrowed(graph: Pdag, known: Constraints | None, space: SearchSpace) -> Pdag:
    """The class that the `known` interventions leave, whatever other shifts the search saw.

    Those rest on a score's assumptions, so they are left to the tests of invariance.
    """
    first, p = len(space.names) - 1, len(space.variables)
    if (dag := extension(graph)) is not None:
        dag.marks[first:, :p] = known.required[first:, :p] if known else True
        graph = from_marks(dag.marks)
        to_class(graph, known or space.constraints, new_dor_tarsi(len(dag.degree)))
    marks = graph.marks[: first + 1, : first + 1].copy()
    marks[first, :p] = True
    return from_marks(marks)
