"""Any table, under any options, gives usable statistics or a clear refusal."""

import contextlib

import numpy as np
import pytest

from core.data.moments.matrix import Moments
from core.data.sample import resampler
from core.models.errors import InvalidInput
from tests.data.making import coefficient, sample_of, z_of


def awkward_table(random):
    n = random.choice([4, 6, 12, 40, 300])
    makers = [
        lambda: random.normal(size=n),
        lambda: np.exp(5 * random.normal(size=n)),
        lambda: random.normal(size=n).round() / 2,
        lambda: random.integers(random.integers(2, 20), size=n),
        lambda: random.geometric(0.8, n),
        lambda: np.arange(n) % 4 // random.integers(1, 3),
    ]
    names = list("abcde"[: random.integers(1, 6)])
    columns = {name: random.choice(makers)() * 1.0 for name in names}
    kinds = ["ordinal", "categorical", "continuous"]
    types = {name: random.choice(kinds) for name in names if random.random() < 0.3}
    options = {"variables": names, "types": types}
    if random.random() < 0.3:
        first = columns.pop("a")
        columns |= {
            f"pv{m}": np.where(random.random(n) < 0.3, first[::-1], first) for m in range(3)
        }
        options["plausible_values"] = {"a": ["pv0", "pv1", "pv2"]}
    if random.random() < 0.4:
        for values in columns.values():
            values[random.random(n) < random.choice([0, 0.1, 0.4])] = np.nan
    design = {
        "weights": np.exp(random.normal(size=n)).round(),
        "clusters": random.integers(n // 2, size=n),
        "strata": random.integers(4, size=n),
    }
    for option, values in design.items():
        if random.random() < 0.3:
            columns[option], options[option] = values, option
    if random.random() < 0.15:
        base = columns.get("weights", 1)
        columns |= {f"r{r}": base * random.choice([0, 2], n) for r in range(8)}
        options["replicate_weights"] = {"columns": list(columns)[-8:], "method": "brr"}
    return columns, options


def check(sample, statistics):
    assert 0 < statistics.n_score < np.inf
    if isinstance(statistics, Moments):
        assert (np.abs(statistics.correlation) < 1 + 1e-6).all()
        if len(sample.names) > 1:
            assert z_of(sample, "a", "b", sample.names[2:], statistics) >= 0


def analyse(seed):
    random = np.random.default_rng(seed)
    columns, options = awkward_table(random)
    reading = random.choice(["auto", "auto", "mixed", "continuous", "ranks", "categories"])
    try:
        sample = sample_of(columns, reading, **options)
    except InvalidInput:
        return False
    check(sample, sample.statistics)
    for scheme in ("rows", "subsample", "design", "parametric"):
        with contextlib.suppress(InvalidInput):
            check(sample, resampler(sample, scheme).draw(random))
    if len(sample.names) > 1:
        with contextlib.suppress(InvalidInput):
            found = coefficient(sample, 0, 1, list(range(2, len(sample.names))))
            assert np.isfinite(found).all()
    return True


@pytest.mark.filterwarnings("error")
def test_awkward_tables():
    assert sum(map(analyse, range(200))) > 80
