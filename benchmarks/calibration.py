"""How often each test rejects a true independence at alpha = 0.01, and how often a false one.

Every data set has a common cause Z of X, Y and V, a variable U that is independent of all, and a
weak effect of X on V. Run it with `python -m benchmarks.calibration`. A second table gives the
coverage of effects' intervals.
"""

import argparse
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

from benchmarks.effects import coverage_table
from core.data.sample import Sample
from core.data.table import Table
from core.io.inputs import sample_from
from core.models.inputs import DatasetInput
from core.models.methods import PC
from core.runtime.arrays import Floats
from core.runtime.context import Context
from core.search.plan import make_plan, reading_of
from core.stats import registry

CRITICAL = -ndtri(0.01 / 2)
N = 1000
CLUSTERS, CLUSTER_SIZE, INTRACLASS = 150, 25, 0.3
NAMES = "ZXYUV"
# Two variables, and then those conditioned on. The last is the false independence.
QUESTIONS = ["XU", "XYZ", "XVZ"]

Columns = dict[str, Floats]
Random = np.random.Generator
# From a variable's linear predictor plus its noise, to what is recorded.
Shape = Callable[[Floats], Floats]


def cut(*points: float) -> Shape:
    return lambda latent: np.searchsorted(points, latent).astype(np.float64)


NUMBER: Shape = np.asarray
TWO, THREE, FIVE = cut(0.3), cut(-0.5, 0.5), cut(-1.5, -0.5, 0.3, 1.2)


@dataclass(frozen=True)
class Population:
    label: str
    # Those of Z; of X; and of Y, U and V.
    shapes: tuple[Shape, Shape, Shape]
    effect: float = 0.12
    is_skewed: bool = False
    is_ordinal: bool = False
    is_curved: bool = False

    def draw(self, noise: Floats) -> Columns:
        of_z, of_x, of_others = self.shapes
        z = of_z(noise[0])
        # Levels act in no order, unless they are declared to have one.
        pull = 0.7 * z if of_z is NUMBER else np.array([0, 0.8, -0.8])[z.astype(int) % 3]
        if self.is_ordinal:
            pull = np.array([-1, -0.8, 0, 0.2, 1.2])[z.astype(int)]
        if self.is_curved:
            pull = np.sin(1.5 * z) + 0.3 * z**2
        x = of_x(pull + noise[1])
        others = pull + noise[2], noise[3], pull + self.effect * (x - x.mean()) + noise[4]
        values = [z, x, *map(of_others, others)]
        return dict(zip(NAMES, np.exp(values) if self.is_skewed else values, strict=True))


Drawn = tuple[Columns, dict[str, Any]]


def simple(population: Population, random: Random) -> Drawn:
    return population.draw(random.standard_normal((5, N))), {}


def autoregressive(population: Population, random: Random, memory: float = 0.9) -> Drawn:
    return population.draw(lfilter([1], [1, -memory], random.standard_normal((5, N)))), {}


def random_walks(population: Population, random: Random) -> Drawn:
    return autoregressive(population, random, memory=1)


def bad_rows(population: Population, random: Random) -> Drawn:
    """In each of five rows, two cells are wild."""
    columns, _ = simple(population, random)
    for row in range(5):
        for name in random.choice(list(NAMES), 2, replace=False):
            columns[name][row * N // 5] = random.uniform(15, 40)
    return columns, {}


def clustered(population: Population, random: Random) -> Drawn:
    shared = np.repeat(random.standard_normal((5, CLUSTERS)), CLUSTER_SIZE, axis=1)
    noise = INTRACLASS**0.5 * shared + (1 - INTRACLASS) ** 0.5 * random.standard_normal(
        shared.shape
    )
    cluster = np.repeat(np.arange(float(CLUSTERS)), CLUSTER_SIZE)
    return population.draw(noise) | {"cluster": cluster}, {"clusters": "cluster"}


def clusters_ignored(population: Population, random: Random) -> Drawn:
    return clustered(population, random)[0], {"variables": list(NAMES)}


def fay_replicates(population: Population, random: Random) -> Drawn:
    """75 strata of two clusters, and the 128 balanced half-samples of a Hadamard matrix."""
    columns, _ = clustered(population, random)
    stratum, half = np.divmod(columns.pop("cluster").astype(int), 2)
    signs = (np.bitwise_count(np.arange(128)[:, None] & stratum + 1) + half) % 2
    replicates = {f"R{r}": 0.5 + row for r, row in enumerate(signs)}
    option = {"columns": list(replicates), "method": "fay", "fay_factor": 0.5}
    return columns | replicates, {"replicate_weights": option}


def informative_weights(population: Population, random: Random) -> Drawn:
    """Rows with a high X, Y and U are several times as likely to be sampled."""
    columns = population.draw(random.standard_normal((5, 4 * N)))
    chance = 0.05 + 0.4 * expit(sum(_rank_score(columns[name]) for name in "XYU"))
    taken = random.random(4 * N) < chance
    columns["weight"] = 1 / chance
    return {name: column[taken] for name, column in columns.items()}, {"weights": "weight"}


def missing_at_random(population: Population, random: Random) -> Drawn:
    """In half the rows X is missing more where Y and U are high; in the rest Z, where X is."""
    columns, _ = simple(population, random)
    x, y, u = (_rank_score(columns[name]) for name in "XYU")
    first_half, luck = np.arange(N) < N // 2, random.random(N)
    columns["X"][first_half & (luck < expit(y + u - 0.5))] = np.nan
    columns["Z"][~first_half & (luck < expit(x - 1))] = np.nan
    return columns, {}


def agreement_oversampled(population: Population, random: Random) -> Drawn:
    """Rows in which X and Y agree are three times as likely to be sampled."""
    columns = population.draw(random.standard_normal((5, 2 * N)))
    chance = np.where(columns["X"] == columns["Y"], 0.9, 0.3)
    taken = random.random(2 * N) < chance
    columns["weight"] = 1 / chance
    return {name: column[taken] for name, column in columns.items()}, {"weights": "weight"}


def missing_by_agreement(population: Population, random: Random) -> Drawn:
    """Z is missing more where X and Y agree, and U where X and V do."""
    columns, _ = simple(population, random)
    for gappy, other in ("ZY", "UV"):
        agrees = columns["X"] == columns[other]
        columns[gappy][random.random(N) < np.where(agrees, 0.5, 0.1)] = np.nan
    return columns, {}


def plausible_values(population: Population, random: Random) -> Drawn:
    """X is measured with error, and ten values are drawn from its posterior."""
    columns, _ = simple(population, random)
    others = np.column_stack([np.ones(N), *(columns[name] for name in "ZYUV")])
    measured = columns.pop("X") + 0.6 * random.standard_normal(N)
    # As in a survey, the prior is a regression fitted to the same rows.
    prior = others @ np.linalg.lstsq(others, measured)[0]
    reliability = 1 - 0.36 / np.var(measured - prior)
    spread = (0.36 * reliability) ** 0.5
    draws = prior + reliability * (measured - prior) + spread * random.standard_normal((10, N))
    names = [f"PV{m}" for m in range(10)]
    options = {"plausible_values": {"X": names}, "variables": list(NAMES)}
    return columns | dict(zip(names, draws, strict=True)), options


def _rank_score(values: Floats) -> Floats:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ndtri((np.cumsum(counts) - counts / 2) / len(values))[codes]


class Case(NamedTuple):
    test: str
    population: Population
    sampling: Callable[[Population, Random], Drawn]


NORMAL = Population("normal", (NUMBER, NUMBER, NUMBER))
SKEWED = Population("log-normal", (NUMBER, NUMBER, NUMBER), is_skewed=True)
CURVED = Population("Z acts by a curve", (NUMBER, NUMBER, NUMBER), is_curved=True)
CATEGORIES = Population("three levels", (THREE, THREE, THREE), effect=0.22)
FIFTY = cut(*ndtri(np.arange(1, 50) / 50))
THIN = Population("three levels, Z fifty", (FIFTY, THREE, THREE), effect=0.6)
MIXED = Population("Z and X categories", (THREE, THREE, NUMBER), effect=0.18)
NUMERIC_CAUSE = Population("X a category", (NUMBER, THREE, NUMBER), effect=0.18)
ONLY_NUMERIC_CAUSE = Population("all but Z categories", (NUMBER, TWO, THREE), effect=0.35)
RARE = Population("X a 1% level", (NUMBER, cut(2.85), NUMBER), effect=1.2)
ALL_RARE = Population("all but Z 3% levels", (NUMBER, cut(2.3), cut(2.3)), effect=1.5)
ORDINAL = Population("ordinal", (FIVE, FIVE, FIVE), is_ordinal=True)

HARD = [simple, clustered, informative_weights, missing_at_random]
CASES = [
    *(Case("fisher_z", NORMAL, sampling) for sampling in HARD),
    *(Case("fisher_z", NORMAL, s) for s in (clusters_ignored, fay_replicates, plausible_values)),
    *(Case("spearman", SKEWED, sampling) for sampling in HARD),
    *(Case("mixed", MIXED, sampling) for sampling in HARD),
    *(
        Case("mixed", p, simple)
        for p in (NUMERIC_CAUSE, ONLY_NUMERIC_CAUSE, RARE, ALL_RARE, ORDINAL)
    ),
    *(Case(test, CATEGORIES, sampling) for test in ("g2", "chi2") for sampling in HARD),
    Case("g2", CATEGORIES, missing_by_agreement),
    *(Case("g2", THIN, sampling) for sampling in (simple, agreement_oversampled)),
    *(Case("spline", CURVED, sampling) for sampling in (*HARD, fay_replicates)),
    *(Case("spline", population, simple) for population in (NORMAL, MIXED, ORDINAL)),
    *(Case("auto", population, simple) for population in (NORMAL, SKEWED, CURVED)),
    *(Case("auto", NORMAL, sampling) for sampling in (bad_rows, autoregressive, random_walks)),
]


def sample_of(columns: Columns, test: str, **options: Any) -> Sample:
    context = Context().nested()
    table = Table.from_numbers(list(columns), np.array(list(columns.values())).T)
    source = DatasetInput(type="dataset", id=context.datasets.save(table), **options)
    method = PC.model_validate({"name": "pc", "test": test})
    sample = make_plan(sample_from(source, reading_of(method), context), method, None).sample
    assert sample
    return sample


def deviate(sample: Sample, test: str, question: str) -> float:
    x, y, *given = map(sample.names.index, question)
    name = registry.AUTO_TESTS[sample.reading] if test == "auto" else test
    return registry.bind_test(name, sample.statistics)(x, y, given).z


def rejection_rates(case: Case, replications: int, seed: int = 0) -> Floats:
    """The share of rejections for each of the QUESTIONS."""
    label = f"{case.test} {case.population.label} {case.sampling.__name__}"
    random = np.random.default_rng([seed, zlib.crc32(label.encode())])
    rejections = np.zeros(len(QUESTIONS))
    for _ in range(replications):
        columns, options = case.sampling(case.population, random)
        if case.population.is_ordinal:
            options["types"] = dict.fromkeys(NAMES, "ordinal")
        sample = sample_of(columns, case.test, **options)
        rejections += [deviate(sample, case.test, question) > CRITICAL for question in QUESTIONS]
    return rejections / replications


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tests", nargs="+", default=[case.test for case in CASES])
    parser.add_argument("--effects", type=int, default=400, help="data sets for each effect; or 0")
    options = parser.parse_args()
    print("| Test | Variables | Sample | Marginal | Conditional | Power |")
    print("|---|---|---|--:|--:|--:|")
    for case in (case for case in CASES if case.test in options.tests):
        marginal, conditional, power = rejection_rates(case, options.replications, options.seed)
        sampling = case.sampling.__name__.replace("_", " ")
        rates = f"{marginal:.1%} | {conditional:.1%} | {power:.0%}"
        print(f"| `{case.test}` | {case.population.label} | {sampling} | {rates} |", flush=True)
    if options.effects:
        print("", *coverage_table(options.effects, options.seed), sep="\n")


if __name__ == "__main__":
    main()
