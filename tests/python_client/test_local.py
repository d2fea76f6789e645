"""`sepset.local()`, and the client as it is installed."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import psutil
import pytest

import sepset
from tests.running import ROOT, environment, eventually

README = (ROOT / "client/README.md").read_text()
EXAMPLE, PRINTED = (
    re.search(rf"```{kind}\n(.*?)```", README, re.S)[1] for kind in ("python", "text")
)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_example_runs_from_the_wheel_and_leaves_nothing(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT / "client", check=True, capture_output=True)
    shutil.unpack_archive(*tmp_path.glob("*.whl"), site := tmp_path / "site", "zip")
    assert (site / "sepset/py.typed").exists()
    afterwards = f"""
assert sepset.__file__.startswith({str(site)!r})
assert ">pain<" in found._repr_svg_()
import psutil
assert psutil.Process().children() == []
"""
    ended = subprocess.run(
        [sys.executable, "-c", EXAMPLE + afterwards],
        cwd=tmp_path,
        env=environment() | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])},
        capture_output=True,
        text=True,
    )
    assert (ended.stdout, ended.returncode) == (PRINTED, 0), ended.stderr


def test_the_service_is_private_and_goes_when_python_is_killed():
    code = "import sepset; api = sepset.local(); print(api.url, flush=True); input()"
    paths = os.pathsep.join([str(ROOT / "client/src"), str(ROOT)])
    with psutil.Popen(
        [sys.executable, "-c", code],
        env=environment() | {"PYTHONPATH": paths},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as python:
        url = python.stdout.readline().strip()
        with sepset.Client(url, trust_env=False) as stranger, pytest.raises(sepset.NotAllowed):
            stranger.webhook_secret()
        parts = python.children(recursive=True)
        data = Path(python.children()[0].cmdline()[-1])
        assert data.is_dir()
        python.kill()
    eventually(lambda: all(map(is_gone, parts)) and not data.parent.exists())


def test_a_service_that_cannot_start_says_why(monkeypatch):
    with pytest.raises(sepset.Unavailable, match="no-such-sepset"):
        sepset.local("no-such-sepset")
    monkeypatch.setenv("SEPSET_MAX_BODY_BYTES", "plenty")
    with pytest.raises(sepset.Unavailable, match="SEPSET_MAX_BODY_BYTES"):
        sepset.local()


def test_the_client_loads_only_what_it_depends_on():
    project = tomllib.loads((ROOT / "client/pyproject.toml").read_text())["project"]
    assert [re.match(r"\w+", line)[0] for line in project["dependencies"]] == ["httpx", "pydantic"]
    heavy = {"core", "numpy", "pandas", "polars", "networkx"}
    code = f"import sepset, sys; assert not {heavy} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "client/src", check=True)
