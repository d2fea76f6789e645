"""How often a check passes true graphs and false ones: python -m benchmarks.checking"""

import argparse

import numpy as np

from benchmarks.worlds import WORLDS, world
from core.data.table import Table
from core.io.inputs import sample_from
from core.models.fit import LEVEL
from core.models.graph import Edge, Graph
from core.models.inputs import DatasetInput
from core.models.methods import PC
from core.runtime.context import Context
from core.search.checking import fit_of
from core.search.plan import make_plan


def passes(name: str, seed: int) -> list[bool]:
    drawn, context = world(name, seed), Context()
    table = Table.from_numbers(drawn.names, drawn.values.T)
    source = DatasetInput(type="dataset", id=context.datasets.save(table))
    plan = make_plan(sample_from(source, "auto", context), PC(name="pc"), None, context)
    edges = [Edge(source=drawn.names[u], target=drawn.names[v]) for u, v, *_ in drawn.arcs]
    graphs = [Graph(kind="dag", nodes=drawn.names, edges=kept) for kept in (edges, edges[1:])]
    return [fit_of(graph, plan, None, LEVEL, context).fits for graph in graphs]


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
