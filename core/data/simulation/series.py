"""A causal model spread over time."""

import numpy as np

from core.data.simulation.mechanisms import CausalModel

# How much of its last value a variable keeps.
MEMORY = (0.3, 0.7)


def over_time(model: CausalModel, lags: int, random: np.random.Generator) -> CausalModel:
    """Each edge gets a lag from 0 to `lags`, and each variable follows its own last value."""
    mechanisms = [
        mechanism._replace(
            arcs=[arc._replace(lag=int(random.integers(lags + 1))) for arc in mechanism.arcs],
            memory=random.uniform(*MEMORY),
        )
        for mechanism in model.mechanisms
    ]
    return model._replace(mechanisms=mechanisms)
