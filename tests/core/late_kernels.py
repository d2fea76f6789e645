"""Run as a program: prints each kernel that some request needs and the warm-up did not reach."""

import gc
from itertools import product

import numpy as np

from core.analysis.registry import ANALYSES
from core.analysis.warming import warm_steps
from core.data.table import Table
from core.runtime.context import Context
from core.runtime.kernel_cache import KernelCache
from core.search.registry import SEARCHES
from tests.service.workloads import chain_rows, hidden_factor

NAMES = [*"ABCDE"]
CHAIN = {"nodes": NAMES, "edges": [{"source": a, "target": b} for a, b in ("AB", "BC", "CD", "DE")]}


def loaded():
    caches = ((item, vars(item).get("_cache")) for item in gc.get_objects() if _is_compiled(item))
    return {
        f"{kernel.py_func.__module__}.{kernel.__name__}{signature}"
        for kernel, cache in caches
        if isinstance(cache, KernelCache)
        for signature in kernel.signatures
    }


def _is_compiled(item):
    return hasattr(type(item), "get_call_template")


def sources(context):
    def stored(values, **options):
        table = Table.from_numbers([*NAMES, "G"], np.column_stack((values, np.arange(400.0) % 40)))
        return {"type": "dataset", "id": context.datasets.save(table), **options}

    numbers = chain_rows(400, 5)
    levels, gaps, curves = np.digitize(numbers, [-1, 1]), numbers.copy(), numbers.copy()
    gaps[::7, 1], curves[:, 4] = np.nan, numbers[:, 3] ** 2 + numbers[:, 4] / 4
    categories = {"types": dict.fromkeys(NAMES, "categorical")}
    for values in (numbers, gaps, curves, np.exp(numbers), levels):
        yield stored(values, variables=NAMES)
    yield stored(levels, variables=NAMES, **categories)
    for design in ("clusters", "weights"):
        yield stored(numbers, **{design: "G"})
        yield stored(levels, **{design: "G"}, **categories)


def requests(context):
    inputs = list(sources(context))
    for source, name in product(inputs, SEARCHES):
        yield "discover", {"input": source, "method": {"name": name}, "include": ["fit"]}
    for source in inputs:
        yield "check", {"input": source, "graph": CHAIN}
        yield "bootstrap", {"input": source, "resamples": 2}
        yield "compare", {"input": source, "truth": CHAIN}
        yield "discover", {"input": source, "method": {"name": "pc", "orient": "asymmetry"}}
    plain = inputs[0]
    for name, option in product(SEARCHES, ({"time": {"lags": 2}}, {"context": "G"})):
        yield "discover", {"input": plain | option, "method": {"name": name}}
    for option in ({"colliders": "sepset"}, {"colliders": "majority"}, {"skeleton": "original"}):
        yield "discover", {"input": plain, "method": {"name": "pc", **option}}
    yield "discover", {"input": plain, "method": {"name": "fci", "variant": "rfci"}}
    yield "effects", {"input": plain, "treatment": "A", "outcome": "C"}
    yield "monte-carlo", {"simulation": {"n_variables": 6, "n": 200}, "replications": 2}
    # Large levels are shared among threads, and closed by kernels of their own.
    yield "discover", hidden_factor(14)
    loadings = np.random.default_rng(0).uniform(0.5, 0.9, 60)
    matrix = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    yield "discover", {"input": hidden_factor(60)["input"] | {"matrix": matrix.tolist(), "n": 500}}


if __name__ == "__main__":
    for step in warm_steps():
        step()
    known, context = loaded(), Context()
    assert known
    for kind, request in requests(context):
        ANALYSES[kind].run(ANALYSES[kind].request.model_validate(request), context)
    print(*sorted(loaded() - known), sep="\n", end="")
