"""sepset beside its fastest peers, at equal settings: python -m benchmarks.speed

The last row needs Java 21, on PATH or in JAVA_HOME.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.ours import METHODS, request_for
from benchmarks.timing import Marks, Rows, median_seconds, names_for
from benchmarks.workloads import SHAPES, draw
from core.data.table import Table
from core.graph.pdag.equivalence import cpdag_of
from core.graph.pdag.graph import from_marks
from core.io.inputs import sample_from
from core.models.inputs import DatasetInput
from core.runtime.context import Context
from core.stats.fit import cost_of_class
from core.stats.registry import SCORES
from tests.running import ROOT, Service

GAUSSIAN = ["er50", "dense30", "hubs100", "er200"]
CATEGORIES = ["cat40", "sliced40"]
# Our task, its workloads, and the peers that do the same task.
RACES = [
    ("pc", [*GAUSSIAN, "er1000"], ["tetrad-port", "andrey"]),
    ("ges", [*GAUSSIAN, "er1000"], ["andrey"]),
    ("boss", GAUSSIAN, ["flopsearch"]),
    ("boss_once", ["er1000"], ["flopsearch"]),
    ("bootstrap", ["boot20"], ["tetrad-port"]),
    *((task, CATEGORIES, ["andrey"]) for task in ("pc_g2", "ges_discrete", "boss_discrete")),
    ("boss_spline", ["curved100"], ["Tetrad"]),
]
PEER_SECONDS = 45


class Run(NamedTuple):
    seconds: float
    megabytes: float
    marks: Marks


def contend(command: list[str], p: int, timeout: float | None = None) -> Run | None:
    """None if it ran out of time. Each side chooses its own number of BLAS threads."""
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_THREADS")}
    try:
        output = subprocess.check_output(command, cwd=ROOT, env=environment, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    except subprocess.CalledProcessError as error:
        raise SystemExit(error.returncode) from None  # It has said why.
    report, marks = json.loads(output), np.zeros((p, p))
    for a, b, value in report["cells"]:
        marks[a, b] = value
    return Run(report["seconds"], report["megabytes"], marks)


def http_seconds(service: Service, task: str, rows: Rows) -> float:
    """From sending the request to holding the parsed result, for a data set already uploaded."""
    pl.DataFrame(rows, names_for(rows), orient="row").write_parquet(file := io.BytesIO())
    kind, body = request_for(task, service.upload(file.getvalue()))

    def call() -> None:
        response = service.client.post(f"/v1/{kind}", json=body, headers={"Prefer": "wait=60"})
        assert response.json()["status"] == "succeeded", response.text

    return median_seconds(call)[0]


def agreement(task: str, rows: Rows, ours: Marks, theirs: Marks) -> str:
    if task == "bootstrap":
        return f"shares within {np.abs(ours - theirs).max():.2f}"
    differing = int(((ours + ours.T > 0) != (theirs + theirs.T > 0)).sum()) // 2
    method = METHODS[task]
    if differing == 0 or method["name"] == "pc" or not SCORES[method["score"]].is_equivalent:
        return f"{differing} adjacencies differ" if differing else "same skeleton"
    context, spec = Context(), SCORES[method["score"]]
    dataset_id = context.datasets.save(Table.from_numbers(names_for(rows), rows))
    sample = sample_from(DatasetInput(type="dataset", id=dataset_id), spec.reading, context)
    score = spec.build(sample.statistics, method["penalty"])
    our_cost, their_cost = (cost_of_class(score, from_marks(m > 0)) for m in (ours, theirs))
    verdict = "better" if our_cost < their_cost else "worse"
    return f"our score {verdict} by {abs(our_cost - their_cost):.0f}"


def race(peer_python: str, seed: int, only: list[str], folder: Path) -> None:
    print("| Task | Workload | Fastest peer | Its ms | Our ms | Ratio | HTTP ms | Ratio ", end="")
    print("| Peak MB, its/ours | Results |")
    print("|---" * 10 + "|")
    with Service(folder) as service:
        for task, workloads, peers in RACES:
            for workload in workloads:
                if only and not {task, workload} & set(only):
                    continue
                rows, path = draw(SHAPES[workload], seed)[0], str(folder / "rows.npy")
                np.save(path, rows)
                p, theirs = rows.shape[1], {}
                for peer in peers:
                    command = [peer_python, "-m", "benchmarks.peers", peer, task, path]
                    if run := contend(command, p, PEER_SECONDS):
                        theirs[peer] = run
                ours = contend([sys.executable, "-m", "benchmarks.ours", task, path], p)
                assert ours
                http = http_seconds(service, task, rows)
                peer = min(theirs, key=lambda name: theirs[name].seconds, default="none finished")
                best, over = theirs.get(peer), "" if theirs else ">"
                seconds = best.seconds if best else PEER_SECONDS
                cells = [
                    *(task, workload, peer, f"{over}{seconds * 1e3:.0f}"),
                    *(f"{ours.seconds * 1e3:.1f}", f"{over}{seconds / ours.seconds:.1f}"),
                    *(f"{http * 1e3:.1f}", f"{over}{seconds / http:.1f}"),
                    f"{f'{best.megabytes:.0f}' if best else '-'}/{ours.megabytes:.0f}",
                    agreement(task, rows, ours.marks, best.marks) if best else "",
                ]
                print("| " + " | ".join(cells) + " |", flush=True)


def accuracy(peer_python: str, seed: int, folder: Path) -> None:
    """Mean SHD over five seeds: our default options, and flopsearch as in the race."""
    print("| Workload | pc | ges | boss | flopsearch |\n|---|---|---|---|---|")
    for workload in [*GAUSSIAN, "er1000"]:
        path, task = str(folder / "rows.npy"), "boss" if workload in GAUSSIAN else "boss_once"
        commands = [
            *(
                [sys.executable, "-m", "benchmarks.ours", f"default_{n}", path]
                for n in ("pc", "ges", "boss")
            ),
            [peer_python, "-m", "benchmarks.peers", "flopsearch", task, path],
        ]
        errors = np.zeros(len(commands))
        for offset in range(5):
            rows, dag = draw(SHAPES[workload], seed + offset)
            np.save(path, rows)
            for column, command in enumerate(commands):
                run = contend(command, len(dag))
                assert run
                wrong = (run.marks > 0) != cpdag_of(from_marks(dag)).marks
                errors[column] += (wrong | wrong.T).sum() / 2 / 5
        print(f"| {workload} | " + " | ".join(f"{mean:.1f}" for mean in errors) + " |", flush=True)


def install_peers() -> str:
    home = ROOT / ".tools" / "peers"
    if not home.exists():
        subprocess.run(["python3.12", "-m", "venv", home], check=True)
    python = str(home / "bin" / "python")
    pins = ROOT / "benchmarks" / "peers.txt"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", pins], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="tasks or workloads to run; by default all")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--peer-python", help="a Python with benchmarks/peers.txt installed")
    parser.add_argument("--accuracy", action="store_true", help="compare errors, not times")
    options = parser.parse_args()
    peer_python = options.peer_python or install_peers()
    with tempfile.TemporaryDirectory() as folder:
        if options.accuracy:
            accuracy(peer_python, options.seed, Path(folder))
        else:
            race(peer_python, options.seed, options.only, Path(folder))


if __name__ == "__main__":
    main()
