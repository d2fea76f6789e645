"""Data from random causal models, for trying methods where the truth is known."""

from typing import NamedTuple

import numpy as np

from core.data.simulation.measurement import MEASUREMENTS
from core.data.simulation.mechanisms import Arc, random_model, sample
from core.data.simulation.series import over_time
from core.models.evaluation import Simulation
from core.runtime.arrays import Floats
from core.runtime.context import Context


class World(NamedTuple):
    """What was recorded, as `values[variable, row]`, and the true edges in ascending order."""

    names: list[str]
    values: Floats
    arcs: list[Arc]


def draw_world(simulation: Simulation, random: np.random.Generator, context: Context) -> World:
    """Each step has its own stream, so a seed gives the same DAG at every n and in every world."""
    structure, noise, forms, faults = random.spawn(4)
    model = random_model(simulation, structure, forms)
    if simulation.lags:
        model = over_time(model, simulation.lags, structure)
    values, arcs = sample(model, simulation, noise, context)
    return World(model.names, MEASUREMENTS[simulation.measurement](values, faults), sorted(arcs))
