"""A phone's width, and a second browser."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.dashboard.driver import PATIENCE_MS, PHONE, Dashboard, spelled
from tests.service.workloads import ENDLESS

NO_CALLS_HOME = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
}


def test_a_phone_shows_every_control_and_readable_names(visit, service):
    dashboard = visit(service, viewport=PHONE)
    page = dashboard.page
    dashboard.use_pisa()
    dashboard.run()
    dashboard.open_tab("Compare")
    dashboard.submit("compare", lambda: dashboard.press("Compare the methods"))
    assert dashboard.node("MATH").locator(".label").bounding_box()["height"] > 11
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.evaluate("scrollTo(0, 0)")
    dashboard.press("Jobs")
    expect(page.get_by_text("boss · PISA 2022").first).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Graph search").first.click()
    expect(dashboard.panel.get_by_role("heading", name="boss on PISA")).to_be_in_viewport()

    job_id = service.submit("discover", ENDLESS)
    try:
        page.goto(f"{service.url}/#job={job_id}")
        expect(page.locator("#progress").get_by_text("Cancel")).to_be_in_viewport(ratio=1)
    finally:
        service.client.post(f"/v1/jobs/{job_id}/cancel")


def test_firefox_goes_from_data_to_an_effect_and_back(browsers, service):
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    # This channel drives an ordinary Firefox, through WebDriver BiDi.
    with browsers.firefox.launch(
        channel="moz-firefox", executable_path=firefox, firefox_user_prefs=NO_CALLS_HOME
    ) as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_MS)
        dashboard = Dashboard(page, service)
        page.goto(service.url)
        dashboard.paste_known_matrix()
        dashboard.press("Find the graph")
        expect(dashboard.nodes).to_have_count(6)
        found = service.job(page.url.rpartition("=")[2])["result"]
        assert dashboard.edges() == spelled(found["graph"]["edges"])
        dashboard.ask_about("A", "C")
        expect(dashboard.inspector).to_contain_text("It is part of a collider")
        dashboard.effect.get_by_label("Treatment").select_option("C")
        dashboard.effect.get_by_label("Outcome").select_option("D")
        expect(dashboard.effect.locator(".estimate")).to_have_text("0.6")
        page.reload()
        expect(dashboard.effect.locator(".estimate")).to_have_text("0.6")
        page.evaluate("history.back()")
        expect(page.get_by_label("Sample size")).to_have_value("1000")
        expect(dashboard.nodes).to_have_count(0)
        assert dashboard.faults() == []
