"""Simulated worlds in which data are not ideal: 20 variables, 30 edges and 2,000 rows."""

from typing import Any

import numpy as np

from core.data.simulation import World, draw_world
from core.models.evaluation import Simulation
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
