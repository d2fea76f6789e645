"""Progress, cancelling, links and keys."""

import re

from playwright.sync_api import expect

from tests.dashboard.driver import KEY, spelled
from tests.service.workloads import ENDLESS, SMALL


def test_a_link_survives_a_reload_with_its_setup_changes_and_effect(dashboard):
    dashboard.paste_known_matrix()
    dashboard.run("PC")
    dashboard.ask_about("E", "F")
    dashboard.press("Require F → E")
    dashboard.run()
    request, edges = dashboard.request, dashboard.edges()
    dashboard.estimate("F", "E")

    dashboard.page.reload()
    expect(dashboard.effect.locator(".estimate")).to_have_text("0.4")
    expect(dashboard.node("F").locator(".role")).to_have_text("treatment")
    assert dashboard.edges() == edges
    assert dashboard.edges(".marked") == ["F → E"]
    dashboard.submit("effects", dashboard.page.locator("#run").click)
    again = dashboard.service.client.get(f"/v1/jobs/{dashboard.request['job']}/request")
    assert again.json() == request
    assert (dashboard.request["treatment"], dashboard.request["outcome"]) == ("F", "E")


def test_a_job_sent_from_elsewhere_opens_from_the_recent_jobs(dashboard):
    found = dashboard.service.result("discover", SMALL)
    dashboard.press("Jobs")
    dashboard.page.get_by_role("link", name="Graph search").first.click()
    expect(dashboard.nodes).to_have_count(6)
    assert dashboard.edges() == spelled(found["graph"]["edges"])


def test_a_link_to_no_job_says_so(dashboard):
    dashboard.expected_statuses = {404}
    dashboard.page.goto(f"{dashboard.service.url}/#job={'0' * 32}")
    expect(dashboard.page.get_by_role("alert")).to_contain_text("job")


def test_a_running_job_is_followed_across_a_reload_and_can_be_cancelled(visit, service):
    job_id = service.submit("discover", ENDLESS)
    try:
        dashboard = visit(service, f"{service.url}/#job={job_id}")
        progress = dashboard.page.locator("#progress")
        expect(progress).to_contain_text(re.compile(r"\d+ of \d+"))
        dashboard.page.reload()
        dashboard.press("Cancel")
        expect(dashboard.page.get_by_role("alert")).to_contain_text("cancelled")
        expect(progress).to_be_empty()
        assert service.job(job_id)["status"] == "cancelled"
    finally:
        service.client.delete(f"/v1/jobs/{job_id}")


def test_a_key_is_asked_for_kept_for_the_tab_and_forgotten(visit, guarded):
    dashboard = visit(guarded)
    dashboard.expected_statuses = {401}
    page = dashboard.page
    dashboard.give_key("wrong")
    expect(page.get_by_text("The service refused that key.")).to_be_visible()
    dashboard.give_key(KEY)
    dashboard.use_pisa()
    dashboard.run()
    page.reload()
    expect(dashboard.nodes).to_have_count(6)
    assert KEY not in page.url + page.evaluate("JSON.stringify(localStorage)")

    dashboard.press("Key")
    dashboard.give_key(KEY)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(dashboard.nodes).to_have_count(6)

    dashboard.press("Key")
    dashboard.press("Forget the key")
    expect(dashboard.nodes).to_have_count(0)
    expect(page.get_by_role("dialog", name="This service needs a key")).to_be_visible()
