import pytest

from tests.service.workloads import ENDLESS


@pytest.fixture
def endless(service):
    """Starts endless jobs, and deletes them afterwards."""
    started = []

    def start(**fields):
        started.append(service.submit("discover", ENDLESS | fields))
        return started[-1]

    yield start
    for job_id in started:
        service.client.delete(f"/v1/jobs/{job_id}")
