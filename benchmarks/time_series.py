"""Lagged graphs beside PCMCI+: python -m benchmarks.time_series"""

import argparse
import json
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np
import polars as pl
from tabulate import tabulate

from benchmarks.autoregressions import Link, autoregression, link_errors
from benchmarks.structured import ask_peer, links_of, search
from core.runtime.arrays import Floats

SIZES = ((20, 1000, 10), (100, 2000, 3))
Case = tuple[Floats, int]


def contenders(
    cases: list[Case], python: str | None, peers: list[str]
) -> dict[str, list[dict[str, Any]]]:
    """The peers are told the depth. Ours choose it, unless their name says `told`."""
    answers: dict[str, list[dict[str, Any]]] = {}
    for name in ("boss", "boss, told", "pc", "pc, told"):
        answers[name] = []
        for rows, lags in [cases[0], *cases]:
            started = time.process_time()
            found = search(rows, name.split(",")[0], time={"lags": lags} if "," in name else {})
            seconds = time.process_time() - started
            answers[name].append({"links": links_of(found.graph), "seconds": seconds})
        del answers[name][0]
    return answers | {peer: ask_peer(python, peer, cases) for peer in peers if python}


def simulated(python: str | None) -> None:
    for p, n, seeds in SIZES:
        worlds = [autoregression(p, n, seed) for seed in range(seeds)]
        # tigramite takes minutes on the larger size.
        peers = ["andrey", "tigramite"] if p < 100 else ["andrey"]
        rows = [
            (
                name,
                np.mean([link_errors(a["links"], w[1]) for a, w in zip(own, worlds, strict=True)]),
                np.median([answer["seconds"] for answer in own]),
            )
            for name, own in contenders([(w[0], 2) for w in worlds], python, peers).items()
        ]
        print(tabulate(rows, (f"{p} series, {n} steps", "wrong links", "CPU seconds")), end="\n\n")


def successive_days(days: int = 8) -> None:
    """One system of 20 series with daily cycles, searched a day of minutes at a time."""
    rows, truth = autoregression(20, days * 1440, seed=0)
    rows += 3 * np.sin(2 * np.pi * np.arange(len(rows))[:, None] / 1440 + np.arange(20))
    table = []
    for method in ("boss", "pc"):
        graphs = [links_of(search(day, method, time={}).graph) for day in np.split(rows, days)]
        table.append((method, np.mean([len(a ^ b) for a, b in pairwise(graphs)])))
    print(tabulate(table, (f"{len(truth)} links", "changed from day to day")), end="\n\n")


def pair_f1(found: set[Link], truth: set[frozenset[int]]) -> float:
    """Over pairs of different variables, at any lag and in either direction."""
    pairs = {frozenset((a, b)) for a, b, _ in found if a != b}
    return 2 * len(pairs & truth) / (len(pairs) + len(truth))


def real(folder: Path, python: str | None) -> None:
    index = json.loads((folder / "index.json").read_text())
    names = [name for name, about in index.items() if about["kind"] == "time series"]
    cases, truths = [], []
    for name in names:
        frame = pl.read_csv(next(folder.glob(f"{name}.csv*")), infer_schema_length=None)
        frame = frame.drop("date", strict=False)
        cases.append((frame.to_numpy().astype(np.float64), index[name]["max_lag"]))
        links = pl.read_csv(folder / f"{name}_truth.csv").select("from", "to").rows()
        truths.append(
            {frozenset(map(frame.columns.index, ends)) for ends in links if len({*ends}) > 1}
        )
    rows = []
    for name, own in contenders(cases, python, ["andrey"]).items():
        scores = [pair_f1(a["links"], truth) for a, truth in zip(own, truths, strict=True)]
        rows.append((name, *scores, np.mean(scores)))
    print(tabulate(rows, ("adjacency F1", *names, "mean"), floatfmt=".2f"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python with benchmarks/peers.txt installed")
    parser.add_argument("--data", type=Path, help="Real series, with their index.json.")
    arguments = parser.parse_args()
    simulated(arguments.peer_python)
    successive_days()
    if arguments.data:
        real(arguments.data, arguments.peer_python)
