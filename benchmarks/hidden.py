"""Accuracy and time with hidden causes: python -m benchmarks.hidden [PEERS_PYTHON]"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np
from tabulate import tabulate

from benchmarks.timing import Marks, Rows, names_for
from benchmarks.worlds import weights_of, world
from core.analysis.discover import discover
from core.data.table import Table
from core.graph.named import edges_in
from core.graph.pag.ancestral import causes_in, mag_of_observed
from core.graph.pag.equivalence import pag_of
from core.graph.pag.graph import TAIL, pag_from_edges
from core.models.discovery import DiscoverRequest
from core.runtime.context import Context

# Observed and hidden variables, their mean degree, and the number of data sets.
SIZES = [(20, 4, 4, 20), (50, 10, 4, 8), (200, 20, 3, 4), (50, 0, 4, 8)]
OURS: dict[str, dict[str, Any]] = {
    "boss_fci": {"name": "boss_fci"},
    "fci": {"name": "fci", "test": "fisher_z"},
    "rfci": {"name": "fci", "test": "fisher_z", "variant": "rfci"},
}
# Each with the most variables that it is given. Beyond that, a run takes it too long.
PEERS = {
    "andrey FCI": 20,
    "andrey GFCI": 200,
    "Tetrad RFCI": 50,
    "tetrad-port GFCI": 50,
    "tetrad-port BOSS-FCI": 50,
}

# For each data set, the ends as in a `Pag`, and the processor's seconds.
Runs = list[tuple[Marks, float]]


def ours(method: dict[str, Any], tables: list[Rows]) -> Runs:
    runs = []
    for rows in [tables[0][:, :8], *tables]:
        context, started = Context().nested(), time.process_time()
        saved = context.datasets.save(Table.from_numbers(names_for(rows), rows))
        request = {"input": {"type": "dataset", "id": saved}, "method": method}
        graph = discover(DiscoverRequest.model_validate(request), context).graph
        seconds = time.process_time() - started
        runs.append((pag_from_edges(edges_in(graph), rows.shape[1]).ends, seconds))
    return runs[1:]


def peer(python: str, name: str, tables: list[Rows]) -> Runs:
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "tables.npy", tables)
        output = subprocess.check_output([python, "-m", "benchmarks.hidden_peers", name, path])
    return [(np.array(ends), seconds) for ends, seconds in json.loads(output.splitlines()[-1])]


def figures(runs: Runs, truths: list[Marks]) -> tuple[float, str, float]:
    """The mean SHD, the share of arrows that name a false cause, and the median seconds."""
    stop, differences, false, arrows = Context().stop, 0, 0, 0
    for (ends, _), dag in zip(runs, truths, strict=True):
        p = len(ends)
        differs = ends != pag_of(mag_of_observed(dag, p, stop), stop).ends
        differences += int((differs | differs.T).sum()) // 2
        false += int(((ends.T == TAIL) & ~causes_in(dag)[:p, :p]).sum())
        arrows += int((ends == TAIL).sum())
    seconds = float(np.median([seconds for _, seconds in runs]))
    return differences / len(runs), f"{false / max(arrows, 1):.0%}", seconds


def main(python: str | None = None) -> None:
    for observed, hidden, degree, count in SIZES:
        p, tables, truths = observed + hidden, [], []
        for seed in range(count):
            size = {"n_variables": observed, "hidden": hidden, "n_edges": p * degree // 2}
            drawn = world("linear Gaussian", seed, **size)
            tables.append(np.ascontiguousarray(drawn.values.T))
            truths.append(weights_of(drawn) != 0)
        contenders: dict[str, Callable[[list[Rows]], Runs]]
        contenders = {name: partial(ours, method) for name, method in OURS.items()}
        for name, most in PEERS.items():
            if python and hidden and observed <= most:
                contenders[name] = partial(peer, python, name)
        rows = [(name, *figures(run(tables), truths)) for name, run in contenders.items()]
        header = f"{observed} + {hidden}", "SHD", "false causes", "seconds"
        print(tabulate(rows, header, "github", floatfmt=("", ".1f", "", ".3f")), "\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
