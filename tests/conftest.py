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
