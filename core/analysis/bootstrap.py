"""A search repeated on resamples, to see which edges hold."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from core.analysis.check import included_fit
from core.analysis.discover import check_discover, run_plan
from core.data.sample import resampler
from core.graph.pag.graph import Pag
from core.graph.pdag.graph import Pdag
from core.io.inputs import check_scheme
from core.models.base import Notice
from core.models.errors import InvalidInput
from core.models.graph import ConsensusGraph
from core.models.stability import BootstrapRequest, PairShares, Scheme, Stability
from core.runtime.arrays import Ints
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.runtime.repeated import Repeated, Work
from core.search.consensus import consensus, count_marks, named_shares, pag_consensus
from core.search.describe import kind_found, shown_edges
from core.search.plan import Plan, make_plan, sample_for
from core.search.space import SearchSpace
from core.search.together import Together

# A resample's outcome is one of these bytes, then its edge list or the reason that it failed.
_RAN, _FAILED = b"+", b"-"
# Each pair's shares, seen from either end.
Shares = dict[tuple[int, int], dict[str, float]]


def _check(request: BootstrapRequest, context: Context) -> None:
    check_discover(request, context)
    check_scheme(request.input, request.scheme, context)


def _start(request: BootstrapRequest, context: Context) -> Work[Stability]:
    sample = sample_for(request.input, request.method, context)
    plan = make_plan(sample, request.method, request.knowledge, context)
    source = resampler(plan.sample or sample, request.scheme)
    nested, together = context.nested(), Together(plan)

    def search_resamples(indices: range) -> list[bytes]:
        drawn, outcomes = {}, {}
        for index in indices:
            # Seeded by its index, a resample is the same wherever it runs.
            try:
                drawn[index] = source.draw(np.random.default_rng([request.seed, index]))
            except InvalidInput as error:
                outcomes[index] = _FAILED + error.message.encode()
        for index, edges in zip(drawn, together.edges([*drawn.values()], nested), strict=True):
            outcomes[index] = _RAN + edges.astype("<i2").tobytes()
        return [outcomes[index] for index in indices]

    merge = partial(_merge, request, plan, source.scheme, context)
    return Work(search_resamples, merge, together.size)


def _merge(
    request: BootstrapRequest,
    plan: Plan,
    scheme: Scheme,
    context: Context,
    outcomes: Sequence[bytes],
) -> Stability:
    ran = [outcome[1:] for outcome in outcomes if outcome.startswith(_RAN)]
    failures = [outcome[1:].decode() for outcome in outcomes if outcome.startswith(_FAILED)]
    if not ran:
        raise InvalidInput("resamples_failed", f"No resample could be analysed. {failures[0]}")

    full, space = run_plan(plan, context, request.include), plan.space
    names = space.names
    pairs, counts = count_marks(np.frombuffer(b"".join(ran), "<i2").reshape(-1, 3), len(names))
    kept = counts.sum(axis=(1, 2)) / len(ran) >= request.threshold
    agree = pag_consensus if full.graph.kind == "pag" else consensus
    agreed = agree(pairs[kept], counts[kept], space)
    shares, warnings = _shares(pairs, counts, len(ran)), list(full.warnings)
    if failures:
        message = (
            f"{len(failures)} of {len(outcomes)} resamples could not be analysed, and the shares "
            f"leave them out. The first: {failures[0]}"
        )
        warnings.append(Notice(code="resamples_failed", message=message))
    fit = included_fit(request, plan, full.graph, warnings, context)
    listed = space.past_first(space.shown(pairs))
    return Stability(
        graph=full.graph,
        consensus=_described(agreed, shares, space),
        pairs=[
            PairShares(**ends, **shares[a, b])
            for ends, (a, b) in zip(space.named(listed), listed.tolist(), strict=True)
        ],
        scheme=scheme,
        threshold=request.threshold,
        resamples=len(outcomes),
        failed_resamples=len(failures),
        method=full.method,
        seed=request.seed,
        knowledge=request.knowledge,
        sample=full.sample,
        warnings=warnings,
        shifts=full.shifts,
        separating_sets=full.separating_sets,
        colliders=full.colliders,
        correlation=full.correlation,
        fit=fit,
    )


def _shares(pairs: Ints, counts: Ints, resamples: int) -> Shares:
    either_way = map(tuple, np.concatenate((pairs, pairs[:, ::-1])).tolist())
    seen = named_shares(np.concatenate((counts, counts.transpose(0, 2, 1))), resamples)
    return dict(zip(either_way, seen, strict=True))


def _described(graph: Pdag | Pag, shares: Shares, space: SearchSpace) -> ConsensusGraph:
    shown = shown_edges(graph, space)
    edges = [
        edge | {"shares": shares[a, b]}
        for edge, (a, b, _) in zip(space.typed(shown), shown.tolist(), strict=True)
    ]
    kind = kind_found(graph, space, is_class=False)
    return ConsensusGraph.model_validate(
        {"kind": kind, "nodes": space.variables, "edges": edges, "lags": space.lags}
    )


bootstrap = Repeated("resamples", lambda request: request.resamples, _start)

BOOTSTRAP = Analysis(
    "bootstrap",
    "See how well each edge withstands resampling",
    BootstrapRequest,
    Stability,
    _check,
    bootstrap,
    graphs=lambda result: {"graph": result.graph, "consensus": result.consensus},
)
