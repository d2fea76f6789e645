"""Errors with no option set, on simulated worlds and on real data, beside the peers'.

python -m benchmarks.accuracy [--known FOLDER]

FOLDER holds the real data, which are not ours to ship: NAME.csv or NAME.csv.gz, and
NAME_truth.csv with the columns `from` and `to`. Tetrad needs Java 21, on PATH or
in JAVA_HOME.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np
import polars as pl

from benchmarks.accuracy_peers import PEERS
from benchmarks.speed import install_peers
from benchmarks.timing import Marks, Rows, names_for
from benchmarks.worlds import WORLDS, weights_of, world
from core.analysis.discover import discover
from core.data.table import Table
from core.graph.named import from_model
from core.graph.pdag.equivalence import cpdag_of
from core.graph.pdag.graph import from_marks
from core.models.discovery import DiscoverRequest
from core.runtime.context import Context
from tests.running import ROOT

OURS: dict[str, Any] = {
    "boss": "boss",
    "pc": "pc",
    "ges": "ges",
    "boss, `gaussian`": {"name": "boss", "score": "gaussian"},
}
REAL = [
    *("light_tunnel", "light_tunnel_shifts", "sachs_conditions", "danube_floods"),
    *("rivers_bavaria", "it_storm", "it_web", "it_antivirus", "petshop_latency", "fire_weather"),
]
STANDARDS = ["ecoli70", "magic_niab", "assembly_line", "netsim4", "fmri_feedback", "dream4_1"]


class Case(NamedTuple):
    names: list[str]
    rows: Rows
    # truth[cause, effect]
    truth: Marks


def simulated_case(name: str, seed: int, **changes: Any) -> Case:
    drawn = world(name, seed, **changes)
    return Case(names_for(drawn.values.T), drawn.values.T, weights_of(drawn) != 0)


def known_case(folder: Path, name: str) -> Case:
    frame = pl.read_csv(next(folder.glob(f"{name}.csv*")), infer_schema_length=None)
    frame = frame.drop("condition", "date", strict=False)
    truth = np.zeros((frame.width,) * 2, bool)
    links = pl.read_csv(folder / f"{name}_truth.csv", infer_schema=False)
    for cause, effect in links.select("from", "to").rows():
        truth[frame.columns.index(cause), frame.columns.index(effect)] = cause != effect
    return Case(frame.columns, frame.to_numpy().astype(float), truth)


def our_marks(case: Case, method: Any) -> Marks:
    context = Context().nested()
    dataset_id = context.datasets.save(Table.from_numbers(case.names, case.rows))
    request = {"input": {"type": "dataset", "id": dataset_id}, "method": method}
    return from_model(discover(DiscoverRequest.model_validate(request), context).graph).marks


def graphs(cases: list[Case], peer_python: str) -> Iterator[list[Marks]]:
    """For each method, ours and then the peers', its graph of every case."""
    for method in OURS.values():
        yield [our_marks(case, method) for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := f"{folder}/tables.npz", *(case.rows for case in cases))
        for peer in PEERS:
            command = [peer_python, "-m", "benchmarks.accuracy_peers", peer, path]
            output = subprocess.check_output(command, cwd=ROOT)
            yield [np.array(marks, bool) for marks in json.loads(output.splitlines()[-1])]


def shd(marks: Marks, case: Case) -> int:
    wrong = marks != cpdag_of(from_marks(case.truth)).marks
    return int((wrong | wrong.T).sum()) // 2


def adjacency_errors(marks: Marks, case: Case) -> tuple[int, float]:
    """The extra and the missing pairs together, and the F1."""
    found, true = marks | marks.T, case.truth | case.truth.T
    return int((found != true).sum()) // 2, 2 * (found & true).sum() / (found.sum() + true.sum())


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(corner: str) -> None:
    print_row([corner, *OURS, *PEERS])
    print("|---" + "|--:" * (len(OURS) + len(PEERS)) + "|")


def simulated_table(seeds: int, peer_python: str) -> None:
    cases = [simulated_case(name, seed) for name in WORLDS for seed in range(seeds)]
    errors = np.array([list(map(shd, found, cases)) for found in graphs(cases, peer_python)])
    print_head("Mean SHD")
    for name, means in zip(WORLDS, errors.reshape(-1, len(WORLDS), seeds).mean(2).T, strict=True):
        print_row([name, *(f"{mean:.1f}" for mean in means)])


def known_table(folder: Path, names: list[str], peer_python: str) -> None:
    cases = [known_case(folder, name) for name in names]
    found = graphs(cases, peer_python)
    figures = np.array([list(map(adjacency_errors, each, cases)) for each in found])
    totals = np.column_stack((figures[:, :, 0].sum(axis=1), figures[:, :, 1].mean(axis=1)))
    print()
    print_head("Wrong adjacencies (F1)")
    rows = [*figures.transpose(1, 0, 2), totals]
    for name, row in zip([*names, "**total (mean)**"], rows, strict=True):
        print_row([name, *(f"{errors:.0f} ({f1:.2f})" for errors, f1 in row)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="for each world; or 0")
    parser.add_argument("--known", type=Path, help="the folder of data with known graphs")
    parser.add_argument("--peer-python", help="a Python with benchmarks/peers.txt installed")
    options = parser.parse_args()
    peer_python = options.peer_python or install_peers()
    if options.seeds:
        simulated_table(options.seeds, peer_python)
    for names in (REAL, STANDARDS) if options.known else ():
        known_table(options.known, names, peer_python)


if __name__ == "__main__":
    main()
