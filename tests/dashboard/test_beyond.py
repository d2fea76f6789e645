"""Fit, hidden causes, time, contexts, and the difference between two jobs."""

import numpy as np
from playwright.sync_api import expect

from tests.dashboard.driver import as_csv, confounded_rows, spelled
from tests.hidden.test_givens import SERIES
from tests.service.workloads import on_dataset


def test_a_violation_leads_to_a_plot_of_its_pair(dashboard):
    source = on_dataset(dashboard.service.upload(as_csv("uvzxy", confounded_rows())))
    knowledge = {"nonadjacent": [["x", "y"]], "tiers": [["u", "v"], ["z"], ["x", "y"]]}
    job = dashboard.open_job("discover", source | {"knowledge": knowledge})
    expect(dashboard.panel).to_contain_text(job["result"]["sample"]["choice"].partition("`")[0])
    check = dashboard.submit("check", lambda: dashboard.press("Check it against the data"))
    fit = dashboard.page.get_by_role("region", name="Fit")
    expect(fit).to_contain_text(check["summary"])
    fit.locator("li summary").first.click()
    expect(fit.get_by_role("img")).to_have_accessible_name("Plot of y against x")
    expect(fit).to_contain_text("less what a line in z explains")


def test_hidden_causes_are_allowed_and_their_marks_explained(dashboard):
    a, b, c, d, hidden = np.random.default_rng(0).standard_normal((5, 2000))
    dashboard.upload(as_csv("abcd", np.column_stack((a, a + hidden + b, d + hidden + c, d))))
    dashboard.run()
    dashboard.page.get_by_label("Allow hidden causes").check()
    for method, name in (("boss", "boss_fci"), ("PC", "fci")):
        assert dashboard.run(method)["method"]["name"] == name
        assert dashboard.edges() == ["a ○→ b", "b ↔ c", "d ○→ c"]
        dashboard.ask_about("b", "c")
        expect(dashboard.inspector).to_contain_text("something unmeasured causes both")
        dashboard.ask_about("a", "b")
        expect(dashboard.inspector).to_contain_text("The circle at a says that the data leave open")
    expect(dashboard.panel.locator(".drawing .open")).to_have_count(2)
    dashboard.estimate("a", "b")
    expect(dashboard.effect.locator(".estimate")).to_have_text("No estimate")


def test_hidden_causes_are_allowed_in_time(dashboard):
    dashboard.upload(as_csv(SERIES["columns"], np.array(SERIES["rows"])))
    dashboard.unfold("Time and contexts")
    dashboard.page.get_by_label("Rows are steps in time").check()
    dashboard.page.get_by_label("Allow hidden causes").check()
    assert dashboard.run()["method"]["name"] == "boss_fci"
    assert set(dashboard.edges()) == {"z ○→ x (lag 1)", "x ↔ y (lag 1)", "x → w (lag 1)"}
    expect(dashboard.panel.locator(".drawing")).to_contain_text("1 from x")
    dashboard.node("w").click()
    dashboard.press("x → w (lag 1) " + dashboard.inspector.locator("li .hint").inner_text())
    expect(dashboard.inspector).to_contain_text("The plain end at the earlier x")
    expect(dashboard.inspector).to_contain_text("is related to w only through x")


def test_lags_are_drawn_explained_and_asked_about(dashboard):
    rows = np.random.default_rng(0).standard_normal((1000, 2))
    for t in range(2, len(rows)):
        rows[t] += 0.5 * rows[t - 1, 0], 0.8 * rows[t - 2, 0]
    dashboard.upload(as_csv(["load", "delay"], rows))
    dashboard.unfold("Time and contexts")
    dashboard.page.get_by_label("Rows are steps in time").check()
    found = dashboard.run()
    assert dashboard.edges() == spelled(found["graph"]["edges"])
    assert dashboard.edges() == ["load → delay (lag 2)", "load → load (lag 1)"]
    dashboard.node("delay").click()
    dashboard.press("load → delay (lag 2) " + dashboard.inspector.locator("li .hint").inner_text())
    expect(dashboard.inspector).to_contain_text("comes earlier in time")
    expect(dashboard.inspector.get_by_role("img")).to_have_accessible_name(
        "Plot of delay against load[t-2]"
    )
    dashboard.estimate("load", "delay")
    dashboard.effect.get_by_label("Steps later").fill("2")
    effect = dashboard.submit("effects", lambda: dashboard.page.keyboard.press("Tab"))
    assert effect["interval"][0] < 0.8 < effect["interval"][1]


def test_contexts_show_their_shifts_and_any_two_searches_their_difference(dashboard):
    rows = confounded_rows()
    site = np.arange(len(rows)) % 2
    rows[:, 4] += 2 * site
    dashboard.upload(as_csv([*"uvzxy", "site"], np.column_stack((rows, site))))
    dashboard.run()
    dashboard.unfold("Time and contexts")
    dashboard.field("input.context").select_option("site")
    dashboard.run()
    page = dashboard.page
    expect(page.get_by_role("region", name="Shifts")).to_contain_text("y: level")

    dashboard.follow(f"{dashboard.service.url}/#job={dashboard.job_id}")
    changes = page.get_by_role("region", name="Changes")
    expect(changes).to_have_count(0)
    dashboard.press("Jobs")
    dashboard.press("Show the difference")
    expect(changes).to_contain_text("Gone, with any edges: site.")
    dashboard.follow(page.url)
    expect(changes).to_contain_text("Gone, with any edges: site.")
