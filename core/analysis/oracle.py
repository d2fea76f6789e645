"""PC on independence statements, or on a DAG's d-separations."""

import time

from core import __version__
from core.analysis import describe
from core.analysis.plan import Problems, check_method
from core.context import Context
from core.errors import InvalidInput
from core.models.discovery import DiscoverRequest, Discovery, SearchStats
from core.models.inputs import OracleInput
from core.models.knowledge import Knowledge
from core.models.methods import PC, Method
from core.models.sample import SampleSummary
from core.search.conflicts import conflicts
from core.search.pc import pc
from core.stats.oracles import Oracle, oracle_for

_BUDGET = 2**22


def check_oracle(source: OracleInput, method: Method, knowledge: Knowledge | None) -> Oracle:
    if not isinstance(method, PC):
        message = f"`{method.name}` needs data to score; the input `{source.type}` is for PC only."
        raise InvalidInput("method_not_applicable", message)
    oracle = oracle_for(source)
    check_method(method, knowledge, oracle.names)
    return oracle


def discover_by_oracle(
    source: OracleInput, request: DiscoverRequest, context: Context
) -> Discovery:
    started = time.perf_counter()
    oracle = check_oracle(source, request.method, request.knowledge)
    assert isinstance(request.method, PC)
    depths = (depth for depth in (request.method.max_depth, oracle.max_given) if depth is not None)
    bounded = request.method.model_copy(update={"max_depth": min(depths, default=None)})
    problems, keep_sets = (
        Problems(oracle.names, request.knowledge),
        "separating_sets" in request.include,
    )
    found = problems.solve(
        lambda problem: pc(problem, oracle.build, _BUDGET, bounded, context, keep_sets)
    )
    assert found.evidence
    sets = describe.separating_sets(found.evidence.separations, oracle.names, has_p_values=False)
    return Discovery(
        graph=describe.describe_graph(found, problems.full, None, context),
        method=request.method,
        sample=SampleSummary(),
        conflicts=conflicts(found.clashes, problems.full),
        warnings=found.warnings,
        version=__version__,
        separating_sets=sets if keep_sets else None,
        faithful=oracle.is_faithful(context) if oracle.is_faithful else None,
        stats=SearchStats(ci_tests=found.evidence.ci_tests, seconds=time.perf_counter() - started),
    )
