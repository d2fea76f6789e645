"""Random additive-noise models: each variable is a sum of effects of its parents, plus noise."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.models.errors import InvalidInput
from core.models.evaluation import Curve, Simulation
from core.runtime.arrays import Floats
from core.runtime.context import Context

# Beside values any larger, a 64-bit float keeps under three digits of the unit noise.
LARGEST_VALUE = 1e13

Noise = Callable[[np.random.Generator, int], Floats]
# All have mean 0 and variance 1.
NOISES: dict[str, list[Noise]] = {
    "gaussian": [lambda random, n: random.standard_normal(n)],
    "non_gaussian": [
        lambda random, n: random.uniform(-math.sqrt(3), math.sqrt(3), n),
        lambda random, n: random.standard_exponential(n) - 1,
        lambda random, n: random.laplace(0, math.sqrt(0.5), n),
    ],
}
# Of a standard normal cause, each has a variance of about 1, so weights mean the same for all.
CURVES: dict[Curve, Callable[[Floats], Floats]] = {
    "line": lambda x: x,
    "tanh": lambda x: 1.25 * np.tanh(2 * x),
    "square": lambda x: math.sqrt(0.5) * x**2,
    "sine": lambda x: math.sqrt(2) * np.sin(2 * x),
    "abs": lambda x: 1.66 * np.abs(x),
    "relu": lambda x: 1.71 * np.maximum(x, 0),
}


class Arc(NamedTuple):
    cause: int
    effect: int
    weight: float
    curve: Curve
    lag: int = 0


class Mechanism(NamedTuple):
    """How one variable arises."""

    variable: int
    arcs: list[Arc]
    noise: Noise
    # The weight of its own last value.
    memory: float = 0.0


class CausalModel(NamedTuple):
    """The mechanisms are in causal order."""

    names: list[str]
    mechanisms: list[Mechanism]


def random_model(
    simulation: Simulation, structure: np.random.Generator, forms: np.random.Generator
) -> CausalModel:
    """The DAG and its weights come from `structure`; curves and kinds of noise from `forms`."""
    p = simulation.n_nodes
    curves: list[Curve] = list(CURVES) if simulation.shapes == "curved" else ["line"]
    noises = NOISES[simulation.noise]
    order = structure.permutation(p)
    pairs = np.zeros(math.comb(p, 2), bool)
    if simulation.n_edges is not None:
        pairs[structure.choice(len(pairs), simulation.n_edges, replace=False)] = True
    mechanisms = []
    for at, v in enumerate(order.tolist()):
        joined = pairs[math.comb(at, 2) :][:at]
        if simulation.n_edges is None:
            joined = structure.random(at) < simulation.edge_probability
        parents = order[:at][joined].tolist()
        weights = structure.uniform(*simulation.weight_range, len(parents))
        signs = structure.choice([-1, 1], len(parents))
        if simulation.signs == "mixed":
            weights *= signs
        chosen = forms.integers(len(curves), size=len(parents)).tolist()
        terms = zip(parents, weights.tolist(), chosen, strict=True)
        arcs = [Arc(u, v, weight, curves[curve]) for u, weight, curve in terms]
        mechanisms.append(Mechanism(v, arcs, noises[forms.integers(len(noises))]))
    return CausalModel([f"X{v + 1}" for v in range(p)], mechanisms)


def sample(
    model: CausalModel, simulation: Simulation, random: np.random.Generator, context: Context
) -> tuple[Floats, list[Arc]]:
    """The values of each variable, and the arcs with their weights in the units of those values."""
    values, drawn = np.empty((len(model.names), simulation.n)), []
    for v, arcs, noise, memory in model.mechanisms:
        context.raise_if_stopped()
        values[v] = noise(random, simulation.n)
        for arc in arcs:
            values[v] += arc.weight * CURVES[arc.curve](np.roll(values[arc.cause], arc.lag))
        if memory:
            values[v] = _remembering(values[v], memory)
            drawn.append(Arc(v, v, memory, "line", 1))
        if np.abs(values[v]).max() > LARGEST_VALUE:
            message = (
                "Effects multiply along so many paths that the noise is lost to rounding. "
                "Lower edge_probability or weight_range."
            )
            raise InvalidInput("simulation_overflows", message, [model.names[v]])
        scale = 1.0
        if simulation.is_standardized:
            scale = float(values[v].std())
            values[v] = (values[v] - values[v].mean()) / scale
        drawn += [arc._replace(weight=arc.weight / scale) for arc in arcs]
    return values, drawn


def _remembering(inputs: Floats, memory: float) -> Floats:
    """y[t] = memory * y[t - 1] + inputs[t], on a circle, so that the start is like any step."""
    n = len(inputs)
    response = 1 - memory * np.exp(-2j * np.pi * np.fft.rfftfreq(n))
    return np.fft.irfft(np.fft.rfft(inputs) / response, n)
