"""Nothing that a person chose is lost, and a link brings back the whole analysis."""

import numpy as np
from playwright.sync_api import expect

from tests.dashboard.driver import as_csv, confounded_rows
from tests.service.workloads import ENDLESS, SMALL, on_dataset


def weighted_csv():
    weights = np.random.default_rng(1).uniform(1, 3, (2000, 1)).round(2)
    return as_csv("uvzxyw", np.hstack((confounded_rows(), weights)))


def set_up(dashboard):
    """A weight, a type and a tier, none of which has been run."""
    dashboard.upload(weighted_csv())
    dashboard.unfold("Weights and design")
    dashboard.field("input.weights").select_option("w")
    dashboard.page.get_by_label("Type of u").select_option("ordinal")
    dashboard.unfold("Knowledge")
    move(dashboard, "v", "Tier 1")


def move(dashboard, name, tier):
    dashboard.page.locator(".chip", has_text=name).click()
    dashboard.page.get_by_role("group", name=tier).get_by_role("button").click()


def assert_set_up(dashboard):
    dashboard.run()
    sent = dashboard.request
    assert (sent["input"]["weights"], sent["input"]["types"]) == ("w", {"u": "ordinal"})
    assert sent["knowledge"] == {"tiers": [["v"]]}


def test_a_job_from_elsewhere_can_be_run_again_as_it_was_sent(dashboard):
    stored = on_dataset(dashboard.service.upload(weighted_csv()), weights="w", exclude=["u"])
    known = {"knowledge": {"tiers": [["z"], ["x"]]}}
    for source in (stored | known, {"input": SMALL["input"]}):
        request = source | {"method": {"name": "pc", "alpha": 0.2, "skeleton": "original"}}
        dashboard.open_job("discover", request)
        expect(dashboard.page.locator("#method-digest")).to_contain_text("skeleton original")
        dashboard.run()
        assert dashboard.request == request | {"include": dashboard.request["include"]}


def test_a_reload_keeps_what_was_not_run_and_the_results_on_other_tabs(dashboard):
    set_up(dashboard)
    dashboard.page.reload()
    assert_set_up(dashboard)
    dashboard.open_tab("Compare")
    dashboard.submit("compare", lambda: dashboard.press("Compare the methods"))
    dashboard.page.reload()
    expect(dashboard.nodes).to_have_count(15)
    dashboard.open_tab("Graph")
    expect(dashboard.nodes).to_have_count(5)


def test_back_returns_to_the_run_before(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run("PC")
    dashboard.run("GES")
    dashboard.page.go_back()
    expect(dashboard.panel.get_by_role("heading", level=2)).to_have_text("PC on Pasted data")
    dashboard.page.go_forward()
    expect(dashboard.panel.get_by_role("heading", level=2)).to_have_text("GES on Pasted data")


def test_reading_again_keeps_the_setup_and_what_replaces_it_can_be_undone(dashboard):
    page = dashboard.page
    dashboard.service.result("discover", SMALL)
    set_up(dashboard)
    dashboard.unfold("another way")
    dashboard.field("delimiter").select_option("comma")
    dashboard.press("Read again")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    dashboard.press("Jobs")
    page.get_by_role("link", name="Graph search").first.click()
    expect(dashboard.nodes).to_have_count(6)
    expect(page.locator("#reading")).to_have_attribute("hidden", "")
    dashboard.press("Undo")
    expect(page.locator("#source-label")).to_have_text("data.csv")
    page.get_by_role("radio", name="PC").check()
    dashboard.unfold("Options")
    dashboard.field("method.test").select_option("spearman")

    dashboard.upload(as_csv("uvzxy", confounded_rows()), name="other.csv")
    expect(page.locator("#method-digest")).to_have_text("PC")
    dashboard.press("Undo")
    expect(page.locator("#method-digest")).to_have_text("PC (test spearman)")
    assert_set_up(dashboard)


def test_rules_outlast_each_other_and_an_unticked_variable(dashboard):
    page = dashboard.page
    dashboard.paste_known_matrix()
    dashboard.unfold("Knowledge")
    text = b"addtemporal\n1 A\n2* E F\nrequiredirect\nA B\nE F\n"
    dashboard.choose_file("#knowledge-file", text, "known.txt")
    rules = page.get_by_role("list", name="Rules")
    expect(rules).to_contain_text("E → F is required, but tier 2 has no edges within it.")
    rules.get_by_role("button", name="Remove").last.click()

    page.get_by_role("checkbox", name="B", exact=True).first.uncheck()
    page.locator(".chip", has_text="C").click()
    dashboard.press("New tier before tier 2")
    page.get_by_role("checkbox", name="B", exact=True).first.check()
    dashboard.run()
    dashboard.ask_about("A", "B")
    dashboard.press("Forbid B → A")
    dashboard.run()
    assert dashboard.request["knowledge"] == {
        "tiers": [["A"], ["C"], ["E", "F"]],
        "forbid_within_tiers": [2],
        "required": [{"source": "A", "target": "B"}],
        "forbidden": [{"source": "B", "target": "A"}],
    }


def test_a_run_stays_in_view_with_its_true_status(visit, service):
    job_id = service.submit("discover", ENDLESS | {"label": "endless"})
    try:
        dashboard = visit(service, f"{service.url}/#job={job_id}")
        page, progress = dashboard.page, dashboard.page.locator("#progress")
        expect(progress).to_contain_text("Graph search")
        dashboard.upload(weighted_csv())
        expect(progress).to_contain_text("Graph search")

        dashboard.expected_statuses = {502}
        page.route("**/events", lambda call: call.fulfill(status=502))
        page.go_back()
        page.reload()
        expect(progress).to_contain_text("no answer from the service")
        page.unroute("**/events")

        dashboard.press("Jobs")
        page.get_by_label("Only this label").fill("endless")
        page.keyboard.press("Enter")
        status = page.locator(".jobs .status")
        expect(status).to_have_text(["running"])
        service.client.post(f"/v1/jobs/{job_id}/cancel")
        expect(status).to_have_text(["cancelled"])
    finally:
        service.client.delete(f"/v1/jobs/{job_id}")


def test_a_study_takes_the_options_of_other_data_only_when_told_to(dashboard):
    dashboard.unfold("Options")
    dashboard.field("method.max_parents").fill("0")
    dashboard.open_tab("Monte Carlo")
    expect(dashboard.panel).to_contain_text("Runs PC, GES, boss.")
    dashboard.panel.get_by_role("button", name="options").click()
    dashboard.field("replications").fill("2")
    dashboard.submit("monte-carlo", lambda: dashboard.press("Run the study"))
    expect(dashboard.panel.get_by_role("rowheader").last).to_have_text("boss (max parents 0)")
