"""boss beside its peers on standard networks with deterministic nodes.

    python -m benchmarks.deterministic FOLDER [PYTHON [RSCRIPT]]

FOLDER holds the networks as `NAME.bif.gz`, as pgmpy ships them. PYTHON has the peers of
`peers.txt`, and RSCRIPT has bnlearn.
"""

import csv
import gzip
import re
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np

from benchmarks.networks import Marks, errors
from core.graph.pdag.equivalence import cpdag_of
from core.graph.pdag.graph import from_marks
from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.runtime.context import Context
from tests.cases import marks
from tests.searching import run

NETWORKS = ["asia", "insurance", "water", "hailfinder", "win95pts", "pathfinder", "munin1"]
ROWS = 5000
# Each prints its graph's marks: a line for an arrow, and two for an undirected edge.
ANDREY = """
import sys, andrey, numpy, pandas
frame = pandas.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
codes = frame.apply(lambda column: column.factorize()[0]).to_numpy()
found = andrey.boss(codes, lambda_value=1, seed=0, score_func="local_score_BIC_categorical")
for a, b in numpy.argwhere(found.structure.to_pcalg().T):
    print(frame.columns[a], frame.columns[b])
"""
TABU = """
rows <- read.csv(commandArgs(TRUE), colClasses = "factor", na.strings = "", check.names = FALSE)
found <- bnlearn::arcs(bnlearn::cpdag(bnlearn::tabu(rows)))
write.table(found, quote = FALSE, row.names = FALSE, col.names = FALSE)
"""


def sample(bif: str) -> tuple[dict[str, np.ndarray], dict[str, list[str]]]:
    """Each variable's labels in each row, and its parents."""
    declared = re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \};", bif)
    levels = {name: labels.split(", ") for name, labels in declared}
    parents, tables = {}, {}
    for family, body in re.findall(r"probability \( (.*?) \) \{(.*?)\}", bif, re.DOTALL):
        name, *parents[name] = re.split(r" \| |, ", family)
        tables[name] = np.empty([len(levels[v]) for v in (*parents[name], name)])
        for given, chances in re.findall(r"(?:table|\((.*)\)) (.*);", body):
            labels = zip(parents[name], given.split(", "), strict=False)
            place = tuple(levels[parent].index(label) for parent, label in labels)
            tables[name][place] = list(map(float, chances.split(", ")))
    random, codes = np.random.default_rng(0), {}
    for name in TopologicalSorter(parents).static_order():
        bounds = tables[name][tuple(codes[parent] for parent in parents[name])].cumsum(axis=-1)
        codes[name] = (random.random((ROWS, 1)) * bounds[..., -1:] > bounds).sum(axis=1)
    # A prefix keeps levels such as NA and 0 from being read as gaps and numbers.
    labelled = {name: np.char.add("is ", np.array(levels[name])[codes[name]]) for name in codes}
    return {name: labelled[name] for name in random.permutation(list(codes))}, parents


def peer(command: list[str]) -> Marks:
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {(a, b) for a, b in map(str.split, lines)}


def compare(bif: str, path: Path, programs: list[str]) -> list[str]:
    columns, parents = sample(bif)
    # A node that never varies in the sample tells no search anything, and bnlearn refuses it.
    columns = {name: labels for name, labels in columns.items() if len(set(labels)) > 1}
    with path.open("w") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    names = list(columns)
    dag = from_marks(np.array([[a in parents[b] for b in names] for a in names]))
    truth = {(names[a], names[b]) for a, b in np.argwhere(cpdag_of(dag).marks)}
    context = Context()
    source = {"type": "dataset", "id": context.datasets.save(read_file(path, ReadOptions())[0])}
    found = [marks(run(source, "boss", context=context).graph)]
    for program, script in zip(programs, (["-c", ANDREY], ["-e", TABU]), strict=False):
        found.append(peer([program, *script, str(path)]))
    return [str(len(columns)), *(errors(graph, truth) for graph in found)]


if __name__ == "__main__":
    print("| Network | Variables | boss | andrey BOSS | bnlearn tabu |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for network in NETWORKS:
            text = gzip.decompress((Path(sys.argv[1]) / f"{network}.bif.gz").read_bytes()).decode()
            cells = compare(text, Path(folder) / "rows.csv", sys.argv[2:])
            print(f"| {network} | {' | '.join(cells)} |", flush=True)
