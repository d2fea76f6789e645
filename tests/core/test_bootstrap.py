"""The bootstrap's shares and consensus."""

import os
from itertools import chain

import numpy as np
import pytest

from core.analysis.bootstrap import BOOTSTRAP, bootstrap
from core.data.missing.imputation import Imputer
from core.graph.knowledge.constraints import constraints_from
from core.graph.named import from_model
from core.io.files import read_file
from core.models.datasets import ReadOptions
from core.models.errors import InvalidInput
from core.models.knowledge import Knowledge
from core.models.stability import BootstrapRequest
from core.runtime.context import Context
from core.runtime.forking import in_processes
from core.search.consensus import consensus, count_marks
from core.search.space import SearchSpace
from tests.brute_force import arrows_of, is_acyclic
from tests.cases import cases, marks, shared_file
from tests.core.test_knowledge import arrows, assert_honours, random_knowledge
from tests.searching import mixing, random_weights, run


def table(seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((150, 7)) @ mixing(random_weights(rng, 7, 0.5))
    return {"type": "table", "columns": [*"ABCDEFG"], "rows": rows.tolist()}


@pytest.mark.parametrize("scheme", ["rows", "subsample", "parametric"])
@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_shares_add_up_and_the_consensus_is_their_acyclic_top(name, scheme):
    request = BootstrapRequest(input=table(), method={"name": name}, resamples=30, scheme=scheme)
    result = bootstrap(request, Context())
    assert (result.scheme, result.resamples, result.failed_resamples) == (scheme, 30, 0)
    assert result.graph == run(table(), name).graph
    assert any(0 < pair.adjacent < 1 for pair in result.pairs)
    for pair in result.pairs:
        assert pair.forward + pair.backward + pair.undirected == pytest.approx(pair.adjacent)
    frequent = {frozenset((p.source, p.target)) for p in result.pairs if p.adjacent >= 0.5}
    assert set(map(frozenset, marks(result.consensus))) == frequent
    assert is_acyclic(arrows_of(from_model(result.consensus).marks))


def test_the_seed_alone_decides_the_answer():
    request = BootstrapRequest(input=table(), resamples=20, seed=7)
    outcomes = [
        bootstrap.start(request, Context()).batch(range(i, i + 1))[0] for i in reversed(range(20))
    ]
    assert bootstrap.start(request, Context()).merge(outcomes[::-1]) == bootstrap(
        request, Context()
    )
    reseeded = request.model_copy(update={"seed": 8})
    assert bootstrap(reseeded, Context()).pairs != bootstrap(request, Context()).pairs


@pytest.mark.parametrize("name", ["pc", "ges", "boss"])
def test_knowledge_holds_in_every_resample(name):
    for seed in range(5):
        knowledge = random_knowledge(np.random.default_rng(seed), [*"ABCDEFG"])
        request = {"input": table(seed), "method": {"name": name}, "knowledge": knowledge}
        result = bootstrap(BootstrapRequest(**request, resamples=10, threshold=0.1), Context())
        seen = {(p.source, p.target) for p in result.pairs if p.forward or p.undirected}
        seen |= {(p.target, p.source) for p in result.pairs if p.backward or p.undirected}
        assert_honours(seen, knowledge)
        assert_honours(marks(result.consensus), knowledge)


@pytest.mark.parametrize(
    ("forbidden", "weakest"), [([], [True, True]), (["BA", "CB", "AC"], [False, False])]
)
def test_a_cycles_least_frequent_arrow_gives_way(forbidden, weakest):
    names = [*"ABC"]
    problem = SearchSpace(names, constraints_from(Knowledge(forbidden=arrows(*forbidden)), names))
    pairs, counts = count_marks(np.repeat([[0, 1, 1], [1, 2, 1], [2, 0, 1]], [9, 8, 7], axis=0), 3)
    found = consensus(pairs, counts, problem).marks
    assert np.argwhere(arrows_of(found)).tolist() == [[0, 1], [1, 2]]
    assert [found[0, 2], found[2, 0]] == weakest


def test_the_weighted_pisa_analysis():
    context = Context()
    dataset, _ = read_file(shared_file("data/pisa_usa2022.csv"), ReadOptions())
    source = {"type": "dataset", "id": context.datasets.save(dataset), "weights": "W"}
    pc = run(source, "pc", context=context, test="fisher_z")
    ges = run(source, "ges", context=context, score="gaussian")
    assert pc.sample.n_eff == pytest.approx(3480.7, abs=0.05)
    assert len(pc.graph.edges) == 9
    assert set(map(frozenset, marks(pc.graph))) == set(map(frozenset, marks(ges.graph)))
    request = BootstrapRequest(input=source, method=pc.method, resamples=1000)
    shares = {(p.source, p.target): p.adjacent for p in bootstrap(request, context).pairs}
    case = cases("gaussian")["pisa_usa2022"]
    for pair in case["bootstrap"]["skeleton_frequencies"]:
        share = shares.get(tuple(pair["edge"]), 0)
        error = np.sqrt((share * (1 - share) + 0.005) * (1 / 200 + 1 / 1000))
        assert share == pytest.approx(pair["frequency"], abs=3 * error), pair


@pytest.mark.parametrize("scheme", ["rows", "parametric"])
@pytest.mark.parametrize("test", ["g2", "mixed"])
def test_many_levels_do_not_make_absent_edges_stable(test, scheme):
    names, rows = [*"ABCDEF"], np.random.default_rng(0).integers(8, size=(2000, 6))
    rows[:600, 1] = rows[:600, 0]
    types = dict.fromkeys(names, "categorical")
    source = {"type": "table", "columns": names, "rows": rows.tolist(), "types": types}
    method = {"name": "pc", "test": test}
    request = BootstrapRequest(input=source, method=method, resamples=50, scheme=scheme)
    real, *absent = bootstrap(request, Context()).pairs
    assert (real.source, real.target, real.adjacent) == ("A", "B", 1)
    assert sum(pair.adjacent for pair in absent) / 14 < 0.15


def test_items_shared_among_processes_come_back_in_order():
    def work(batch):
        return [f"{item} {os.getpid()}".encode() for item in batch]

    batches = [range(start, start + 2) for start in range(1, 9, 2)]
    outcomes = in_processes(work, batches, "items", Context(cores=lambda: 3))
    items, processes = zip(*map(bytes.split, chain(*outcomes)), strict=True)
    assert (list(map(int, items)), len(set(processes))) == ([*range(1, 9)], 3)


@pytest.mark.parametrize("skeleton", ["stable", "original"])
@pytest.mark.parametrize("colliders", ["max_p", "sepset", "majority", "conservative"])
@pytest.mark.parametrize("scheme", ["rows", "subsample", "parametric"])
def test_resamples_searched_together_get_the_graphs_that_they_get_alone(
    scheme, colliders, skeleton
):
    method = {"name": "pc", "test": "fisher_z", "alpha": 0.2}
    method |= {"colliders": colliders, "skeleton": skeleton}
    for seed in range(3):
        source = table(seed) | {"columns": [*"GBDAFCE"]}
        work = bootstrap.start(
            BootstrapRequest(input=source, method=method, scheme=scheme), Context()
        )
        alone = [work.batch(range(index, index + 1))[0] for index in range(40)]
        assert 1 < work.batch_size < 38
        assert len(set(alone)) > 5
        assert work.outcomes(range(40), Context()) == alone


def test_resamples_that_fail_are_counted_and_left_out():
    source = table()
    for index, row in enumerate(source["rows"]):
        row[0] = float(index == 0)
    request = {"input": source, "method": {"name": "pc", "test": "fisher_z"}}
    result = bootstrap(BootstrapRequest(**request, resamples=40), Context())
    assert 5 < result.failed_resamples < 25
    assert "resamples_failed" in {warning.code for warning in result.warnings}
    assert result.pairs[0].adjacent == 1
    work = bootstrap.start(BootstrapRequest(**request), Context())
    failed = [outcome for outcome in work.outcomes(range(20), Context()) if b"constant" in outcome]
    with pytest.raises(InvalidInput, match="No resample could be analysed"):
        work.merge(failed)


def test_a_bootstrap_imputes_once(monkeypatch):
    source, calls, draws = table(), [], Imputer.draws
    source["rows"][0][0] = None
    monkeypatch.setattr(Imputer, "draws", lambda *given: calls.append(1) or draws(*given))
    request = BootstrapRequest(input=source, method={"name": "pc", "test": "fisher_z"}, resamples=3)
    BOOTSTRAP.check(request, Context())
    BOOTSTRAP.run(request, Context())
    assert calls == [1]
