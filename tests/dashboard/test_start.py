"""From data to a first graph, and what is said when that fails."""

import json

import numpy as np
from playwright.sync_api import expect

from tests.dashboard.driver import as_csv, confounded_rows, spelled
from tests.running import ROOT


def test_two_clicks_draw_the_graph_of_the_pisa_table(dashboard):
    dashboard.use_pisa()
    found = dashboard.run()
    assert dashboard.edges() == spelled(found["graph"]["edges"])
    negative = [edge for edge in found["graph"]["edges"] if edge["strength"] < 0]
    assert dashboard.edges(".negative") == spelled(negative) != []

    table = json.loads((ROOT / "examples" / "pisa.json").read_text())["input"]
    np.testing.assert_allclose(found["correlation"]["matrix"], table["matrix"])
    assert found["sample"]["n"] == table["n_eff"]


def test_numbered_columns_are_variables_until_they_are_given_a_role(dashboard):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((300, 5)).round(3).astype(object)
    rows[:, 4], rows[:7, 0] = rng.uniform(1, 3, 300).round(3), ""
    names = ["age", "hours", "PV1MATH", "PV2MATH", "W"]
    dashboard.upload(as_csv(names, rows))
    page = dashboard.page
    age = page.locator("#columns").get_by_role("row", name="age")
    expect(age.get_by_role("combobox")).to_have_value("continuous")
    expect(age.get_by_role("cell").last).to_have_text("7")
    assert dashboard.run()["graph"]["nodes"] == names

    page.get_by_role("checkbox", name="hours").uncheck()
    dashboard.unfold("Weights and design")
    dashboard.field("input.weights").select_option("W")
    page.get_by_role("checkbox", name="PV#MATH").check()
    found = dashboard.run()
    assert found["graph"]["nodes"] == ["age", "MATH"]
    assert found["sample"]["n_eff"] < 290


def test_a_file_can_be_dropped_on_the_page(dashboard):
    carried = dashboard.page.evaluate_handle(
        """(text) => {
            const carried = new DataTransfer();
            carried.items.add(new File([text], "dropped.csv"));
            return carried;
        }""",
        as_csv("uvzxy", confounded_rows()).decode(),
    )
    dashboard.page.dispatch_event("main", "drop", {"dataTransfer": carried})
    expect(dashboard.page.locator("#parsed-as")).to_have_text("2,000 rows and 5 columns.")


def test_errors_appear_beside_what_is_at_fault(dashboard):
    dashboard.expected_statuses = {422}
    page, rows = dashboard.page, confounded_rows()
    page.set_input_files("#file", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b""})
    expect(page.locator("#data-step").get_by_role("alert")).to_contain_text("holds no data")

    rows[:, 2] = rows[:, 0] + rows[:, 1]
    dashboard.upload(as_csv(["pay", "bonus", "total", "x", "y"], rows))
    dashboard.press("Find the graph")
    expect(page.get_by_role("alert")).to_contain_text("collinear")
    at_fault = page.locator("label:has([aria-invalid=true])")
    expect(at_fault).to_have_text(["pay", "bonus", "total"])

    page.get_by_role("checkbox", name="total").uncheck()
    page.get_by_role("radio", name="PC").check()
    dashboard.unfold("Options")
    dashboard.field("method.alpha").fill("2")
    dashboard.press("Find the graph")
    expect(dashboard.field("method.alpha")).to_have_accessible_description(
        "Input should be less than 1"
    )
    expect(at_fault).to_have_count(1)

    dashboard.field("method.alpha").fill("0")
    dashboard.open_tab("Compare")
    dashboard.press("Compare the methods")
    expect(dashboard.field("method.alpha")).to_have_accessible_description(
        "Input should be greater than 0"
    )
    expect(page.get_by_role("alert")).to_contain_text("PC, Alpha: Input should be greater than 0.")

    dashboard.field("method.alpha").fill("0.05")
    page.get_by_role("checkbox", name="Exhaustive").check()
    method = dashboard.run()["method"]
    assert (method["alpha"], method["exhaustive"]) == (0.05, True)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_preview_shows_the_reading_and_advice_leads_to_its_control(dashboard):
    dashboard.expected_statuses = {422}
    page, rows = dashboard.page, confounded_rows().astype(object)
    rows[1, 0] = "broke"
    dashboard.upload(as_csv("uvzxy", rows))
    preview = page.get_by_role("table", name="Preview")
    expect(preview.get_by_role("row").nth(3)).to_contain_text(f"broke{rows[1, 1]}")
    page.get_by_role("checkbox", name="u", exact=True).check()
    dashboard.press("Find the graph")
    page.get_by_role("alert").get_by_role("button", name="Missing codes").click()
    page.get_by_label("Missing codes of u").fill("broke")
    assert dashboard.run()["sample"]["missing_cells"] == 1
    assert dashboard.request["input"]["missing_values"] == {"u": ["broke"]}
