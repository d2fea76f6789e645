"""How often an effect's 95% interval holds the truth, and how wide it is.

It is the second table of `python -m benchmarks.calibration`, and runs alone as
`python -m benchmarks.effects`.
"""

import argparse
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.worlds import weights_of, world
from core.analysis.effects import effects
from core.data.simulation.mechanisms import CURVES
from core.data.table import Table
from core.models.effects import EffectRequest
from core.runtime.arrays import Floats
from core.runtime.context import Context

VARIABLES, EDGES, ROWS, WEIGHTS = 10, 15, 500, (0.15, 0.6)
SMALLEST_EFFECT = 0.1
CLUSTER_SIZE, INTRACLASS = 10, 0.3
CONFOUNDED = {
    "nodes": ["X", "Y", "Z"],
    "edges": [{"source": a, "target": b} for a, b in ("ZX", "ZY", "XY")],
}

Random = np.random.Generator


class Trial(NamedTuple):
    columns: dict[str, Floats]
    truth: float
    request: dict[str, Any]
    options: dict[str, Any] = {}  # noqa: RUF012


def in_a_network(kind: str, random: Random) -> Trial:
    """A random pair of a random DAG, among those whose effect is one slope of at least 0.1."""
    while True:
        size = {"n_variables": VARIABLES, "n_edges": EDGES, "n": 10, "standardize": False}
        drawn = world("linear Gaussian", int(random.integers(2**32)), weight_range=WEIGHTS, **size)
        direct = weights_of(drawn)
        total = np.linalg.inv(np.eye(VARIABLES) - direct)
        pairs = np.argwhere(np.abs(total - np.eye(VARIABLES)) >= SMALLEST_EFFECT)
        if len(pairs):
            break
    x, y = random.choice(pairs)
    is_after = np.abs(total) > 1e-12
    # What the treatment does not touch may take any form without changing the effect.
    is_free = ~is_after[x]
    noise = random.standard_normal((VARIABLES, ROWS))
    if kind == "skewed":
        noise = (np.exp(0.75 * noise) - np.exp(0.75**2 / 2)) / 1.15
    if kind == "clusters":
        shared = np.repeat(
            random.standard_normal((VARIABLES, ROWS // CLUSTER_SIZE)), CLUSTER_SIZE, 1
        )
        noise = np.sqrt(1 - INTRACLASS) * noise + np.sqrt(INTRACLASS) * shared
    values, curves = noise, list(CURVES.values())
    for v in np.argsort(is_after.sum(axis=0), kind="stable"):
        for u in np.flatnonzero(direct[:, v]):
            curve = curves[random.integers(len(curves)) if kind == "curved" and is_free[u] else 0]
            values[v] += direct[u, v] * curve(values[u])
        if kind == "mixed" and (is_free[v] or v == x) and random.random() < 0.5:
            values[v] = 2.0 * (values[v] > 0)
    columns = dict(zip(drawn.names, values, strict=True))
    request = {"treatment": drawn.names[x], "outcome": drawn.names[y]}
    truth, options = float(total[x, y]), dict[str, Any]()
    if kind == "mixed" and np.ptp(values[x]) == 2:
        request["contrast"], truth = [0, 2], 2 * truth
    if kind == "clusters":
        columns["school"], options["clusters"] = np.arange(ROWS) // CLUSTER_SIZE * 1.0, "school"
    if kind == "missing":
        values[random.random(values.shape) < 0.1] = np.nan
    return Trial(columns, truth, request, options)


def _given(x: Floats, y: Floats, z: Floats, truth: float, **request: Any) -> Trial:
    ends = {"treatment": "X", "outcome": "Y", "graph": CONFOUNDED}
    return Trial({"X": x * 1.0, "Y": y * 1.0, "Z": z}, truth, ends | request)


def u_shaped(random: Random, missing: float = 0.0) -> Trial:
    z, a, b = random.standard_normal((3, ROWS))
    return _given(z**2 + a, 2 * z**2 + b, np.where(random.random(ROWS) < missing, np.nan, z), 0.0)


def missing_by_outcome(random: Random, rows: int = ROWS) -> Trial:
    z, a, b = random.standard_normal((3, rows))
    y = 2 * z**2 + b
    is_missing = random.random(rows) < expit(0.5 * y - 2.2)
    return _given(z**2 + a, y, np.where(is_missing, np.nan, z), 0.0)


def skewed_and_missing(random: Random) -> Trial:
    z, a, b = random.standard_normal((3, ROWS))
    z = np.exp(0.8 * z)
    is_missing = random.random(ROWS) < expit(0.5 * (z + b) - 2)
    return _given(z + a, z + b, np.where(is_missing, np.nan, z), 0.0)


def in_a_series(random: Random, memory: float = 0.8) -> Trial:
    noise = random.standard_normal((3, ROWS))
    z, a, b = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise)
    return _given(z + a, z + b, z, 0.0)


def in_uneven_clusters(random: Random) -> Trial:
    """Half of twelve clusters are treated as a whole."""
    cluster = np.repeat(np.arange(12), np.ceil(random.lognormal(3, 1, 12)).astype(np.int64))
    z, noise = random.standard_normal((2, len(cluster)))
    trial = _given(cluster % 2 * 1.0, z + noise + random.normal(0, 0.6, 12)[cluster], z, 0.0)
    trial.columns["school"] = cluster * 1.0
    return trial._replace(options={"clusters": "school"})


def rare_outcome(random: Random) -> Trial:
    z, u, v = random.standard_normal(1000), random.random(1000), random.random(1000)
    x = u < expit(0.5 * z - 2.3)
    risks = expit(0.5 * z - 4.2 + np.array([[0], [1.2]]))
    return _given(x, v < np.where(x, risks[1], risks[0]), z, float(np.diff(risks.mean(axis=1))[0]))


def uneven_effect(random: Random, estimand: str = "ate", missing: bool = False) -> Trial:
    z, noise = random.standard_normal((2, ROWS))
    x = random.random(ROWS) < expit(z - 0.5)
    grid = np.linspace(-8, 8, 801)
    density = np.exp(-(grid**2) / 2) * (expit(grid - 0.5) if estimand == "att" else 1)
    truth = 1 + float(np.average(grid, weights=density))
    trial = _given(x, (1 + z) * x + np.abs(z) + noise, z, truth, estimand=estimand)
    for name in "XY" if missing else "":
        trial.columns[name][random.random(ROWS) < expit(z - 1.5)] = np.nan
    return trial


def through_a_product(random: Random, levels: int = 0, is_binary: bool = False) -> Trial:
    """Z and W act only together. With `levels`, W is a category that sets the slope of Z."""
    z, w, a, b = random.standard_normal((4, ROWS))
    joint = z * w
    if levels:
        w = random.integers(levels, size=ROWS) * 1.0
        joint = z * np.cos(2 * w)
    x = 1.0 * (random.random(ROWS) < expit(0.7 * joint)) if is_binary else joint + a
    request = {"treatment": "X", "outcome": "Y", "adjust": ["Z", "W"]}
    return Trial({"X": x, "Y": 0.5 * x + joint + b, "Z": z, "W": w}, 0.5, request)


CASES: dict[str, Callable[[Random], Trial]] = {
    "learnt: linear and normal": partial(in_a_network, "linear"),
    "learnt: curved": partial(in_a_network, "curved"),
    "learnt: skewed": partial(in_a_network, "skewed"),
    "learnt: mixed columns": partial(in_a_network, "mixed"),
    "learnt: clusters": partial(in_a_network, "clusters"),
    "learnt: missing cells": partial(in_a_network, "missing"),
    "given: U-shaped confounding": u_shaped,
    "given: the same, a fifth of Z missing": partial(u_shaped, missing=0.2),
    "given: the same, Z missing where Y is high": missing_by_outcome,
    "given: a skewed Z, missing where Y is high": skewed_and_missing,
    "given: confounding by a product": through_a_product,
    "given: the same, a treatment of two levels": partial(through_a_product, is_binary=True),
    "given: a slope that differs by a category": partial(through_a_product, levels=4),
    "given: rows in a series": in_a_series,
    "given: rows in a slow series": partial(in_a_series, memory=0.95),
    "given: twelve clusters of uneven size": in_uneven_clusters,
    "given: a rare outcome": rare_outcome,
    "given: an uneven effect, on all": uneven_effect,
    "given: an uneven effect, on the treated": partial(uneven_effect, estimand="att"),
    "given: an uneven effect, X and Y missing at random": partial(uneven_effect, missing=True),
}


def interval_of(trial: Trial) -> tuple[float, float]:
    context = Context().nested()
    table = Table.from_numbers(list(trial.columns), np.column_stack(list(trial.columns.values())))
    source = {"type": "dataset", "id": context.datasets.save(table), **trial.options}
    found = effects(EffectRequest.model_validate({"input": source, **trial.request}), context)
    assert found.interval
    return found.interval


def coverage(case: str, replications: int, seed: int = 0) -> tuple[float, float]:
    """The share of intervals that hold the truth, and their mean width."""
    random, outcomes = np.random.default_rng([seed, zlib.crc32(case.encode())]), []
    for _ in range(replications):
        low, high = interval_of(trial := CASES[case](random))
        outcomes.append((low <= trial.truth <= high, high - low))
    covered, width = np.mean(outcomes, axis=0)
    return float(covered), float(width)


def coverage_table(replications: int, seed: int, only: str = "") -> Iterator[str]:
    yield "| Graph | Data | Covers | Mean width | Seconds |"
    yield "|---|---|--:|--:|--:|"
    for case in (case for case in CASES if only in case):
        started = time.process_time()
        covered, width = coverage(case, replications, seed)
        seconds = (time.process_time() - started) / replications
        yield f"| {case.replace(':', ' |')} | {covered:.1%} | {width:.2f} | {seconds:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the rows whose names hold this text")
    options = parser.parse_args()
    for line in coverage_table(options.replications, options.seed, options.only):
        print(line, flush=True)


if __name__ == "__main__":
    main()
