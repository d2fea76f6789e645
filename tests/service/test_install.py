"""What a plain install has: the tests' own tools must not stand in for a missing dependency."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions

from packaging.utils import canonicalize_name

from tests.running import ROOT, Service, environment
from tests.service.workloads import chain_csv, on_dataset


def pinned(file):
    names = re.findall(r"^([\w.-]+)==", (ROOT / file).read_text(), re.MULTILINE)
    return set(map(canonicalize_name, names))


def test_the_service_needs_nothing_outside_its_requirements(tmp_path, monkeypatch):
    extra = pinned("requirements-dev.txt") - pinned("requirements.txt")
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if extra.issuperset(map(canonicalize_name, owners))
    ]
    assert "pytest" in hidden
    # Python refuses to import a name that `sys.modules` maps to None.
    startup = f"import sys; sys.modules.update(dict.fromkeys({hidden}))"
    (tmp_path / "sitecustomize.py").write_text(startup)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Service(tmp_path, "--workers", 1) as service:
        graph = service.result("discover", on_dataset(service.upload(chain_csv())))["graph"]
        drawing = service.client.post("/v1/graphs/export", json={"graph": graph, "format": "svg"})
    assert "<svg" in drawing.text


def test_the_built_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    shutil.unpack_archive(wheel, site := tmp_path / "site", "zip")
    for package in ("core", "service", "workers"):
        sources = [path for path in (ROOT / package).rglob("*.*") if path.suffix != ".pyc"]
        assert [path for path in sources if not (site / path.relative_to(ROOT)).exists()] == []
    code = "import service.cli as c, sys; print(c.__file__, file=sys.stderr); c.main()"
    ended = subprocess.run(
        [sys.executable, "-c", code, "run", ROOT / "examples" / "pisa.json"],
        cwd=site,
        # As plain Python, which also shows that a whole run needs no compiler.
        env=environment(cache_dir=tmp_path / "cache")
        | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert ended.stderr.startswith(str(site)), ended.stderr
    assert "9 edges" in ended.stdout
