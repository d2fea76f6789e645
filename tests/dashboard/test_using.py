"""Effects, downloads and copied code, also with names that try to be something else."""

import ast
import json
import subprocess
import sys
from typing import get_args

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
    for name, role in {"x": "treatment", "y": "outcome", "z": "adjust for", "u": ""}.items():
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
    job_id = dashboard.page.url.rpartition("=")[2]
    dashboard.press("Download")
    saved = set()
    for button in dashboard.page.locator(".formats button").all():
        with dashboard.page.expect_download() as download:
            button.click()
        # Chromium drops a page's downloads past ten a second.
        dashboard.page.wait_for_timeout(110)
        saved.add(download.value.path().read_bytes())
    export = f"/v1/jobs/{job_id}/graph?format="
    assert saved == {
        dashboard.service.client.get(export + f).content for f in get_args(ExportFormat)
    }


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
    expect(dashboard.effect).to_contain_text(f"Adjust for {HOSTILE[1]}.")
    dashboard.open_tab("Compare")
    dashboard.submit("compare", lambda: dashboard.press("Compare the methods"))
    dashboard.open_tab("Stability")
    dashboard.submit("bootstrap", lambda: dashboard.press("Run the bootstrap"))
    dashboard.press("Jobs")
    expect(page.get_by_role("dialog")).to_contain_text(f"{HOSTILE[0]} on __proto__, <b>file.csv")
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
