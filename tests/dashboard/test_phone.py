"""The page at a phone's width."""

from playwright.sync_api import expect

from tests.dashboard.driver import PHONE
from tests.service.workloads import ENDLESS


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
