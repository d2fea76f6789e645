"""Data from a random causal model."""

import math

import numpy as np

from core.data.simulation import draw_world
from core.data.table import Column, Table
from core.models.base import check_variable_count
from core.models.errors import InvalidInput
from core.models.evaluation import Simulated, SimulateRequest, Simulation, TrueCoefficient
from core.models.graph import Edge, Graph
from core.runtime.context import Context
from core.runtime.definition import Analysis
from core.runtime.limits import MB

MAX_EXPECTED_EDGES = 250_000


def check_simulation(simulation: Simulation, context: Context) -> None:
    p = check_variable_count(simulation.n_nodes, context.limits)
    if 8 * simulation.n * p > (most := context.limits.max_upload_bytes):
        message = (
            f"A data set may take {most / MB:,.0f} MB, which is {most // (8 * p):,} rows "
            f"of {p:,} variables. Lower n or n_variables."
        )
        raise InvalidInput("simulation_too_large", message)
    expected = math.comb(p, 2) * simulation.edge_probability
    edges = expected if simulation.n_edges is None else simulation.n_edges
    if edges > MAX_EXPECTED_EDGES:
        message = (
            f"The DAG would have about {edges:,.0f} edges; the limit is {MAX_EXPECTED_EDGES:,}. "
            "Lower edge_probability or n_edges."
        )
        raise InvalidInput("simulation_too_large", message)


def draw(simulation: Simulation, random: np.random.Generator, context: Context) -> Simulated:
    """A world, stored as a data set."""
    world = draw_world(simulation, random, context)
    names, observed = world.names, len(world.values)
    coefficients = [
        TrueCoefficient(
            source=names[arc.cause],
            target=names[arc.effect],
            lag=arc.lag if simulation.lags else None,
            weight=arc.weight,
            shape=arc.curve,
        )
        for arc in world.arcs
    ]
    edges = [Edge(source=each.source, target=each.target, lag=each.lag) for each in coefficients]
    return Simulated(
        dataset_id=context.datasets.save(Table(tuple(map(Column, names[:observed])), world.values)),
        hidden=names[observed:],
        truth=Graph(kind="dag", nodes=names, edges=edges, lags=simulation.lags or None),
        coefficients=coefficients,
    )


def simulate(request: SimulateRequest, context: Context) -> Simulated:
    check_simulation(request, context)
    simulated = draw(request, np.random.default_rng(request.seed), context)
    return simulated.model_copy(update={"seed": request.seed})


SIMULATE = Analysis(
    "simulate",
    "Draw data from a random DAG",
    SimulateRequest,
    Simulated,
    check_simulation,
    simulate,
    graphs=lambda result: {"truth": result.truth},
)
