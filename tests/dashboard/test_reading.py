"""The drawing, and whether the words about it are true."""

import itertools

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.dashboard.driver import TABLET, as_csv
from tests.files.saving import case
from tests.service.workloads import chain_rows, on_dataset


@pytest.mark.parametrize("method", ["PC", "boss"])
def test_each_pair_is_explained(dashboard, method):
    dashboard.paste_known_matrix()
    dashboard.run(method)
    assert dashboard.edges() == ["A → C", "B → C", "C → D", "E \N{EN DASH} F"]
    stories = {
        "AC": "It is part of a collider, A → C ← B.",
        "BC": "given the direct causes of both, is \N{MINUS SIGN}0.58.",
        "CD": "It follows from A → C. The opposite arrow would make a collider at C",
        "EF": "The direction is unknown; this does not mean a hidden cause.",
        "AD": "Separating set: C.",
        "AB": "Separating set: empty.",
    }
    for pair, story in stories.items():
        dashboard.ask_about(*pair)
        expect(dashboard.inspector).to_contain_text(story)
    source = {"PC": "(p = 1), so PC removed their edge", "boss": "read off the graph"}
    expect(dashboard.inspector).to_contain_text(source[method])


def test_a_conflict_is_in_view_and_its_arrow_is_not_passed_off_as_tested(dashboard):
    dashboard.use_pisa()
    found = dashboard.run("PC")
    notices = dashboard.panel.get_by_role("region", name="Warnings and conflicts")
    expect(notices.get_by_role("listitem")).to_have_count(len(found["conflicts"]))
    forced = next(edge for edge in found["graph"]["edges"] if edge["reason"] == "consistency")
    dashboard.ask_about(forced["source"], forced["target"])
    expect(dashboard.inspector).to_contain_text("that the tests did not show")
    expect(dashboard.inspector).to_contain_text("The tests do not suggest GRADE → IMMIG ← HOMEPOS")


def test_an_edge_that_could_not_be_tested_is_not_passed_off_as_tested(dashboard):
    stored = dashboard.service.upload(case("untested-edges.csv").read_bytes())
    request = on_dataset(stored)
    request["input"] |= {
        "variables": ["site", "yield", "rain", "slope"],
        "types": {"site": "categorical"},
    }
    edges = dashboard.open_job("discover", request)["result"]["graph"]["edges"]
    untested = next(edge for edge in edges if edge["p_value"] is None)
    dashboard.ask_about(untested["source"], untested["target"])
    expect(dashboard.inspector).to_contain_text("too thin to test")


def test_the_graph_answers_to_the_mouse_and_the_keyboard(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run()
    page, title = dashboard.page, dashboard.inspector.get_by_role("heading", level=3)

    def place(locator):
        box = locator.bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    edge = page.locator(".drawing .edge", has_text="C → D")
    page.mouse.click(*place(edge))
    expect(title).to_have_text("C → D")

    start, width = place(dashboard.node("C")), dashboard.node("C").bounding_box()["width"]
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*start + np.array([60, 30]), steps=2)
    page.mouse.up()
    assert place(dashboard.node("C")) - start == pytest.approx([60, 30], abs=1)
    dashboard.press("Zoom in")
    assert dashboard.node("C").bounding_box()["width"] > 1.2 * width
    dashboard.press("Fit")
    assert place(dashboard.node("C")) == pytest.approx(start, abs=1)

    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(dashboard.node("A")).to_be_focused()
    page.keyboard.press("Enter")
    expect(title).to_have_text("A")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(title).to_contain_text("A")
    expect(dashboard.inspector).to_contain_text("Why")


def test_200_variables_do_not_overlap_and_a_search_closes_in_on_one(dashboard):
    dashboard.upload(as_csv([f"gene_{v}" for v in range(200)], chain_rows(600, 200).round(3)))
    graph = dashboard.run("GES")["graph"]
    boxes = dashboard.nodes.evaluate_all("(all) => all.map((n) => n.getBoundingClientRect())")
    assert len(boxes) == 200
    for a, b in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) <= 0

    dashboard.page.get_by_label("Find a variable").fill("GENE_77")
    dashboard.page.keyboard.press("Enter")
    pairs = [{edge["source"], edge["target"]} for edge in graph["edges"]]
    near = set().union(*(pair for pair in pairs if "gene_77" in pair))
    expect(dashboard.nodes.locator("title")).to_have_text([n for n in graph["nodes"] if n in near])
    dashboard.panel.get_by_label("Show").select_option("Whole graph")
    expect(dashboard.nodes).to_have_count(200)


def test_a_dark_tablet_needs_no_sideways_scrolling_and_keeps_a_chosen_theme(visit, service):
    dashboard = visit(service, viewport=TABLET, color_scheme="dark")
    dashboard.use_pisa()
    dashboard.run()
    page = dashboard.page
    assert page.evaluate("document.documentElement.scrollWidth") == TABLET["width"]
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    dashboard.press("Light theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_a_collider_is_explained_by_the_tests_that_the_result_lists(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run("PC")
    dashboard.ask_about("A", "C")
    expect(dashboard.inspector).to_contain_text("without C gave p = 1, and the best test with it")
    dashboard.unfold("Options")
    dashboard.field("method.colliders").select_option("sepset")
    dashboard.run()
    dashboard.ask_about("A", "C")
    expect(dashboard.inspector).to_contain_text("The set that separated them (empty) leaves out C.")


def test_no_edge_of_a_dense_graph_passes_behind_a_box(dashboard):
    world = dashboard.service.result("simulate", {"n_variables": 12, "n_edges": 30, "seed": 2})
    dashboard.open_job("discover", on_dataset(world["dataset_id"]) | {"method": "boss"})
    assert len(dashboard.edges()) > 24
    hidden = """() => {
        const boxes = [...document.querySelectorAll(".node rect")].map((r) => r.getBoundingClientRect());
        return [...document.querySelectorAll(".drawing .line")].filter((line) => {
            const length = line.getTotalLength();
            for (let at = 5; at < length - 5; at += 3) {
                const { x, y } = line.getPointAtLength(at).matrixTransform(line.getScreenCTM());
                if (boxes.some((b) => x > b.left + 1 && x < b.right - 1 && y > b.top + 1 && y < b.bottom - 1))
                    return true;
            }
        }).length;
    }"""  # noqa: E501
    assert dashboard.page.evaluate(hidden) == 0


def test_long_names_are_told_apart_and_found(dashboard):
    names = [f"satisfaction_with_{what}_wave1" for what in ("teaching", "learning", "parking")]
    dashboard.upload(as_csv(names, chain_rows(200, 3)))
    dashboard.run()
    assert len(set(dashboard.nodes.locator(".label").all_text_contents())) == 3
    assert len(set(dashboard.page.locator(".chip").all_text_contents())) == 3
    assert len(set(dashboard.page.locator(".heat-map [text-anchor=end]").all_text_contents())) == 3
    dashboard.page.get_by_label("Find a variable").fill("parking ")
    dashboard.page.keyboard.press("Enter")
    expect(dashboard.inspector.get_by_role("heading", level=3)).to_have_text(names[2])


def test_a_layout_that_fails_says_so_and_can_be_tried_again(dashboard):
    dashboard.paste_known_matrix()
    dashboard.page.route("**/v1/graphs/layout", lambda call: call.fulfill(status=503), times=1)
    dashboard.expected_statuses = {503}
    dashboard.run()
    dashboard.press("Draw it again")
    expect(dashboard.nodes).to_have_count(6)
