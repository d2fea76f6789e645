"""Shifts, and interventions beside GIES: python -m benchmarks.contexts"""

import argparse
from pathlib import Path

import benchmarks.process  # noqa: F401

# isort: split
import numpy as np
import polars as pl
from tabulate import tabulate

from benchmarks.autoregressions import Link
from benchmarks.grouped import experiments, linear_model
from benchmarks.structured import ask_peer, links_of, search
from core.graph.pdag.equivalence import cpdag_of, extension
from core.graph.pdag.graph import from_marks
from core.graph.pdag.meek import apply_meek_rules
from core.runtime.arrays import Bools, Floats

CHANGES = ("none", "level", "noise", "slope")


def root_causes(runs: int) -> None:
    """Ten variables and 2,000 rows, of which 300 are the incident's."""
    table, period = [], np.repeat([0, 1], [1700, 300])
    for method in ("pc", "boss"):
        hits = np.zeros((len(CHANGES), 2))
        for seed, (at, change) in ((s, c) for s in range(runs) for c in enumerate(CHANGES)):
            model = linear_model(10, 15, seed)
            v = model.random.choice(np.flatnonzero(model.weights.any(axis=0) | (change != "slope")))
            is_v, weights = np.arange(10) == v, model.weights.copy()
            weights[np.abs(weights[:, v]).argmax(), v] *= change != "slope"
            incident = model._replace(weights=weights).draw(
                300, 1.5 * is_v * (change == "level"), 1.0 + is_v * (change == "noise")
            )
            rows = np.vstack((model.draw(1700), incident))
            shifts = search(rows, method, {"period": period}, context="period").shifts or []
            listed, true = [s.variable for s in shifts], [f"x{v}"] * (change != "none")
            hits[at] += listed[:1] == true, listed == true
        table += [(method, change, *own / runs) for change, own in zip(CHANGES, hits, strict=True)]
    print(tabulate(table, ("method", "change", "first is right", "list is right")), end="\n\n")


def as_marks(links: set[Link], p: int) -> Bools:
    marks = np.zeros((p, p), np.bool_)
    for a, b, _ in links:
        marks[a, b] = True
    return marks


def essential_graph(dag: Bools, is_set: Bools) -> Bools:
    """The class, with each edge directed that some experiment sets at just one end."""
    graph, sets = cpdag_of(from_marks(dag)), np.unique(is_set, axis=0)
    graph.marks[dag.T & (sets[:, :, None] != sets[:, None]).any(axis=0)] = False
    apply_meek_rules(graph)
    return graph.marks


def distance(first: Bools, second: Bools) -> int:
    return int(np.triu((first != second) | (first != second).T).sum())


def interventional_bic(rows: Floats, is_set: Bools, marks: Bools) -> float:
    dag, total = extension(from_marks(marks)), 0.0
    assert dag
    for v, parents in enumerate(dag.marks.T):
        own = rows[~is_set[:, v]] - rows[~is_set[:, v]].mean(axis=0)
        left = own[:, v] - own[:, parents] @ np.linalg.lstsq(own[:, parents], own[:, v])[0]
        total += len(own) * np.log(left.var()) + np.log(len(rows)) * parents.sum()
    return total


def interventions(runs: int, python: str | None) -> None:
    """20 variables and 40 edges; five of them are set, each in 300 rows, beside 300 plain rows."""
    methods = {"boss": "boss", "pc": "pc", "ges": "ges"} | {
        f"{name}, BIC": {"name": name, "score": "gaussian", "penalty": 1}
        for name in ("ges", "boss")
    }
    for level in (0.0, 2.0):
        cases, found = [], {name: [] for name in methods}
        for seed in range(runs):
            model = linear_model(20, 40, seed)
            targets = model.random.choice(20, 5, replace=False).tolist()
            rows, contexts, is_set = experiments(model, targets, 300, level)
            cases.append((rows, is_set, essential_graph(model.weights != 0, is_set)))
            known = {str(c + 1): [f"x{v}"] for c, v in enumerate(targets)}
            for name, method in methods.items():
                result = search(rows, method, {"c": contexts}, context="c", interventions=known)
                found[name].append(links_of(result.graph))
        if python:
            found["GIES"] = [a["links"] for a in ask_peer(python, "gies", [c[:2] for c in cases])]
        table = []
        for name, own in found.items():
            figures = [
                (
                    distance(marks := as_marks(links, 20), truth),
                    interventional_bic(rows, is_set, marks)
                    - interventional_bic(rows, is_set, truth),
                )
                for links, (rows, is_set, truth) in zip(own, cases, strict=True)
            ]
            table.append((name, *np.mean(figures, axis=0), np.median(figures, axis=0)[1]))
        header = (f"set around {level:g}", "SHD", "mean BIC over the truth's", "median")
        print(tabulate(table, header, floatfmt=".1f"), end="\n\n")


def light_tunnel(folder: Path) -> None:
    frame = pl.read_csv(folder / "light_tunnel_shifts.csv.gz", infer_schema_length=None)
    labels, codes = np.unique(frame.drop_in_place("condition"), return_inverse=True)
    names, truth = frame.columns, np.zeros((frame.width, frame.width), np.bool_)
    for a, b in pl.read_csv(folder / "light_tunnel_shifts_truth.csv").rows():
        truth[names.index(a), names.index(b)] = True
    lamps = {str(code): label.partition("_")[0] for code, label in enumerate(labels)}
    known = {code: [f"x{names.index(lamp)}"] for code, lamp in lamps.items() if lamp in names}
    table = []
    for method in ("boss", "ges", "pc"):
        result = search(frame.to_numpy(), method, {"c": codes}, context="c", interventions=known)
        marks = as_marks(links_of(result.graph), len(names))
        table.append((method, distance(marks, truth), int((marks & ~marks.T & truth.T).sum())))
    print(tabulate(table, ("light tunnel", "SHD", "arrows against the truth")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--peer-python", help="a Python with benchmarks/peers.txt installed")
    parser.add_argument("--data", type=Path, help="a folder with light_tunnel_shifts")
    arguments = parser.parse_args()
    root_causes(arguments.runs)
    interventions(max(arguments.runs // 10, 1), arguments.peer_python)
    if arguments.data:
        light_tunnel(arguments.data)
