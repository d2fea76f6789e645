import pytest

import sepset


@pytest.fixture
def calls():
    """The method and path of each request that `api` has sent."""
    return []


@pytest.fixture
def api(service, calls):
    hooks = {"request": [lambda request: calls.append((request.method, request.url.path))]}
    with sepset.Client(service.url, event_hooks=hooks, trust_env=False) as client:
        yield client
