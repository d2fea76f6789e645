"""Hidden causes in time and in contexts: python -m benchmarks.hidden_series"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np
from tabulate import tabulate

from benchmarks.worlds import WEIGHTS, weights_of
from core.analysis.compare import compare
from core.analysis.simulate import draw
from core.data.simulation import draw_world
from core.data.table import Table
from core.models.evaluation import CompareRequest, Simulation
from core.runtime.context import Context

METHODS = ("boss", "boss_fci", "fci")
SEEDS, ROWS, CONTEXTS = 50, 2000, 3

# The input and the truth of a comparison.
Case = dict[str, Any]


def _simulation(hidden: int, lags: int) -> Simulation:
    size = {"n_variables": 10, "hidden": hidden, "n_edges": 3 * (10 + hidden) // 2, "n": ROWS}
    return Simulation.model_validate(size | WEIGHTS | {"lags": lags})


def series(hidden: int, random: np.random.Generator, context: Context) -> Case:
    drawn = draw(_simulation(hidden, 2), random, context)
    return {"input": {"type": "dataset", "id": drawn.dataset_id, "time": {}}, "truth": drawn.truth}


def groups(hidden: int, random: np.random.Generator, context: Context) -> Case:
    """Each context but the first moves two of the variables, hidden or not, by one deviation."""
    world = draw_world(_simulation(hidden, 0), random, context)
    total, observed = len(world.names), len(world.values)
    weights, shifts = weights_of(world), np.zeros((CONTEXTS, total))
    for row in shifts[1:]:
        row[random.choice(total, 2, replace=False)] = 1
    codes = np.arange(ROWS) % CONTEXTS
    rows = (random.standard_normal((ROWS, total)) + shifts[codes]) @ np.linalg.inv(
        np.eye(total) - weights
    )
    table = Table.from_numbers(
        [*world.names[:observed], "group"], np.column_stack((rows[:, :observed], codes))
    )
    edges = [{"source": world.names[a], "target": world.names[b]} for a, b in np.argwhere(weights)]
    source = {"type": "dataset", "id": context.datasets.save(table), "context": "group"}
    return {"input": source, "truth": {"nodes": world.names, "edges": edges}}


def figures(make: Callable[[np.random.Generator, Context], Case]) -> Iterator[str]:
    """For each method, the arrows that name a true and a false cause, in the mean data set."""
    counts = np.zeros((len(METHODS), 2))
    for seed in range(SEEDS):
        context = Context().nested()
        case = make(np.random.default_rng(seed), context)
        request = CompareRequest.model_validate(case | {"methods": METHODS}, from_attributes=True)
        found = compare(request, context)
        for row, result, metrics in zip(counts, found.results, found.metrics or (), strict=True):
            arrows = sum(edge.type == "directed" for edge in result.graph.edges)
            row += arrows * np.array([1 - metrics.false_causes, metrics.false_causes])
    return (f"{true:.1f} / {false:.1f}" for true, false in counts / SEEDS)


def main() -> None:
    rows = [
        (f"{kind.__name__}, {hidden} hidden", *figures(partial(kind, hidden)))
        for kind in (series, groups)
        for hidden in (3, 0)
    ]
    print(tabulate(rows, ("true / false causes", *METHODS), "github"))


if __name__ == "__main__":
    main()
