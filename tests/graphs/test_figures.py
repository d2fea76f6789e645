"""Pictures for a paper: labels, tiers, numbers and the legend."""

import csv
import io
import random
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pygraphviz
import pytest

from core.io.export.layout import NODE_HEIGHT, node_width
from core.io.export.looks import COLOURS
from core.models.errors import InvalidInput
from tests.graphs.brute_force import call, graph_of, parse
from tests.running import ROOT

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["<script>x</script>", "<b>", "back\\N\\", '=say "hi"', "R&D &amp; %7", "größe Ω"]


def export(format, graph, **options):
    return call("export", graph=graph, format=format, **options).content


def with_strengths(graph):
    for at, edge in enumerate(graph["edges"]):
        edge["strength"] = (-1) ** at * (at % 80 + 11) / 100
    return graph


def texts_in(svg, kind):
    """Each text of the nodes or the edges, with its place."""
    groups = [g for g in ElementTree.fromstring(svg).iter(f"{SVG}g") if kind in g.get("class")]
    texts = (text for group in groups for text in group.findall(f"{SVG}text"))
    return {text.text.strip(): (float(text.get("x")), float(text.get("y"))) for text in texts}


def test_labels_are_shown_as_text_and_names_stay_for_programs():
    graph, labels = (
        with_strengths(parse("A>B B>C C-D D>E E>F")),
        dict(zip("ABCDEF", HOSTILE, strict=True)),
    )
    assert set(texts_in(export("svg", graph, labels=labels), "node")) == set(HOSTILE)
    assert pygraphviz.AGraph(string=export("dot", graph, labels=labels).decode()).nodes() == [
        *labels
    ]
    rows = list(csv.DictReader(io.StringIO(export("csv", graph, labels=labels).decode())))
    assert (rows[2]["source"], rows[2]["source_label"]) == ("D", "'" + labels["D"])


def test_each_edge_has_its_number_and_the_legend_says_what_it_is():
    graph = with_strengths(graph_of(list(pairwise(HOSTILE[:3])), [HOSTILE[3:5]], HOSTILE))
    svg = export("svg", graph, tiers=[HOSTILE[:2], HOSTILE[2:]])
    assert set(texts_in(svg, "edge")) == {"0.11", "\N{MINUS SIGN}0.12", "0.13"}
    assert all(word in svg for word in (b"partial correlation", b"negative", b"is unknown"))
    bare = export("svg", graph, numbers=False, legend=False)
    assert len(list(ElementTree.fromstring(bare).iter(f"{SVG}text"))) == len(HOSTILE)


def test_the_legend_gives_an_arrow_its_meaning_in_a_pag():
    graph = with_strengths(parse("A>B"))
    assert b"direct cause" in export("svg", graph)
    assert b"maybe not directly" in export("svg", graph | {"kind": "pag"})


@pytest.mark.parametrize(("p", "seeds"), [(9, 40), (70, 1)])
def test_tiers_are_rows_in_order_whichever_way_the_edges_run(p, seeds):
    names = [f"v{v}" for v in range(p)]
    for seed in range(seeds):
        draw = random.Random(seed)
        pairs = draw.sample(list(combinations(draw.sample(names, p), 2)), draw.randrange(2 * p))
        graph = with_strengths(graph_of(pairs, nodes=names))
        tiers = [names[:2], [], names[2:3], names[3:-2]]
        svg = export("svg", graph, tiers=tiers)
        assert svg.count(b'class="edge') == len(pairs)
        drawn = {name: y for name, (_, y) in texts_in(svg, "node").items()}
        placed = call("layout", graphs=[graph], tiers=tiers).positions
        for heights in (drawn, {name: place.y for name, place in placed.items()}):
            rows = [{heights[name] for name in tier} for tier in tiers if tier]
            assert [len(row) for row in rows] == [1, 1, 1]
            assert min(rows[0]) < min(rows[1]) < min(rows[2])


def test_rows_add_no_edge_to_a_file_that_programs_read():
    source = export("dot", parse("A>B", "ABC"), tiers=[["C"], ["A"], ["B"]]).decode()
    assert pygraphviz.AGraph(string=source).edges() == [("A", "B")]


def test_slips_in_labels_and_tiers_are_named():
    for options in ({"labels": {"Z": "z"}}, {"tiers": [["Z"]]}, {"tiers": [["A"], ["A"]]}):
        with pytest.raises(InvalidInput, match=r"'[AZ]'"):
            export("svg", parse("A>B"), **options)


def test_nodes_in_one_place_are_still_drawn():
    positions = {name: {"x": 0, "y": 0} for name in "ABC"}
    svg = export("svg", with_strengths(parse("A>B B>C")), positions=positions)
    assert set(texts_in(svg, "node")) == set("ABC")


def test_routes_run_from_box_to_box_and_through_no_other():
    graph = parse("A>B B>C C>D A>D A-C")
    layout = call("layout", graphs=[graph], tiers=[[name] for name in "ABCD"], routes=True)

    def boxes_at(x, y, margin):
        return {
            name
            for name, at in layout.positions.items()
            if abs(x - at.x) < node_width(name) / 2 + margin
            and abs(y - at.y) < NODE_HEIGHT / 2 + margin
        }

    for edge, route in zip(graph["edges"], layout.routes[0], strict=True):
        assert boxes_at(route[0].x, route[0].y, 2) == {edge["source"]}
        assert boxes_at(route[-1].x, route[-1].y, 2) == {edge["target"]}
        points = [complex(point.x, point.y) for point in route]
        for at in range(0, len(points) - 1, 3):
            a, b, c, d = points[at : at + 4]
            for t in (step / 20 for step in range(21)):
                on = (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
                assert boxes_at(on.real, on.imag, 0) <= {edge["source"], edge["target"]}


def test_a_lag_is_always_written_and_edges_of_one_pair_lie_apart():
    edges = [("A", "B", 1), ("B", "A", 2), ("A", "B", 0), ("A", "A", 3)]
    keys = ("source", "target", "lag")
    graph = {"nodes": ["A", "B"], "edges": [dict(zip(keys, e, strict=True)) for e in edges]}
    svg = export("svg", with_strengths(graph), numbers=False)
    assert set(texts_in(svg, "edge")) == {"lag 1", "lag 2", "lag 3"}
    (routes,) = call("layout", graphs=[graph], routes=True).routes
    assert all(abs(a[0].x - b[0].x) > 5 for a, b in combinations(routes[:3], 2))


def test_every_lagged_edge_is_drawn_within_tiers_and_across_them():
    names = [f"v{v}" for v in range(8)]
    links = [{"source": a, "target": b, "lag": k} for a in names for b in names for k in (1, 2)]
    for seed in range(20):
        graph = {"nodes": names, "edges": random.Random(seed).sample(links, 16)}
        svg = export("svg", with_strengths(graph), tiers=[names[:2], names[2:7]])
        assert svg.count(b'class="edge') == svg.count(b">lag ") - 1 == 16


def test_a_pdf_is_drawn_wherever_the_nodes_are():
    positions = {"A": {"x": 0, "y": 0}, "B": {"x": 1e6, "y": 1e4}}
    for options in ({}, {"positions": positions}):
        assert export("pdf", with_strengths(parse("A>B")), **options).startswith(b"%PDF")


def test_a_csv_carries_the_evidence():
    graph = parse("A>B", "ABC")
    graph["edges"][0] |= {"strength": -0.25, "p_value": 1e-9, "reason": "collider"}
    assert export("csv", graph).decode().splitlines() == [
        "source,target,type,strength,p_value,reason",
        "A,B,directed,-0.25,1e-09,collider",
        "C,,,,,",
    ]


def test_files_have_the_colours_of_the_dashboard():
    theme = (ROOT / "service/dashboard/static/css/theme.css").read_text()
    assert COLOURS.items() <= dict(re.findall(r"--([\w-]+): light-dark\((#\w+)", theme)).items()
