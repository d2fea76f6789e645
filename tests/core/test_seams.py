"""The registries, the table of end marks, and kernels as plain Python."""

import json
import math
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from scipy import stats

from core.graph.marks import EDGE_TYPES, END_MARKS, link, marked_pairs
from core.graph.named import from_model
from core.graph.pag.graph import pag_edges, pag_from_edges
from core.graph.pdag.graph import from_marks, is_arrow
from core.io.export import FORMATS, export_graph
from core.models.errors import InvalidInput
from core.models.graph import Edge, EdgeType, Graph
from core.models.graph_operations import ExportFormat
from core.models.methods import Method, MethodName, MethodUsed, ScoreName
from core.models.methods import TestName as NameOfTest
from core.runtime.kernel_cache import cache_name
from core.search.registry import SEARCHES
from core.search.warm_cases import warm_requests
from core.stats.registry import SCORES, TESTS, bind_score, bind_test
from tests.data.making import normal_columns, sample_of
from tests.running import ROOT, environment
from tests.service.support import undisturbed


def test_the_vocabulary_names_what_the_registries_hold():
    assert set(get_args(get_args(Method)[0])) == {search.options for search in SEARCHES.values()}
    assert {used.__base__ for used in get_args(get_args(MethodUsed)[0])} == {
        search.options for search in SEARCHES.values()
    }
    assert set(get_args(MethodName)) == set(SEARCHES)
    assert set(get_args(NameOfTest)) == {"auto", *TESTS}
    assert set(get_args(ScoreName)) == {"auto", *SCORES}
    assert set(get_args(ExportFormat)) == set(FORMATS)
    assert set(get_args(EdgeType)) == set(END_MARKS)


def test_each_edge_type_keeps_its_marks():
    assert [link(ends) for ends in END_MARKS.values()] == ["---", "-->", "<->", "o->", "o-o"]
    edges = np.array([[0, 1, 0], [2, 0, 1], [0, 3, 2], [4, 0, 3], [1, 2, 4]])
    assert np.array_equal(pag_edges(pag_from_edges(edges, 5)), edges)
    assert marked_pairs(edges)[3].tolist() == [0, 4, 1, 2]


def graph_with(edge_type):
    edge = Edge.model_construct(source="A", target="B", type=edge_type)
    kind = "pdag" if edge_type in ("directed", "undirected") else "pag"
    return Graph.model_construct(kind=kind, nodes=["A", "B"], edges=[edge])


@pytest.mark.parametrize("name", ["dot", "graphml", "mermaid", "dagitty", "tetrad", "csv"])
def test_no_export_writes_one_edge_type_as_another(name):
    assert len({export_graph(graph_with(kind), name).content for kind in EDGE_TYPES}) == 5


def test_a_class_of_dags_refuses_other_edge_types():
    with pytest.raises(InvalidInput, match="bidirected"):
        from_model(graph_with("bidirected"))


def test_fishers_z_and_the_bic_can_be_called_from_python():
    columns = normal_columns("xyuv", 200)
    moments = sample_of(columns, "continuous").statistics
    precision = np.linalg.inv(np.corrcoef(list(columns.values())))
    z = math.atanh(precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])) * math.sqrt(195)
    outcome = bind_test("fisher_z", moments)(0, 1, [2, 3])
    assert outcome[:4] == pytest.approx((z * z, 1, math.inf, 2 * stats.norm.sf(abs(z))))
    cost = bind_score("gaussian", moments)(0, [1, 2, 3])
    assert cost == pytest.approx(-200 * math.log(precision[0, 0]) + 3 * math.log(200))


@pytest.mark.parametrize("name", ["g2", "mixed"])
def test_a_test_of_categories_gives_its_degrees_of_freedom(name):
    x, y = np.random.default_rng(0).integers([[3], [4]], size=(2, 5000))
    outcome = bind_test(name, sample_of({"x": x, "y": y}, TESTS[name].reading).statistics)(0, 1)
    textbook = stats.chi2_contingency(stats.contingency.crosstab(x, y).count, lambda_=0)
    assert outcome[:2] == pytest.approx((textbook.statistic, 6), rel=0.03)
    assert outcome.p_value == pytest.approx(textbook.pvalue, rel=0.05)


def test_python_can_call_an_inner_function():
    assert is_arrow(from_marks(np.array([[0, 1], [0, 0]])), 0, 1)


def test_plain_python_finds_the_graphs_that_kernels_do():
    code = (
        "import json; from core.search.warm_cases import warm_requests;"
        "from tests.service.support import undisturbed;"
        "print(json.dumps([undisturbed('discover', r) for r in warm_requests()]))"
    )
    plain = environment() | {"NUMBA_DISABLE_JIT": "1"}
    results = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=plain))

    def edges(result):
        return [(e["source"], e["target"], e["type"]) for e in result["graph"]["edges"]]

    compiled = [undisturbed("discover", request) for request in warm_requests()]
    assert list(map(edges, results)) == list(map(edges, compiled))


def test_any_source_file_changes_the_kernel_cache(tmp_path):
    (tmp_path / "deep").mkdir()
    (constants := tmp_path / "deep" / "constants.py").write_text("MISSING = 0")
    before = cache_name(tmp_path)
    constants.write_text("MISSING = 1")
    assert cache_name(tmp_path) != before


def test_importing_changes_no_setting():
    code = (
        "import os; before = dict(os.environ); import service.api.app, numba;"
        "assert os.environ == before and not numba.config.CACHE_DIR"
    )
    bare = {name: value for name, value in environment().items() if "_THREADS" not in name}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=bare, check=True)
