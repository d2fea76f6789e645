"""What the benchmarks of time and contexts share: a search on an array, and a peer's."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.autoregressions import Link
from core.analysis.discover import discover
from core.data.table import Table
from core.models.discovery import DiscoverRequest, Discovery
from core.models.graph import AnyGraph
from core.runtime.arrays import Floats
from core.runtime.context import Context, MemoryDatasets


def stored(rows: Floats, columns: dict[str, Any] | None = None) -> tuple[dict[str, Any], Context]:
    """An input whose variables are x0, x1, ..., with any further `columns`."""
    columns, context = columns or {}, Context(datasets=MemoryDatasets(), cores=lambda: 1)
    names = [*(f"x{v}" for v in range(rows.shape[1])), *columns]
    table = Table.from_numbers(names, np.array([*rows.T, *columns.values()], np.float64).T)
    return {"type": "dataset", "id": context.datasets.save(table)}, context


def search(
    rows: Floats,
    method: Any,
    columns: dict[str, Any] | None = None,
    knowledge: Any = None,
    **options: Any,
) -> Discovery:
    source, context = stored(rows, columns)
    fields = {"input": source | options, "method": method, "knowledge": knowledge}
    return discover(DiscoverRequest.model_validate(fields), context)


def links_of(graph: AnyGraph) -> set[Link]:
    """An undirected edge is a link each way."""
    ends = [(int(e.source[1:]), int(e.target[1:]), e.lag or 0, e.type) for e in graph.edges]
    turned = {(b, a, lag) for a, b, lag, kind in ends if kind == "undirected"}
    return {(a, b, lag) for a, b, lag, _ in ends} | turned


def ask_peer(python: str, peer: str, cases: Sequence[tuple[Floats, Any]]) -> list[dict[str, Any]]:
    """For each case of rows and an option: the `links` found, and the CPU `seconds`."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "cases.npz", *(part for case in cases for part in case))
        command = [python, "-m", "benchmarks.structured_peers", peer, str(path)]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=one_thread).stdout
    return [found | {"links": set(map(tuple, found["links"]))} for found in json.loads(printed)]
