"""Linear models observed in several contexts."""

from typing import NamedTuple

import numpy as np

from core.runtime.arrays import Bools, Floats, Ints


class Model(NamedTuple):
    """Variables are in causal order: `weights[a, b]` is that of a -> b, with a < b."""

    weights: Floats
    random: np.random.Generator

    def draw(
        self,
        n: int,
        level: Floats | float = 0,
        noise: Floats | float = 1,
        is_set: Bools | None = None,
    ) -> Floats:
        """(rows, variables). A variable that is set ignores its parents."""
        p = len(self.weights)
        weights = self.weights if is_set is None else self.weights * ~is_set
        errors = self.random.standard_normal((n, p)) * noise + level
        return errors @ np.linalg.inv(np.eye(p) - weights)


def linear_model(p: int, edges: int, seed: int) -> Model:
    random, weights = np.random.default_rng(seed), np.zeros((p, p))
    pairs = random.permutation(np.transpose(np.triu_indices(p, 1)))[:edges]
    weights[*pairs.T] = random.uniform(0.4, 1, edges) * random.choice([-1, 1], edges)
    return Model(weights, random)


def experiments(
    model: Model, targets: list[int], n: int, level: float
) -> tuple[Floats, Ints, Bools]:
    """n plain rows, then n with each target set: the rows, their contexts and the cells set."""
    sets = np.vstack(
        (
            np.zeros(len(model.weights), np.bool_),
            np.eye(len(model.weights), dtype=np.bool_)[targets],
        )
    )
    rows = np.vstack([model.draw(n, level * is_set, is_set=is_set) for is_set in sets])
    contexts = np.repeat(np.arange(len(sets)), n)
    return rows, contexts, sets[contexts]
