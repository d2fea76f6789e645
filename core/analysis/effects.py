"""From data, and a graph that is given or learnt, to a total effect."""

import numpy as np

from core.analysis.discover import run_plan
from core.analysis.effect_basis import Basis, basis_of
from core.data.prepare import Prepared, prepare
from core.data.sample import QUICK_CELLS, check_dataset, summarise
from core.data.table import MatrixFile, Table
from core.effects.answer import answer
from core.effects.assessment import assess, check_adjustment
from core.effects.choice import check_estimator
from core.effects.finding import Query
from core.effects.identification import finding_of
from core.effects.question import Question, matrix_question, rows_question
from core.io.inputs import load, sample_from
from core.models.base import check_known
from core.models.effects import Effect, EffectRequest
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.search.plan import check_method, make_plan, reading_of


def check_effects(request: EffectRequest, context: Context) -> None:
    basis = basis_of(request, context)
    dataset, reading = (
        load(basis.input, context),
        reading_of(basis.method) if basis.method else "auto",
    )
    names = check_dataset(dataset, basis.input, reading, context)
    _check_names(request, basis, names)
    if basis.method:
        check_method(basis.method, basis.knowledge, names)
    elif basis.graph:
        check_adjustment(
            request, finding_of(basis.graph, Query(request.treatment, request.outcome))
        )
    if not isinstance(dataset, Table) or dataset.values.size <= QUICK_CELLS:
        _question(request, prepare(dataset, basis.input, "auto", context))


def effects(request: EffectRequest, context: Context) -> Effect:
    basis = basis_of(request, context)
    # A named test or score may read the columns its own way, but the effect is in their units.
    prepared = prepare(load(basis.input, context), basis.input, "auto", context)
    sample = summarise(prepared, context)
    _check_names(request, basis, sample.names)
    question = _question(request, prepared)
    if basis.method is None:
        return answer(
            request, sample, question, assess(request, basis.graph, None, context), context
        )

    reading = reading_of(basis.method)
    searched = sample if reading == "auto" else sample_from(basis.input, reading, context)
    plan = make_plan(searched, basis.method, basis.knowledge, context)
    found = basis.discovery or run_plan(plan, context)
    assessment = assess(request, found.graph, plan, context)
    warnings = [each for each in found.warnings if each not in sample.warnings]
    assessment = assessment._replace(warnings=[*warnings, *assessment.warnings])
    effect = answer(request, sample, question, assessment, context)
    learnt = {"graph": found.graph, "method": found.method, "knowledge": basis.knowledge}
    return effect.model_copy(update=learnt | {"seed": request.seed})


def _check_names(request: EffectRequest, basis: Basis, names: list[str]) -> None:
    if basis.graph:
        check_known(basis.graph.nodes, names, "graph")
        names = basis.graph.nodes
    check_known([request.treatment], names, "treatment")
    check_known([request.outcome], names, "outcome")
    check_known(request.adjust or (), names, "adjust")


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
