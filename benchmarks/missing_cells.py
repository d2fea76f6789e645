"""Ways to handle missing cells: their error rates, and the graphs they give.

Run it with `python -m benchmarks.missing_cells`.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import calibration
from benchmarks.calibration import Columns, deviate, sample_of
from core.data.moments.matrix import Moments
from core.data.sample import Sample
from core.models.methods import BOSS, GES, PC, Method
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.plan import make_plan

P, DEGREE, N, SHARE_MISSING = 50, 3, 2000, 0.05
SEARCHES: list[Method] = [PC(name="pc"), GES(name="ges"), BOSS(name="boss")]


HANDLINGS = ["test-wise deletion", "EM, tested at n", "EM with imputations (`auto`)"]


def _handled(columns: Columns) -> list[Sample]:
    """In the order of HANDLINGS. Every test has X, the only column with gaps."""
    auto = sample_of(columns, "fisher_z")
    assert isinstance(auto.statistics, Moments)
    em_alone = replace(auto, statistics=replace(auto.statistics, replicates=None))
    return [sample_of(columns, "fisher_z", missing="complete_cases"), em_alone, auto]


def _heavily_missing(random: np.random.Generator) -> Columns:
    """X is missing in half the rows, mostly where Y and U are high."""
    columns, _ = calibration.simple(calibration.NORMAL, random)
    columns["X"][columns["Y"] + columns["U"] + random.standard_normal(calibration.N) > 0] = np.nan
    return columns


def rejection_rates(replications: int) -> Floats:
    """(handlings, questions)."""
    random = np.random.default_rng(0)
    deviates = [
        [
            [deviate(sample, "fisher_z", question) for question in calibration.QUESTIONS]
            for sample in _handled(_heavily_missing(random))
        ]
        for _ in range(replications)
    ]
    return np.mean(np.array(deviates) > calibration.CRITICAL, axis=0)


def adjacency_errors(seed: int) -> Floats:
    """For each search: with no cell missing, with complete cases, and with `auto`."""
    random = np.random.default_rng(seed)
    sizes = random.uniform(0.25, 1, (P, P)) * random.choice([-1, 1], (P, P))
    weights = np.triu(sizes * (random.random((P, P)) < DEGREE / (P - 1)), 1)
    full = (random.standard_normal((N, P)) @ np.linalg.inv(np.eye(P) - weights)).T
    holed = np.where(random.random(full.shape) < SHARE_MISSING, np.nan, full)
    names = [f"V{v}" for v in random.permutation(P)]
    errors = np.empty((3, len(SEARCHES)))
    for i, (values, missing) in enumerate(
        [(full, "auto"), (holed, "complete_cases"), (holed, "auto")]
    ):
        sample = sample_of(dict(zip(names, values, strict=True)), "fisher_z", missing=missing)
        for j, method in enumerate(SEARCHES):
            marks = make_plan(sample, method, None).search(sample.statistics, Context()).graph.marks
            errors[i, j] = np.count_nonzero(np.triu(marks | marks.T) != (weights != 0))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=1500)
    parser.add_argument("--graphs", type=int, default=20)
    options = parser.parse_args()
    print("| Handling | Marginal | Conditional | Power |\n|---|--:|--:|--:|")
    rates = rejection_rates(options.replications)
    for handling, (marginal, conditional, power) in zip(HANDLINGS, rates, strict=True):
        print(f"| {handling} | {marginal:.1%} | {conditional:.1%} | {power:.0%} |", flush=True)
    print("\n| Data | PC | GES | boss |\n|---|--:|--:|--:|")
    errors = np.mean([adjacency_errors(seed) for seed in range(options.graphs)], axis=0)
    for label, row in zip(("nothing missing", "`complete_cases`", "`auto`"), errors, strict=True):
        print(f"| {label} | " + " | ".join(f"{mean:.1f}" for mean in row) + " |")


if __name__ == "__main__":
    main()
