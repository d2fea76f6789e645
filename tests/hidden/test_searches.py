"""What every search for hidden causes promises with its default options."""

import numpy as np
import pytest
from scipy.optimize import minimize

from benchmarks.worlds import world
from core.graph.marks import CIRCLE, HEAD, TAIL
from core.graph.named import pag_from_model
from core.graph.pag.equivalence import one_mag, pag_of
from core.graph.pdag.graph import from_marks
from core.models.errors import Stopped
from core.runtime.context import Context
from core.search.boss_fci.climb import climb
from core.search.boss_fci.regression import Model
from tests.cases import cases, matrix_input
from tests.core.test_knowledge import random_knowledge
from tests.hidden.brute_force import GO, model_ends, reference_ends
from tests.searching import covariance_input, run

METHODS = {"fci": ("fci", {}), "rfci": ("fci", {"variant": "rfci"}), "boss_fci": ("boss_fci", {})}
each_method = pytest.mark.parametrize(("name", "options"), METHODS.values(), ids=METHODS)


def confounded(seed, observed=12, n=400):
    size = {"n_variables": observed, "hidden": 3, "n_edges": 2 * observed + 4, "n": n}
    drawn = world("linear Gaussian", seed, **size)
    return np.cov(drawn.values), n, drawn.names[:observed]


def y_structure(n=4000):
    """A -> X <- U -> Y <- B, with U hidden."""
    a, b, u, x, y = np.random.default_rng(0).standard_normal((5, n))
    return np.column_stack((a, a + u + x, b + u + y, b))


def table(rows, **fields):
    return {"type": "table", "columns": [*"AXYB"], "rows": rows.tolist(), **fields}


@each_method
def test_the_result_is_a_legal_pag_whatever_the_column_order(name, options):
    for seed in range(12):
        matrix, n, names = confounded(seed)
        found = run(covariance_input(matrix, n, names), name, **options).graph
        graph = pag_from_model(found)
        assert np.array_equal(pag_of(one_mag(graph, names, GO), GO).ends, graph.ends)
        order = np.random.default_rng(seed).permutation(len(names))
        shuffled = covariance_input(matrix[order][:, order], n, [names[v] for v in order])
        assert model_ends(run(shuffled, name, **options).graph) == model_ends(found)


@each_method
def test_knowledge_holds_and_each_mark_has_a_reason(name, options):
    for seed in range(25):
        matrix, n, names = confounded(seed, 8)
        knowledge = random_knowledge(np.random.default_rng(seed), names)
        found = run(covariance_input(matrix, n, names), name, knowledge, **options)
        ends, known = model_ends(found.graph), found.knowledge
        one_mag(pag_from_model(found.graph), names, GO)
        barred = [(arrow.source, arrow.target) for arrow in known.forbidden]
        for at, tier in enumerate(known.tiers):
            barred += [(a, b) for a in tier for earlier in known.tiers[:at] for b in earlier]
        assert all(ends.get((b, a), HEAD) == HEAD for a, b in barred)
        assert all(ends[arrow.target, arrow.source] == TAIL for arrow in known.required)
        assert not ends.keys() & set(known.nonadjacent)
        for edge in found.graph.edges:
            a, b, reasons = edge.source, edge.target, edge.mark_reasons
            for far, near, reason in ((b, a, reasons.source), (a, b, reasons.target)):
                assert (reason == "undetermined") == (ends[far, near] == CIRCLE)
                assert reason == "knowledge" or (near, far) not in barred


@each_method
@pytest.mark.parametrize("kind", ["continuous", "categorical", "mixed"])
def test_a_hidden_cause_is_found_in_any_type_of_data(name, options, kind):
    rows = y_structure()
    cut = {"continuous": [], "categorical": [0, 1, 2, 3], "mixed": [0]}[kind]
    rows[:, cut] = np.digitize(rows[:, cut], [-0.6, 0.6])
    found = run(table(rows, types={"AXYB"[v]: "categorical" for v in cut}), name, **options)
    assert [(e.source, e.type, e.target, e.reason) for e in found.graph.edges] == [
        ("A", "partially_directed", "X", "collider"),
        ("X", "bidirected", "Y", "collider"),
        ("B", "partially_directed", "Y", "collider"),
    ]


@each_method
def test_forbidding_both_arrows_leaves_a_hidden_cause(name, options):
    knowledge = {"tiers": [["X"], ["Y"]], "forbidden": [{"source": "X", "target": "Y"}]}
    ends = model_ends(run(table(y_structure()), name, knowledge, **options).graph)
    assert ends["X", "Y"] == ends["Y", "X"] == HEAD


@each_method
def test_a_required_edge_that_the_data_lack_is_a_conflict(name, options):
    knowledge = {"required": [{"source": "A", "target": "B"}]}
    found = run(table(y_structure()), name, knowledge, **options)
    assert ("required_edge_unsupported", ["A", "B"]) in [
        (c.code, c.variables) for c in found.conflicts
    ]


@each_method
def test_a_search_stops_in_its_later_phases(name, options):
    def stop_late(stage, done, total):
        context.stop[0] |= stage in ("further tests", "hidden causes")

    context = Context(progress=stop_late)
    with pytest.raises(Stopped):
        run(covariance_input(*confounded(0)), name, context=context, **options)


@pytest.mark.parametrize("case", ["possible_d_sep", "rule4_collider", "visible_by_path"])
def test_the_climb_finds_the_true_pag_of_the_hand_drawn_graphs(case):
    case = cases("hidden")[case]
    found = run(matrix_input(case), "boss_fci")
    assert model_ends(found.graph) == reference_ends(case["true_pag"])


def test_the_climbs_running_cost_is_the_bic_of_its_graph():

    correlation = np.array(cases("hidden")["visible_by_path"]["correlation"])
    p, n, per_edge = len(correlation), 5000.0, 12.0
    allowed = np.tile(~np.eye(p, dtype=bool), 2)
    model = Model(correlation, n, per_edge, per_edge + 2, p, allowed, np.zeros_like(allowed))
    best = climb(model, from_marks(np.tri(p, k=-1).T), np.arange(p), 20, 0, Context())
    arrows, pairs = np.nonzero(best.arrows), np.nonzero(np.triu(best.confounded))
    assert len(pairs[0])

    def deviance(values):
        errors, covariance = np.eye(p), np.zeros((p, p))
        errors[arrows], covariance[pairs] = np.split(values[p:], [len(arrows[0])])
        covariance = covariance + covariance.T + np.diag(values[:p])
        if np.linalg.eigvalsh(covariance)[0] <= 0:
            return 1e3
        left = np.linalg.solve(covariance, errors.T @ correlation @ errors)
        return np.linalg.slogdet(covariance)[1] + np.trace(left) - p

    edges = len(arrows[0]) + len(pairs[0])
    least = minimize(deviance, np.r_[np.ones(p), np.zeros(edges)]).fun
    assert best.cost == pytest.approx(n * least + per_edge * edges + 2 * len(pairs[0]), abs=0.1)
