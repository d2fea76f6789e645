import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.driver import KEY, PATIENCE_MS, Dashboard
from tests.running import Service, free_port

NO_CALLS_HOME = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


# Playwright keeps an event loop running, which must end before other packages' tests start.
@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=NO_CALLS_HOME)


@pytest.fixture
def visit(browser):
    """Open a page in a fresh profile. Any console error or policy violation fails the test."""
    opened = []

    def open_page(service, url=None, **options):
        opened.append(Dashboard(browser, service, url or service.url, **options))
        return opened[-1]

    yield open_page
    for dashboard in opened:
        dashboard.page.context.close()
    assert [fault for dashboard in opened for fault in dashboard.faults()] == []


@pytest.fixture
def dashboard(visit, service):
    return visit(service)


@pytest.fixture(scope="package")
def friend_port():
    return free_port()


@pytest.fixture(scope="package")
def guarded(browser, tmp_path_factory, friend_port):
    """A service that needs a key, and lets in the pages of one other origin."""
    settings = {"api_keys": KEY, "cors_origins": f"http://127.0.0.1:{friend_port}"}
    with Service(tmp_path_factory.mktemp("guarded"), "--workers", 1, **settings) as running:
        yield running
