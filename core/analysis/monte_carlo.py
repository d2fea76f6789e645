"""Methods scored on many simulated data sets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.analysis.compare import compare
from core.analysis.simulate import check_simulation, draw
from core.models.base import Model, Notice
from core.models.errors import InvalidInput
from core.models.evaluation import (
    CompareRequest,
    MethodSummary,
    MonteCarloRequest,
    Study,
    StudyFigures,
    StudyRun,
)
from core.models.inputs import DatasetInput, Time
from core.runtime.arrays import Floats
from core.runtime.context import Context, MemoryDatasets
from core.runtime.definition import Analysis
from core.runtime.repeated import Repeated, Work

_TOO_DENSE = (
    "So many paths add up that some variables are nearly copies of others. Lower the edge "
    "probability."
)


class _Replication(Model):
    """A run for each method, or why there is none."""

    runs: list[StudyRun]
    failure: str | None = None


def check_monte_carlo(request: MonteCarloRequest, context: Context) -> None:
    check_simulation(request.simulation, context)


def _replicate(request: MonteCarloRequest, context: Context, index: int) -> list[StudyRun]:
    # The data set lasts only as long as its replication, which is the same wherever it runs.
    context = replace(context.nested(), datasets=MemoryDatasets())
    simulated = draw(request.simulation, np.random.default_rng([request.seed, index]), context)
    time = Time() if request.simulation.lags else None
    source = DatasetInput(type="dataset", id=simulated.dataset_id, time=time)
    fields = {"input": source, "methods": request.methods, "truth": simulated.truth}
    comparison = compare(CompareRequest.model_validate(fields, from_attributes=True), context)
    assert comparison.metrics is not None
    return [
        StudyRun(
            replication=index,
            method=result.method,
            method_index=at,
            ci_tests=result.stats.ci_tests,
            **dict(comparison.metrics[at]),
        )
        for at, result in enumerate(comparison.results)
    ]


def _outcome(request: MonteCarloRequest, context: Context, index: int) -> bytes:
    try:
        replication = _Replication(runs=_replicate(request, context, index))
    except InvalidInput as error:
        is_too_dense = error.code in ("duplicate_columns", "collinear_columns")
        replication = _Replication(runs=[], failure=_TOO_DENSE if is_too_dense else error.message)
    return replication.model_dump_json().encode()


def _start(request: MonteCarloRequest, context: Context) -> Work[Study]:
    check_simulation(request.simulation, context)
    outcome = partial(_outcome, request, context)
    return Work(lambda indices: list(map(outcome, indices)), partial(_merge, request))


def _merge(request: MonteCarloRequest, outcomes: Sequence[bytes]) -> Study:
    replications = [_Replication.model_validate_json(outcome) for outcome in outcomes]
    runs = [run for replication in replications for run in replication.runs]
    failures = [replication.failure for replication in replications if replication.failure]
    if not runs:
        message = f"No replication could be analysed. {failures[0]}"
        raise InvalidInput("replications_failed", message)
    warnings = []
    if failures:
        message = (
            f"{len(failures)} of {len(outcomes)} replications could not be analysed, and the "
            f"figures leave them out. The first: {failures[0]}"
        )
        warnings.append(Notice(code="replications_failed", message=message))
    methods = len(request.methods)
    summary = [_summarise(runs[at::methods]) for at in range(methods)]
    return Study(
        summary=summary,
        runs=runs,
        failed_replications=len(failures),
        warnings=warnings,
        seed=request.seed,
    )


def _summarise(runs: list[StudyRun]) -> MethodSummary:
    def figures(statistic: Callable[[Floats], float]) -> StudyFigures:
        columns = {name: [getattr(run, name) for run in runs] for name in StudyFigures.model_fields}
        return StudyFigures.model_validate(
            {
                name: None if None in column else statistic(np.array(column))
                for name, column in columns.items()
            }
        )

    def standard_error(column: Floats) -> float:
        return float(column.std(ddof=1)) / math.sqrt(len(column))

    return MethodSummary(
        method=runs[0].method,
        mean=figures(lambda column: float(column.mean())),
        standard_error=figures(standard_error) if len(runs) > 1 else None,
    )


monte_carlo = Repeated("replications", lambda request: request.replications, _start)

MONTE_CARLO = Analysis(
    "monte-carlo",
    "Score methods on many simulated data sets",
    MonteCarloRequest,
    Study,
    check_monte_carlo,
    monte_carlo,
)
