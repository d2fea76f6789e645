"""How well `orient: "asymmetry"` directs edges: python -m benchmarks.asymmetry [--pairs FOLDER]

FOLDER holds tuebingen.csv.gz (pair, x, y) and tuebingen_truth.csv (pair, from, to, weight), which
are not ours to ship.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars

from benchmarks.speed import install_peers
from benchmarks.worlds import weights_of, world
from core.data.table import Table
from core.graph.named import from_model
from core.runtime.arrays import Bools, Floats
from core.runtime.context import Context
from tests.searching import run

OTHER_NOISE = "linear with other noise"
CASES: list[tuple[str, dict[str, Any]]] = [
    (OTHER_NOISE, {}),
    (OTHER_NOISE, {"n": 500}),
    (OTHER_NOISE, {"n_variables": 8, "n_edges": 16}),
    ("curved", {}),
    ("linear Gaussian", {}),
    ("skewed", {}),
    ("outliers", {}),
]
_DIRECT_LINGAM = """
import sys, andrey, numpy
saved = numpy.load(sys.argv[1])
found = [andrey.direct_lingam(saved[name].T).structure for name in saved]
numpy.savez(sys.argv[1], *(graph.to_pcalg().T != 0 for graph in found))
"""


def ours(values: Floats, **options: Any) -> Bools:
    context, names = Context(), [f"X{v + 1}" for v in range(len(values))]
    source = {"type": "dataset", "id": context.datasets.save(Table.from_numbers(names, values.T))}
    return from_model(run(source, "boss", context=context, **options).graph, names).marks


def direct_lingam(data: list[Floats], peer_python: str) -> list[Bools]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "data.npz", *data)
        subprocess.run([peer_python, "-c", _DIRECT_LINGAM, path], check=True)
        return list(np.load(path).values())


def wrong_pairs(marks: Bools, dag: Bools) -> int:
    differs = marks != dag
    return int(np.triu(differs | differs.T).sum())


def simulations(seeds: int, peer_python: str) -> None:
    print("| World | Undirected | Right | Wrong | SHD | DirectLiNGAM: right | SHD |")
    print("|---" + "|--:" * 6 + "|")
    for name, changes in CASES:
        worlds, rows = [world(name, seed, **changes) for seed in range(seeds)], []
        theirs = direct_lingam([drawn.values for drawn in worlds], peer_python)
        for drawn, peer in zip(worlds, theirs, strict=True):
            dag = weights_of(drawn) != 0
            before, after = ours(drawn.values), ours(drawn.values, orient="asymmetry")
            lines = dag & before & before.T
            counts = lines, lines & ~after.T, lines & ~after
            own = [*map(np.sum, counts), wrong_pairs(after, dag)]
            rows.append([*own, np.sum(lines & peer), wrong_pairs(peer, dag)])
        label = ", ".join([name, *(f"`{field}` {value}" for field, value in changes.items())])
        print(f"| {label} | " + " | ".join(f"{mean:.2f}" for mean in np.mean(rows, axis=0)) + " |")


def tuebingen(folder: Path, peer_python: str) -> None:
    cells = polars.read_csv(folder / "tuebingen.csv.gz", infer_schema_length=None)
    truth = polars.read_csv(folder / "tuebingen_truth.csv")
    data = [
        cells.filter(pair=pair).select("x", "y").to_numpy().T.astype(float)
        for pair in truth["pair"]
    ]
    found = {
        "`asymmetry`": [ours(values, orient="asymmetry") for values in data],
        "DirectLiNGAM": direct_lingam(data, peer_python),
    }
    print("\n| Method | Pairs | Directed | Right | Weighted accuracy |\n|---" + "|--:" * 4 + "|")
    weights, signs = truth["weight"].to_numpy(), np.where(truth["from"] == "x", 1, -1)
    for method, graphs in found.items():
        verdicts = signs * [int(marks[0, 1]) - int(marks[1, 0]) for marks in graphs]
        directed, right = verdicts != 0, verdicts > 0
        share = weights @ right / (weights @ directed)
        print(f"| {method} | {len(data)} | {directed.sum()} | {right.sum()} | {share:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--peer-python", help="a Python with benchmarks/peers.txt installed")
    options = parser.parse_args()
    peer_python = options.peer_python or install_peers()
    simulations(options.seeds, peer_python)
    if options.pairs:
        tuebingen(options.pairs, peer_python)


if __name__ == "__main__":
    main()
