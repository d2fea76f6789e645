"""Data from a random linear Gaussian model."""

import math

import numpy as np

from core.data.table import Column, Table
from core.models.base import check_variable_count
from core.models.errors import InvalidInput
from core.models.evaluation import Simulated, SimulateRequest, Simulation, TrueCoefficient
from core.models.graph import Edge, Graph
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.runtime.limits import MB

MAX_EXPECTED_EDGES = 250_000
# Beside values any larger, a 64-bit float keeps under three digits of the unit noise.
LARGEST_VALUE = 1e13


def check_simulation(simulation: Simulation, context: Context) -> None:
    p = check_variable_count(simulation.n_variables, context.limits)
    if 8 * simulation.n * p > (most := context.limits.max_upload_bytes):
        message = (
            f"A data set may take {most / MB:,.0f} MB, which is {most // (8 * p):,} rows "
            f"of {p:,} variables. Lower n or n_variables."
        )
        raise InvalidInput("simulation_too_large", message)
    if (edges := math.comb(p, 2) * simulation.edge_probability) > MAX_EXPECTED_EDGES:
        message = (
            f"The DAG would have about {edges:,.0f} edges; the limit is {MAX_EXPECTED_EDGES:,}. "
            "Lower edge_probability."
        )
        raise InvalidInput("simulation_too_large", message)


def draw(simulation: Simulation, random: np.random.Generator, context: Context) -> Simulated:
    """The model is drawn apart from the noise, so that a seed gives the same one at every n."""
    p = simulation.n_variables
    names = [f"X{v + 1}" for v in range(p)]
    model, noise = random.spawn(2)
    order, values = model.permutation(p), np.empty((p, simulation.n))
    arcs: list[tuple[int, int, float]] = []
    for at, v in enumerate(order.tolist()):
        context.raise_if_stopped()
        parents = order[:at][model.random(at) < simulation.edge_probability].tolist()
        weights = model.uniform(*simulation.weight_range, len(parents))
        signs = model.choice([-1, 1], len(parents))
        if simulation.signs == "mixed":
            weights *= signs
        noise.standard_normal(out=values[v])
        for u, weight in zip(parents, weights.tolist(), strict=True):
            values[v] += weight * values[u]
            arcs.append((u, v, weight))
        if np.abs(values[v]).max() > LARGEST_VALUE:
            message = (
                "Effects multiply along so many paths that the noise is lost to rounding. "
                "Lower edge_probability or weight_range."
            )
            raise InvalidInput("simulation_overflows", message, [names[v]])
    arcs.sort()
    edges = [Edge(source=names[u], target=names[v]) for u, v, _ in arcs]
    return Simulated(
        dataset_id=context.datasets.save(Table(tuple(map(Column, names)), values)),
        truth=Graph(kind="dag", nodes=names, edges=edges),
        coefficients=[
            TrueCoefficient(source=names[u], target=names[v], weight=weight)
            for u, v, weight in arcs
        ],
    )


def simulate(request: SimulateRequest, context: Context) -> Simulated:
    check_simulation(request, context)
    return draw(request, np.random.default_rng(request.seed), context)


SIMULATE = Analysis(
    "simulate",
    "Draw data from a random DAG",
    SimulateRequest,
    Simulated,
    check_simulation,
    simulate,
    graphs=lambda result: {"truth": result.truth},
)
