"""The examples and tables in the service's pages."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from core.runtime.limits import Limits
from service.settings import ServiceSettings
from tests.manual import DOCS, blocks, text_of
from tests.running import ROOT, SEPSET, environment
from tests.service.workloads import SMALL
from workers.settings import StoreSettings


def run_examples(script, directory):
    shutil.copytree(ROOT / "examples", directory / "examples")
    ended = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f'sepset() {{ {shlex.join(SEPSET)} "$@"; }}\n{script}'],
        cwd=directory,
        env=environment() | {"PYTHONPATH": str(ROOT), "no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_api_examples_run(service, tmp_path):
    script = "".join(blocks("api.md", "sh", "The HTTP API"))
    run_examples(script.replace("localhost:8000", f"localhost:{service.port}"), tmp_path)
    assert "<svg" in (tmp_path / "consensus.svg").read_text()


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_examples_of_figures_and_reports_run(service, tmp_path):
    script = "".join(blocks("sharing.md", "sh", "Figures") + blocks("sharing.md", "sh", "Reports"))
    run_examples(script.replace("localhost:8000", f"localhost:{service.port}"), tmp_path)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "Mathematics" in (tmp_path / "figure.svg").read_text()
    assert "## Stability" in (tmp_path / "report.md").read_text()


def test_the_problem_shown_is_the_one_given(service):
    (shown,) = blocks("api.md", "json")
    request = SMALL | {"method": {"name": "pc", "alpha": 2}}
    assert service.client.post("/v1/discover", json=request).json() == json.loads(shown)


def test_the_command_line_examples_run(tmp_path):
    run_examples("".join(blocks("api.md", "sh", "The command line")), tmp_path)
    assert "<svg" in (tmp_path / "graph.svg").read_text()


def test_the_monitoring_guide_prints_what_it_shows(tmp_path):
    script = "".join(blocks("time.md", "sh")).replace(".venv/bin/python", sys.executable)
    run_examples(f"{{\n{script}}} >printed.txt", tmp_path)
    printed = [line.split() for line in (tmp_path / "printed.txt").read_text().splitlines()]
    shown = [line.split() for line in "".join(blocks("time.md", "text")).splitlines()]
    assert len(shown) > 10
    # The last digits of a figure may differ between machines.
    words = [[word for word in line if not re.match(r"\d\.\d", word)] for line in printed + shown]
    assert [line for line in words[len(printed) :] if line not in words[: len(printed)]] == []


def test_every_setting_is_documented():
    names = {*Limits.model_fields, *StoreSettings.model_fields, *ServiceSettings.model_fields}
    documented = re.findall(r"^\| `SEPSET_(\w+)`", text_of("operations.md"), re.M)
    assert {name.lower() for name in documented} == names | {"cache_dir"}


def is_excerpt(shown, whole):
    if isinstance(shown, dict):
        return all(is_excerpt(value, whole[name]) for name, value in shown.items())
    if isinstance(shown, list) and shown:
        return all(any(is_excerpt(item, other) for other in whole) for item in shown)
    return whole == (pytest.approx(shown, rel=0.005, abs=0) if isinstance(shown, float) else shown)


def test_the_readme_shows_what_its_request_returns(service, tmp_path):
    (command,), (shown,) = blocks("../README.md", "sh"), blocks("../README.md", "json")
    command = command.replace("localhost:8000", f"localhost:{service.port}")
    run_examples(f"{command.strip()} >job.json", tmp_path)
    job = json.loads((tmp_path / "job.json").read_text())
    assert is_excerpt(json.loads(shown), job)
    assert len(job["result"]["graph"]["edges"]) == 9


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.M)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages, readme = sorted(DOCS.glob("*.md")), ROOT / "README.md"
    assert [page for page in pages if f"(docs/{page.name})" not in readme.read_text()] == []
    for page in (readme, ROOT / "CHANGELOG.md", *pages):
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                assert anchor in anchors_of(target), (page.name, anchor)
