import csv
import io
import json
import random
import re
from itertools import combinations, pairwise
from typing import get_args
from urllib.parse import unquote
from xml.etree import ElementTree

import networkx as nx
import pygraphviz
import pytest

from core.io.export.layout import NODE_HEIGHT, node_width
from core.models.errors import InvalidInput
from core.models.graph_operations import ExportFormat
from tests.graphs.brute_force import call, graph_of, parse

NAMES = [
    "two words",
    'say "hi"',
    "<script>x</script>",
    "back\\slash\\N\\",
    "=SUM(A1)",
    "'quoted'",
    "R&D &amp; &x; more",
    "%7",
    "a;b,c:d -> e",
    "node",
    "größe Ω",
    "*alone*",
]
ARROWS, LINES = list(pairwise(NAMES[:7])), list(pairwise(NAMES[6:-1]))
GRAPH = graph_of(ARROWS, LINES, NAMES)
MARKS = {*ARROWS, *LINES, *((b, a) for a, b in LINES)}
SVG = "{http://www.w3.org/2000/svg}"


def export(format, graph=GRAPH, **options):
    return call("export", graph=graph, format=format, **options).content


def as_marks(edges):
    """From (source, target, is directed)."""
    edges = list(edges)
    return {(a, b) for a, b, _ in edges} | {(b, a) for a, b, directed in edges if not directed}


def from_networkx(network):
    edges = ((a, b, kind == "directed") for a, b, kind in network.edges(data="type"))
    return list(network), as_marks(edges)


def read_svg(text):
    groups = list(ElementTree.fromstring(text).iter(f"{SVG}g"))
    nodes = [g for g in groups if g.get("class") == "node"]
    names = {g.findtext(f"{SVG}title"): g.findtext(f"{SVG}text") for g in nodes}
    titles = {f"{a}->{b}": (names[a], names[b]) for a in names for b in names}
    edges = [
        (*titles[g.findtext(f"{SVG}title")], g.find(f"{SVG}polygon") is not None)
        for g in groups
        if g.get("class").startswith("edge")
    ]
    return list(names.values()), as_marks(edges)


def read_dot(text):
    return read_svg(pygraphviz.AGraph(string=text).draw(format="svg", prog="dot"))


def read_mermaid(text):
    labels = re.findall(r'(n\d+)\["([\w #;]+)"\]', text)
    names = {n: re.sub(r"#(\d+);", lambda m: chr(int(m[1])), label) for n, label in labels}
    edges = re.findall(r"(n\d+) --([>-]) (n\d+)", text)
    return list(names.values()), as_marks((names[a], names[b], m == ">") for a, m, b in edges)


def read_dagitty(text):
    def name(token):
        return token[1:-1].replace('\\"', '"').removesuffix(" ")

    lines = [re.findall(r'"(?:\\"|[^"])*"|->|--', line) for line in text.splitlines()[1:-1]]
    edges = [(name(a), name(b), m == "->") for a, m, b in lines[len(NAMES) :]]
    return [name(token) for (token,) in lines[: len(NAMES)]], as_marks(edges)


def read_tetrad(text):
    _, nodes, _, _, *lines = text.splitlines()
    edges = [(unquote(a), unquote(b), m == "-->") for _, a, m, b in map(str.split, lines)]
    return list(map(unquote, re.split("[,;]", nodes))), as_marks(edges)


def spreadsheet(text):
    rows = list(csv.reader(io.StringIO(text)))
    assert not any(cell.startswith("=") for row in rows for cell in row)
    return [[cell.removeprefix("'") for cell in row] for row in rows]


def read_csv(text):
    rows = spreadsheet(text)[1:]
    edges = [(a, b, kind == "directed") for a, b, kind, _ in rows if b]
    return list({name for row in rows for name in row[:2] if name}), as_marks(edges)


def read_pcalg(text):
    (_, *names), *rows = spreadsheet(text)
    cells = [(a, b, cell) for b, *row in rows for a, cell in zip(names, row, strict=True)]
    return names, {(a, b) for a, b, cell in cells if cell == "1"}


READERS = {
    "svg": read_svg,
    "dot": read_dot,
    "graphml": lambda text: from_networkx(nx.parse_graphml(text)),
    "gml": lambda text: from_networkx(nx.parse_gml(text)),
    "node_link": lambda text: from_networkx(nx.node_link_graph(json.loads(text), edges="edges")),
    "cytoscape": lambda text: from_networkx(nx.cytoscape_graph(json.loads(text))),
    "mermaid": read_mermaid,
    "dagitty": read_dagitty,
    "tetrad": read_tetrad,
    "csv": read_csv,
    "pcalg": read_pcalg,
}


@pytest.mark.parametrize(
    "format", [name for name in get_args(ExportFormat) if name not in ("png", "pdf")]
)
def test_names_marks_and_isolated_nodes_survive(format):
    nodes, marks = READERS[format](export(format).decode())
    assert (sorted(nodes), marks) == (sorted(NAMES), MARKS)


@pytest.mark.parametrize("format", ["svg", "graphml"])
def test_control_characters_leave_xml_well_formed(format):
    nodes, _ = READERS[format](export(format, graph_of([("a\x00", "b\n")])).decode())
    assert sorted(nodes) == ["a\\x00", "b\\n"]


def test_a_png_stays_within_its_size_wherever_the_nodes_are():
    positions = {"A": {"x": 0, "y": 0}, "B": {"x": 1e6, "y": 1e4}}
    content = export("png", parse("A>B"), positions=positions)
    assert content.startswith(b"\x89PNG")
    assert 3000 < int.from_bytes(content[16:20]) <= 4001


def test_strength_sets_width_and_colour():
    graph = parse("A>B B>C")
    graph["edges"][0]["strength"], graph["edges"][1]["strength"] = 0.8, -0.1
    drawing = pygraphviz.AGraph(string=export("dot", graph).decode())
    strong, weak = drawing.edges()
    assert float(strong.attr["penwidth"]) > float(weak.attr["penwidth"])
    assert strong.attr["color"] != weak.attr["color"]


def test_drawings_on_one_layout_put_each_node_in_its_place():
    graphs = [parse("A>B B>C", "ABCD"), parse("C>A B-D")]
    positions = call("layout", graphs=graphs).model_dump()["positions"]
    assert positions["A"]["y"] != positions["B"]["y"]
    for graph in graphs:
        texts = ElementTree.fromstring(export("svg", graph, positions=positions)).iter(f"{SVG}text")
        shifts = [[float(t.get(axis)) - positions[t.text][axis] for axis in "xy"] for t in texts]
        assert shifts == [pytest.approx(shifts[0], abs=0.1)] * 4


def test_a_missing_position_is_named():
    with pytest.raises(InvalidInput, match="'B'"):
        export("svg", parse("A>B"), positions={"A": {"x": 0, "y": 0}})


@pytest.mark.parametrize(("p", "edges"), [(1, 0), (30, 50), (200, 400), (200, 0), (60, 1770)])
def test_no_labels_overlap(p, edges):
    names = [f"variable {v}" for v in range(p)]
    graph = graph_of(random.Random(9).sample(list(combinations(names, 2)), edges), nodes=names)
    positions = call("layout", graphs=[graph]).positions
    for (a, here), (b, there) in combinations(positions.items(), 2):
        is_beside = abs(here.x - there.x) >= (node_width(a) + node_width(b)) / 2
        assert is_beside or abs(here.y - there.y) >= NODE_HEIGHT


def test_a_program_that_reads_dot_gets_the_names():
    names = ["back\\slash\\N", 'say "hi"', "a < b & c", "fat %", "% fat"]
    source = export("dot", graph_of(list(pairwise(names)), [], names)).decode()
    assert pygraphviz.AGraph(string=source).nodes() == [*names[:-1], "&#37; fat"]


def test_dagitty_is_not_given_its_keywords_as_names():
    source = export("dagitty", graph_of([("graph", "node")], [], ["graph", "node"])).decode()
    assert '"graph " -> "node "' in source
