"""From data, and a graph that is given or learnt, to a total effect."""

import numpy as np

from core.analysis.discover import run_plan
from core.analysis.effect_basis import Basis, basis_of, plain_names
from core.analysis.effect_window import deep_enough, in_blocks, in_window, without_overridden
from core.data.prepare import Prepared, prepare
from core.data.sample import QUICK_CELLS, check_dataset, summarise
from core.data.table import MatrixFile, Table
from core.effects.answer import answer
from core.effects.assessment import assess, check_adjustment
from core.effects.choice import check_estimator
from core.effects.finding import Query
from core.effects.identification import finding_of
from core.effects.question import Question, matrix_question, rows_question
from core.io.inputs import load
from core.models.base import check_known, check_variable_count
from core.models.effects import Effect, EffectRequest
from core.models.errors import InvalidInput, quoted
from core.models.inputs import RowOptions
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.search.plan import check_method, make_plan, reading_of, sample_for


def check_effects(request: EffectRequest, context: Context) -> None:
    basis = basis_of(request, context)
    dataset = load(basis.input, context)
    reading = reading_of(basis.method) if basis.method else "auto"
    names = check_dataset(dataset, basis.input, reading, context)
    if left_out := sorted({request.treatment, request.outcome} & {*dataset.names} - {*names}):
        message = (
            f"{quoted(left_out)} must be among the variables, but are left out or have another "
            "role. By default, constant columns, identifiers and dates are left out."
        )
        raise InvalidInput("unknown_variables", message, left_out)
    _check_names(request, basis, names)
    source = deep_enough(request, basis.input, basis.graph)
    options = source if isinstance(source, RowOptions) else RowOptions()
    if options.time and options.time.lags != "auto":
        check_variable_count(len(names) * (1 + options.time.lags), context.limits)
    if basis.method:
        check_method(basis.method, basis.knowledge, names, isinstance(dataset, Table))
    elif basis.graph:
        common = (options.context,) if options.context else ()
        asked = in_window(request, common)
        query = Query(asked.treatment, asked.outcome, lag=request.lag or 0, common=common)
        check_adjustment(asked, finding_of(basis.graph, query))
    if not isinstance(dataset, Table) or dataset.values.size <= QUICK_CELLS:
        _question(request, prepare(dataset, basis.input, "auto", context))


def effects(request: EffectRequest, context: Context) -> Effect:
    basis, plan, found, reusable = basis_of(request, context), None, None, None
    if basis.method:
        searched = sample_for(basis.input, basis.method, context)
        _check_names(request, basis, searched.rows.variables if searched.rows else searched.names)
        plan = make_plan(searched, basis.method, basis.knowledge, context)
        found = basis.discovery or run_plan(plan, context)
        # A named test or score may read the columns its own way, but the effect is in their units.
        reusable = searched if reading_of(basis.method) == "auto" else None
    graph = found.graph if found else basis.graph
    source = deep_enough(request, basis.input, graph)
    dataset, source, warnings = without_overridden(request, load(source, context), source, graph)
    prepared = prepare(dataset, source, "auto", context)
    sample = reusable if reusable and source is basis.input else summarise(prepared, context)
    _check_names(request, basis, sample.rows.variables if sample.rows else sample.names)

    common = tuple(sample.names[sample.givens.n_timed :]) if sample.givens else ()
    asked = in_window(request, common)
    question = _question(asked, prepared)
    assessment = assess(asked, graph, plan, common, context)
    warnings += [each for each in (found.warnings if found else ()) if each not in sample.warnings]
    assessment = assessment._replace(warnings=[*warnings, *assessment.warnings])
    effect = answer(asked, in_blocks(sample, request.lag or 0), question, assessment, context)
    if sample.givens and sample.givens.lags is not None:
        effect.treatment, effect.lag = request.treatment, request.lag or 0
    if found is None:
        return effect
    effect.sample.choice = found.sample.choice
    learnt = {"graph": found.graph, "method": found.method, "knowledge": basis.knowledge}
    return effect.model_copy(update=learnt | {"seed": request.seed})


def _check_names(request: EffectRequest, basis: Basis, names: list[str]) -> None:
    if basis.graph:
        check_known(basis.graph.nodes, names, "graph")
        names = basis.graph.nodes
    check_known([request.treatment], names, "treatment")
    check_known([request.outcome], names, "outcome")
    check_known(plain_names(request.adjust or [], basis.input), names, "adjust")


def _question(request: EffectRequest, prepared: Prepared | MatrixFile) -> Question:
    if isinstance(prepared, MatrixFile):
        is_correlation = np.allclose(prepared.matrix.diagonal(), 1)
        question = matrix_question(request, prepared.names, is_correlation)
    else:
        question = rows_question(request, prepared.rows, list(prepared.options.types))
    check_estimator(request, question, isinstance(prepared, Prepared))
    return question


EFFECTS = Analysis(
    "effects",
    "Estimate a total effect",
    EffectRequest,
    Effect,
    check_effects,
    effects,
    graphs=lambda result: {"graph": result.graph} if result.graph else {},
)
