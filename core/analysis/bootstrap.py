"""A search repeated on resamples, to see which edges hold."""

from collections.abc import Callable, Sequence

import numpy as np

from core.analysis.consensus import consensus, tally_pairs
from core.analysis.definition import Analysis, Spread
from core.analysis.describe import kind_found
from core.analysis.discover import check_discover, run_plan
from core.analysis.plan import Plan, make_plan, reading_of
from core.context import Context
from core.data.sample import Resampler, check_scheme, reduce, resampler
from core.errors import InvalidInput
from core.graph.named import to_model
from core.graph.pdag import edge_list
from core.models.base import Notice
from core.models.stability import BootstrapRequest, PairShares, Stability

# A resample's outcome is one of these bytes, then its edge list or the reason that it failed.
_RAN, _FAILED = b"+", b"-"


def _check(request: BootstrapRequest, context: Context) -> None:
    check_discover(request, context)
    check_scheme(request.input, request.scheme, context)


def _prepare(request: BootstrapRequest, context: Context) -> tuple[Plan, Resampler]:
    sample = reduce(request.input, reading_of(request.method), context)
    return make_plan(sample, request.method, request.knowledge), resampler(sample, request.scheme)


def _start(request: BootstrapRequest, context: Context) -> Callable[[int], bytes]:
    plan, source = _prepare(request, context)
    nested = context.nested()

    def search_resample(index: int) -> bytes:
        # Seeded by its index, a resample is the same wherever it runs.
        try:
            statistics = source.draw(np.random.default_rng([request.seed, index]))
        except InvalidInput as error:
            return _FAILED + error.message.encode()
        return _RAN + edge_list(plan.search(statistics, nested).graph).astype("<i2").tobytes()

    return search_resample


def _merge(request: BootstrapRequest, outcomes: Sequence[bytes], context: Context) -> Stability:
    ran = [outcome[1:] for outcome in outcomes if outcome.startswith(_RAN)]
    failures = [outcome[1:].decode() for outcome in outcomes if outcome.startswith(_FAILED)]
    if not ran:
        raise InvalidInput("resamples_failed", f"No resample could be analysed. {failures[0]}")
    plan, source = _prepare(request, context)
    full, problem = run_plan(plan, context, request.include), plan.problems.full
    names = problem.names
    pairs, counts = tally_pairs(np.frombuffer(b"".join(ran), "<i2").reshape(-1, 3), problem)
    shares = np.column_stack((counts.sum(axis=1), counts)) / len(ran)
    kept = shares[:, 0] >= request.threshold
    agreed = consensus(pairs[kept], counts[kept], problem)
    warnings = list(full.warnings)
    if failures:
        message = (
            f"{len(failures)} of {len(outcomes)} resamples could not be analysed, and the shares "
            f"leave them out. The first: {failures[0]}"
        )
        warnings.append(Notice(code="resamples_failed", message=message))
    return Stability(
        graph=full.graph,
        consensus=to_model(agreed, names, kind_found(agreed, problem, is_class=False)),
        pairs=[
            PairShares(
                source=names[a],
                target=names[b],
                adjacent=adjacent,
                forward=forward,
                backward=backward,
                undirected=undirected,
            )
            for (a, b), (adjacent, forward, backward, undirected) in zip(
                pairs.tolist(), shares.tolist(), strict=True
            )
        ],
        scheme=source.scheme,
        threshold=request.threshold,
        resamples=len(outcomes),
        failed_resamples=len(failures),
        method=full.method,
        sample=full.sample,
        warnings=warnings,
        separating_sets=full.separating_sets,
        correlation=full.correlation,
    )


bootstrap = Spread("resamples", lambda request: request.resamples, _start, _merge)

BOOTSTRAP = Analysis(
    "bootstrap",
    "See how well each edge withstands resampling",
    BootstrapRequest,
    Stability,
    _check,
    bootstrap,
)
