"""Our side of the comparison, from rows in memory to the finished result: TASK ROWS.npy"""

import sys
from typing import Any

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np

from benchmarks.timing import RESAMPLES, Marks, Rows, names_for, report
from core.analysis.registry import ANALYSES
from core.data.table import Table
from core.graph.named import from_model
from core.models.stability import Stability
from core.runtime.context import Context

# Each is the work that the peer does: one test or score, every subset, two phases, and as many
# restarts. Nothing is left to a default that adapts to the data.
_FISHER_Z = {"name": "pc", "test": "fisher_z", "alpha": 0.01}
METHODS: dict[str, dict[str, Any]] = {
    "pc": {**_FISHER_Z, "exhaustive": True},
    "ges": {"name": "ges", "score": "gaussian", "penalty": 1, "turning": False},
    "boss": {"name": "boss", "score": "gaussian", "penalty": 2, "restarts": 20},
    "boss_once": {"name": "boss", "score": "gaussian", "penalty": 2, "restarts": 0},
    "boss_spline": {"name": "boss", "score": "spline", "penalty": 2, "restarts": 0},
    "bootstrap": _FISHER_Z,
    "pc_g2": {"name": "pc", "test": "g2", "alpha": 0.01, "exhaustive": True},
    "ges_discrete": {"name": "ges", "score": "discrete", "penalty": 1, "turning": False},
    "boss_discrete": {"name": "boss", "score": "discrete", "penalty": 1, "restarts": 0},
    **{f"default_{name}": {"name": name} for name in ("pc", "ges", "boss")},
}


def request_for(task: str, dataset_id: str) -> tuple[str, dict[str, Any]]:
    """The route, and the body."""
    body = {"input": {"type": "dataset", "id": dataset_id}, "method": METHODS[task]}
    if task == "bootstrap":
        return task, {**body, "resamples": RESAMPLES}
    return "discover", body


def analyse(task: str, rows: Rows) -> Any:
    context = Context(may_fork=True)
    kind, body = request_for(task, context.datasets.save(Table.from_numbers(names_for(rows), rows)))
    return ANALYSES[kind].run(ANALYSES[kind].request.model_validate(body), context)


def to_marks(result: Any) -> Marks:
    if not isinstance(result, Stability):
        return from_model(result.graph).marks
    shares = np.zeros((len(result.graph.nodes),) * 2)
    for pair in result.pairs:
        shares[int(pair.source[1:]), int(pair.target[1:])] = pair.adjacent
    return shares + shares.T


if __name__ == "__main__":
    task, path = sys.argv[1:]
    report((lambda rows: analyse(task, rows), to_marks), path)
