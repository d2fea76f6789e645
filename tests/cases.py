"""pcalg's stored answers, and the real data sets that are not ours to ship."""

import json
from functools import cache
from pathlib import Path

import pytest

REFERENCE = Path(__file__).parent / "reference"
SHARED = Path(__file__).parents[2] / "shared"


def shared_file(path):
    """A file of the optional folder beside the checkout; skips the test if it is absent."""
    if not (SHARED / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return SHARED / path


@cache
def cases(folder):
    """A folder's cases by name: the simulated ones, and those of real data when they are there."""
    paths = [*(SHARED / "reference" / folder).glob("*.json"), *(REFERENCE / folder).glob("*.json")]
    return dict(sorted({path.stem: json.loads(path.read_text()) for path in paths}.items()))


@cache
def textbook_replications():
    return json.loads((REFERENCE / "textbook_monte_carlo.json").read_text())


def matrix_input(case):
    return {
        "type": "correlation",
        "variables": case["variables"],
        "matrix": case["correlation"],
        "n_eff": case["n"],
    }


def pcalg_marks(graph):
    """pcalg's graph as a set of (from, to); a line or a bidirected edge is there both ways."""
    lines = graph["undirected"] + graph["bidirected"]
    return {tuple(edge) for edge in graph["directed"] + lines} | {(b, a) for a, b in lines}


def marks(graph):
    """A graph model as a set of (from, to); a line is there both ways."""
    lines = [edge for edge in graph.edges if edge.type == "undirected"]
    return {(e.source, e.target) for e in graph.edges} | {(e.target, e.source) for e in lines}
