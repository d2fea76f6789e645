import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.driver import KEY, LAPTOP, PATIENCE_MS, Dashboard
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
def tab():
    """The tests share it, since a new one takes longer than most of them."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        arguments = [*NO_CALLS_HOME, "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=chromium, args=arguments)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        page.set_default_timeout(PATIENCE_MS)
        yield page


@pytest.fixture
def visit(tab):
    """Open one page. Any console error or policy violation fails the test."""
    opened = []

    def open_page(service, url=None, viewport=LAPTOP, color_scheme="light"):
        tab.set_viewport_size(viewport)
        tab.emulate_media(color_scheme=color_scheme)
        opened.append(Dashboard(tab, service))
        tab.goto(url or service.url)
        return opened[-1]

    yield open_page
    for dashboard in opened:
        dashboard.leave()
        assert dashboard.faults() == []


@pytest.fixture
def dashboard(visit, service):
    return visit(service)


@pytest.fixture(scope="package")
def friend_port():
    return free_port()


@pytest.fixture(scope="package")
def guarded(tab, tmp_path_factory, friend_port):
    """A service that needs a key, and lets in the pages of one other origin."""
    settings = {"api_keys": KEY, "cors_origins": f"http://127.0.0.1:{friend_port}"}
    with Service(tmp_path_factory.mktemp("guarded"), "--workers", 1, **settings) as running:
        yield running
