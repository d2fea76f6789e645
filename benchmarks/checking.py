"""How often a check passes true graphs and false ones: python -m benchmarks.checking"""

import argparse

import numpy as np

from benchmarks.worlds import WORLDS, world
from core.analysis.check import check
from core.data.table import Table
from core.models.check import CheckRequest
from core.runtime.context import Context


def passes(name: str, seed: int) -> list[bool]:
    drawn, context = world(name, seed), Context()
    table = Table.from_numbers(drawn.names, drawn.values.T)
    source = {"type": "dataset", "id": context.datasets.save(table)}
    edges = [{"source": drawn.names[u], "target": drawn.names[v]} for u, v, *_ in drawn.arcs]
    graphs = [{"nodes": drawn.names, "edges": kept} for kept in (edges, edges[1:])]
    requests = [CheckRequest.model_validate({"input": source, "graph": each}) for each in graphs]
    return [check(request, context).fits for request in requests]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    print("| World | The true graph passes | Without one edge, it passes |\n|---|--:|--:|")
    for name in WORLDS:
        true, lacking = np.mean([passes(name, seed) for seed in range(seeds)], axis=0)
        print(f"| {name} | {true:.0%} | {lacking:.0%} |", flush=True)


if __name__ == "__main__":
    main()
