import os

from core.runtime.process import limit_blas_threads

limit_blas_threads()

import pytest  # noqa: E402

from tests.in_process import configuring  # noqa: E402
from tests.running import Service  # noqa: E402


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One real `sepset serve` with default settings. Leave no job running in it."""
    with Service(tmp_path_factory.mktemp("service"), "--workers", 2) as running:
        yield running


@pytest.fixture
def configure(monkeypatch):
    """Changes this process's SEPSET_* settings for one test."""
    with configuring(monkeypatch) as change:
        yield change


@pytest.fixture(autouse=True)
def _import_path_restored():
    """An API in this process sets its fork server's import path, which later commands must lack."""
    before = {name: os.environ.get(name) for name in ("PYTHONPATH", "PYTHONSAFEPATH")}
    yield
    for name, value in before.items():
        os.environ.pop(name, None)
        if value is not None:
            os.environ[name] = value
