"""Effects, downloads and copied code, also with names that try to be something else."""

import ast
import json
import subprocess
import sys
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from core.models.graph_operations import ExportFormat
from tests.dashboard.driver import KEY, as_csv, confounded_rows, spelled
from tests.running import environment

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</title><script>alert(2)</script>",
    "__proto__",
    "$(touch made) `touch made` '",
    'é " \\n {0} 🙂 <b>',
]


def test_an_effect_shows_its_adjustment_set_on_the_graph(dashboard):
    dashboard.upload(as_csv("uvzxy", confounded_rows()))
    dashboard.run()
    dashboard.ask_about("x", "y")
    dashboard.press("Require x → y")
    dashboard.run()
    dashboard.estimate("x", "y")
    for name, role in {"x": "treatment", "y": "outcome", "z": "adjusted", "u": ""}.items():
        expect(dashboard.node(name).locator(".role")).to_have_text(role)
    assert float(dashboard.effect.locator(".estimate").inner_text()) == pytest.approx(2, abs=0.05)


def test_an_open_direction_gives_a_range(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run()
    dashboard.estimate("E", "F")
    expect(dashboard.effect.locator(".estimate")).to_have_text("0 to 0.4")


def test_every_format_downloads(dashboard):
    dashboard.use_pisa()
    dashboard.run()
    dashboard.press("Download")
    labels = dashboard.page.locator(".formats button").all_text_contents()
    files = {label: dashboard.download(label) for label in labels}
    assert all(name.startswith("PISA-2022-boss-") for name, _ in files.values())
    export = f"/v1/jobs/{dashboard.job_id}/graph?format="
    for format in set(get_args(ExportFormat)) - {"svg", "png", "pdf"}:
        expected = dashboard.service.client.get(export + format).content
        assert expected in [content for _, content in files.values()]
    assert files["PNG"][1].startswith(b"\x89PNG")
    assert files["PDF, as laid out here"][1].startswith(b"%PDF")
    assert b"HOMEPOS" in files["Report"][1]


def test_a_picture_is_what_is_on_screen(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run()
    dashboard.estimate("C", "D")
    dashboard.node("D").click()
    dashboard.inspector.get_by_label("Drawn as").fill("Age")
    dashboard.page.keyboard.press("Tab")
    dashboard.panel.get_by_label("Show").select_option("Neighbours")
    expect(dashboard.nodes).to_have_count(4)
    dashboard.press("Download")
    picture = ElementTree.fromstring(dashboard.download("SVG")[1])
    words = [text.text for text in picture.findall(".//{*}text")]
    assert " ".join(words[:10]) == "A adjusted B adjusted C treatment Age outcome positive negative"
    courses = [path.get("d") for path in picture.findall(".//{*}path[@class='line']")]
    assert [
        line.get_attribute("d") for line in dashboard.panel.locator(".drawing .line").all()
    ] == courses[:3]


def test_an_effect_names_its_levels_and_keeps_its_units_in_a_link(dashboard):
    rng = np.random.default_rng(0)
    arm = rng.integers(3, size=900)
    rows = zip(np.array(["high", "low", "none"])[arm], rng.normal(5.0 * arm).round(3), strict=True)
    dashboard.upload(as_csv(["dose", "pain"], list(rows)))
    dashboard.run()
    dashboard.ask_about("dose", "pain")
    expect(dashboard.inspector.locator(".plot circle")).to_have_count(500)
    dashboard.press("Require dose → pain")
    dashboard.run()
    dashboard.estimate("dose", "pain")
    choose = dashboard.effect.get_by_role("combobox", name="To", exact=True).select_option
    effect = dashboard.submit("effects", lambda: choose("none"))
    assert effect["estimate"] == pytest.approx(10, abs=0.3)

    dashboard.follow(dashboard.page.url)
    for words in (
        "when dose goes from high to none",
        effect["units"],
        "the search\N{RIGHT SINGLE QUOTATION MARK}s own uncertainty",
        effect["sensitivity"]["explanation"],
    ):
        expect(dashboard.effect).to_contain_text(words)
    expect(dashboard.nodes).to_have_count(2)


def test_hostile_names_stay_text_in_every_view(dashboard):
    page = dashboard.page
    dashboard.upload(as_csv(HOSTILE, confounded_rows()), name="<b>file.csv")
    assert page.locator("#columns bdi").all_text_contents() == HOSTILE
    found = dashboard.run("PC")
    assert dashboard.nodes.locator("title").all_text_contents() == HOSTILE
    assert dashboard.edges() == spelled(found["graph"]["edges"])
    dashboard.ask_about(HOSTILE[0], HOSTILE[2])
    expect(dashboard.inspector).to_contain_text(f"{HOSTILE[0]} → __proto__ ← {HOSTILE[1]}")
    dashboard.estimate(HOSTILE[0], HOSTILE[2])
    expect(dashboard.effect).to_contain_text(f"Adjusted for {HOSTILE[1]}.")
    dashboard.open_tab("Compare")
    dashboard.submit("compare", lambda: dashboard.press("Compare the methods"))
    dashboard.open_tab("Stability")
    dashboard.submit("bootstrap", lambda: dashboard.press("Run the bootstrap"))
    dashboard.press("Jobs")
    expect(page.get_by_role("dialog")).to_contain_text(f"{HOSTILE[0]} on __proto__")
    expect(page.get_by_role("dialog")).to_contain_text("PC · <b>file.csv")
    expect(page.locator("body :is(script, b, img:not(h1 img))")).to_have_count(0)


def test_copied_code_repeats_the_request_and_holds_no_key(visit, guarded, tmp_path):
    dashboard = visit(guarded)
    dashboard.expected_statuses = {401}
    dashboard.give_key(KEY)
    dashboard.upload(as_csv(HOSTILE, confounded_rows()))
    dashboard.run()
    dashboard.ask_about(*HOSTILE[3:])
    dashboard.press(f"Require {HOSTILE[3]} → {HOSTILE[4]}")
    graph = dashboard.run()["graph"]
    dashboard.press("Link and code")

    def output_of(title, program):
        dashboard.press(f"Copy {title}")
        section = dashboard.page.locator(".copyable", has_text=title)
        expect(section.get_by_role("status")).to_have_text("Copied")
        code = dashboard.page.evaluate("navigator.clipboard.readText()")
        assert KEY not in code
        settings = environment(api_key=KEY) | {"no_proxy": "*", "PYTHONUTF8": "1"}
        return subprocess.check_output([program, "-c", code], cwd=tmp_path, env=settings).decode()

    assert json.loads(output_of("curl", "bash"))["result"]["graph"] == graph
    assert ast.literal_eval(output_of("Python", sys.executable))["graph"] == graph
    assert list(tmp_path.iterdir()) == []
