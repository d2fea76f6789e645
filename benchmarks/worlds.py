"""Simulated worlds in which data are not ideal: 20 variables, 30 edges and 2,000 rows."""

from typing import Any

import numpy as np

from core.data.simulation import World, draw_world
from core.models.evaluation import Simulation
from core.runtime.arrays import Floats
from core.runtime.context import Context

SIZE = {"n_variables": 20, "n_edges": 30, "n": 2000}
WEIGHTS = {"weight_range": (0.4, 1), "signs": "mixed", "standardize": True}
WORLDS: dict[str, dict[str, str]] = {
    "linear Gaussian": {},
    "skewed": {"measurement": "skewed"},
    "outliers": {"measurement": "outliers"},
    "five-point items": {"measurement": "five_point"},
    "curved": {"shapes": "curved"},
    "linear with other noise": {"noise": "non_gaussian"},
    "curved with other noise": {"shapes": "curved", "noise": "non_gaussian"},
}


def world(name: str, seed: int, **changes: Any) -> World:
    simulation = Simulation.model_validate(SIZE | WEIGHTS | WORLDS[name] | changes)
    return draw_world(simulation, np.random.default_rng(seed), Context())


def weights_of(drawn: World) -> Floats:
    """weights[cause, effect], hidden variables included. It is 0 where there is no edge."""
    weights = np.zeros((len(drawn.names),) * 2)
    for arc in drawn.arcs:
        weights[arc.cause, arc.effect] = arc.weight
    return weights
