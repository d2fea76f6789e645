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
    """What was recorded, as `values[variable, row]`, and the true edges in ascending order.

    Hidden variables come last among the names, and have no values.
    """

    names: list[str]
    values: Floats
    arcs: list[Arc]


def draw_world(simulation: Simulation, random: np.random.Generator, context: Context) -> World:
    """Each step has its own stream, so a seed gives the same DAG at every n and in every world."""
    structure, noise, forms, faults, hiding = random.spawn(5)
    model = random_model(simulation, structure, forms)
    if simulation.lags:
        model = over_time(model, simulation.lags, structure)
    values, arcs = sample(model, simulation, noise, context)
    world = World(model.names, values, sorted(arcs))
    if simulation.hidden:
        world = _hide(world, simulation.hidden, hiding)
    return world._replace(values=MEASUREMENTS[simulation.measurement](world.values, faults))


def _hide(world: World, count: int, random: np.random.Generator) -> World:
    """Only a variable with two children or more confounds anything, so those go first."""
    p = len(world.names)
    causes = [arc.cause for arc in world.arcs if arc.cause != arc.effect]
    children = np.bincount(np.array(causes, np.int64), minlength=p)
    order = np.lexsort((random.random(p), np.minimum(children, 2)))
    order[: p - count].sort()
    place = order.argsort().tolist()
    arcs = [arc._replace(cause=place[arc.cause], effect=place[arc.effect]) for arc in world.arcs]
    names = world.names[: p - count] + [f"H{h + 1}" for h in range(count)]
    return World(names, world.values[order[: p - count]], sorted(arcs))
