"""Default options on inputs that make searches explode: python -m benchmarks.hard [FILE ...]"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.speed import contend
from benchmarks.timing import Rows
from benchmarks.workloads import SHAPES, Shape, draw


def inputs(files: list[str]) -> Iterator[tuple[str, Rows]]:
    yield "5,000 variables of degree 2, n = 2,000", draw(SHAPES["er5000"], 2027)[0]
    rng = np.random.default_rng(2027)
    cause = rng.standard_normal((100_000, 1))
    effects = cause * rng.uniform(0.5, 1, 60) + rng.standard_normal((100_000, 60))
    yield "60 effects of one hidden cause, n = 100,000", effects
    yield "The same with the cause observed", np.hstack((cause, effects))
    binned = Shape(20, 3, rows=340_000, levels=5, sliced=True)
    yield "20 variables cut into fifths, n = 340,000", draw(binned, 2027)[0]
    for file in files:
        rows = pl.read_csv(file).to_numpy()
        yield f"{Path(file).name}, {rows.shape[0]:,} by {rows.shape[1]:,}", rows


def main(files: list[str]) -> None:
    print("| Input | pc | ges | boss |\n|---|---|---|---|")
    with tempfile.NamedTemporaryFile(suffix=".npy") as saved:
        for label, rows in inputs(files):
            np.save(saved.name, rows)
            cells = []
            for name in ("pc", "ges", "boss"):
                command = [sys.executable, "-m", "benchmarks.ours", f"default_{name}", saved.name]
                run = contend(command, rows.shape[1])
                assert run
                edges = np.count_nonzero(run.marks + run.marks.T) // 2
                cells.append(f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB, {edges:,} edges")
            print(f"| {label} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
