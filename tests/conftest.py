import pytest

from tests.running import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One real `sepset serve` with default settings. Leave no job running in it."""
    with Service(tmp_path_factory.mktemp("service"), "--workers", 2) as running:
        yield running
