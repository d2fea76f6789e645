"""Knowledge, comparisons, the bootstrap, correlations and studies."""

from playwright.sync_api import expect

from tests.dashboard.driver import spelled


def test_knowledge_changes_the_graph_and_is_named_as_the_cause(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run("PC")
    page = dashboard.page
    dashboard.ask_about("A", "B")
    dashboard.press("Require A → B")
    dashboard.ask_about("C", "D")
    dashboard.press("Forbid any edge C \N{EN DASH} D")
    dashboard.unfold("Variables")
    dashboard.unfold("Knowledge")
    page.locator(".chip", has_text="F").drag_to(page.get_by_role("group", name="Tier 1"))
    page.locator(".chip", has_text="E").get_by_role("checkbox").press("Space")
    page.get_by_role("group", name="Tier 2").get_by_role("button", name="Move here").press("Enter")
    dashboard.run()

    assert dashboard.request["knowledge"] == {
        "tiers": [["F"], ["E"]],
        "required": [{"source": "A", "target": "B"}],
        "nonadjacent": [["C", "D"]],
    }
    changes = page.get_by_role("region", name="Changes")
    for change in ("A → B added", "F → E direction changed", "C → D removed"):
        expect(changes.get_by_role("button", name=change)).to_be_visible()
    assert dashboard.edges(".absent") == ["C → D"]
    stories = {
        "AB": "Your knowledge requires it. The closest test gave p = 1, over the level of 0.01.",
        "EF": "rules out the opposite arrow: E is in tier 2, after F in tier 1.",
        "CD": "Your knowledge rules it out: you forbade any edge between them.",
    }
    for pair, story in stories.items():
        dashboard.ask_about(*pair)
        expect(dashboard.inspector).to_contain_text(story)


def test_three_methods_share_a_layout_and_their_disagreements_are_marked(dashboard):
    dashboard.page.get_by_role("button", name="Simulation").click()
    expect(dashboard.page.locator("#variables-digest")).to_have_text("12 chosen")
    dashboard.open_tab("Compare")
    compared = dashboard.submit("compare", lambda: dashboard.press("Compare the methods"))
    figures = dashboard.panel.get_by_role("figure").all()
    disputes = compared["agreement"]["disagreements"]
    assert disputes
    places = []
    for figure, found in zip(figures, compared["results"], strict=True):
        drawn = figure.locator(".edge:not(.absent) > title").all_text_contents()
        assert sorted(drawn) == spelled(found["graph"]["edges"])
        expect(figure.locator(".edge.marked, .edge.absent")).to_have_count(len(disputes))
        nodes = figure.locator(".node")
        places.append(nodes.evaluate_all("(all) => all.map((n) => n.getAttribute('transform'))"))
    assert places[0] == places[1] == places[2]
    expect(dashboard.panel.get_by_role("table", name="against the truth")).to_be_visible()

    dashboard.press(f"{disputes[0]['source']}, {disputes[0]['target']}")
    expect(dashboard.inspector).to_contain_text("What each method says")
    expect(dashboard.inspector).to_be_in_viewport()


def test_bootstrap_shares_are_sorted_bars_with_a_threshold(dashboard):
    dashboard.use_pisa()
    expect(dashboard.page.locator("#run")).to_be_enabled()
    dashboard.open_tab("Stability")
    dashboard.field("resamples").fill("50")
    dashboard.field("threshold").fill("0.7")
    stability = dashboard.submit("bootstrap", lambda: dashboard.press("Run the bootstrap"))
    shares = sorted((pair["adjacent"] for pair in stability["pairs"]), reverse=True)
    bars = dashboard.panel.locator(".bar")
    expect(bars.locator("> :last-child")).to_have_text([f"{share:.0%}" for share in shares])
    expect(dashboard.panel.locator(".bar.under")).to_have_count(sum(s < 0.7 for s in shares))
    assert dashboard.edges() == spelled(stability["consensus"]["edges"])
    bars.first.click()
    expect(dashboard.inspector).to_contain_text("joined in 100% of the resamples")


def test_a_cell_of_the_heat_map_leads_to_its_pair(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run()
    dashboard.open_tab("Correlations")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
        dashboard.page.get_by_role("application").press(key)
    expect(dashboard.panel.get_by_role("status")).to_have_text("B and C: \N{MINUS SIGN}0.50")
    dashboard.page.keyboard.press("Enter")
    expect(dashboard.inspector.get_by_role("heading", level=3)).to_have_text("B → C")


def test_a_study_is_a_table_and_a_histogram(dashboard):
    dashboard.open_tab("Monte Carlo")
    dashboard.field("replications").fill("20")
    study = dashboard.submit("monte-carlo", lambda: dashboard.press("Run the study"))
    for name, line in zip(["PC", "GES", "boss"], study["summary"], strict=True):
        row = dashboard.panel.locator("tbody tr", has_text=name)
        expect(row).to_contain_text(f"{line['mean']['shd']:.2f} ±")
    bins = dashboard.panel.locator(".histogram rect title").all_text_contents()
    assert sum(int(text.rpartition(": ")[2]) for text in bins) == 20
