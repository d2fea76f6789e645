"""What a plain install has: the tests' own tools must not stand in for a missing dependency."""

import re
from importlib.metadata import packages_distributions

from packaging.utils import canonicalize_name

from tests.running import ROOT, Service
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
