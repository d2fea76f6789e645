"""The simulator's worlds are what they say."""

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import stats

from benchmarks.worlds import WORLDS, world
from core.data.simulation import draw_world
from core.data.simulation.mechanisms import CURVES
from core.models.evaluation import Simulation
from core.runtime.context import Context


def noises(drawn):
    left = drawn.values.copy()
    for arc in drawn.arcs:
        left[arc.effect] -= arc.weight * CURVES[arc.curve](drawn.values[arc.cause])
    return left


def test_a_seed_gives_the_data_that_it_always_has():
    drawn = draw_world(Simulation(), np.random.default_rng(1), Context())
    assert drawn.values[:3, -1].tolist() == pytest.approx([0.4036634, 0.7624712, -0.9167621])


def test_a_seed_gives_one_dag_in_every_world():
    dags = {tuple(arc[:2] for arc in world(name, 3).arcs) for name in WORLDS}
    assert [len(dag) for dag in dags] == [30]


@pytest.mark.parametrize("name", ["linear Gaussian", "curved", "curved with other noise"])
def test_the_true_coefficients_leave_independent_noise(name):
    drawn = world(name, 0, n=20_000)
    assert np.allclose(drawn.values.std(axis=1), 1)
    left = noises(drawn)
    assert np.abs(np.corrcoef(left) - np.eye(20)).max() < 0.04
    p_values = stats.normaltest(left, axis=1).pvalue
    assert p_values.max() < 1e-10 if "other" in name else p_values.min() > 1e-4
    assert len({arc.curve for arc in drawn.arcs}) == (6 if "curved" in name else 1)


def test_measurement_distorts_the_same_values():
    exact = world("linear Gaussian", 0).values
    assert np.allclose(np.log(world("skewed", 0).values), exact)
    assert np.array_equal(world("five-point items", 0).values, np.clip(np.round(exact), -2, 2) + 3)
    spoilt = world("outliers", 0).values
    bad = spoilt != exact
    assert sorted(bad.sum(axis=0))[-6:] == [0, 7, 7, 7, 7, 7]
    assert spoilt[bad].min() >= 15


def test_more_edges_than_pairs_are_refused():
    with pytest.raises(ValidationError, match="at most 3"):
        Simulation(n_variables=3, n_edges=4)


def test_a_variable_that_follows_its_own_past_is_not_hidden_for_that():
    simulation = Simulation(n_variables=8, hidden=1, n_edges=12, lags=1, n=10)
    for seed in range(10):
        arcs = draw_world(simulation, np.random.default_rng(seed), Context()).arcs
        assert sum(arc.cause == 8 != arc.effect for arc in arcs) >= 2
