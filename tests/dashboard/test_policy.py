"""The content security policy, as written and as the browser enforces it."""

import pytest
from playwright.sync_api import Error, expect


def test_the_policy_allows_only_the_services_own_files(service):
    policy = service.client.get("/").headers["content-security-policy"]
    assert policy.split("; ") == [
        "default-src 'self'",
        "img-src 'self' blob: data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
        "trusted-types 'none'",
    ]


def test_a_violation_is_refused_and_would_fail_a_test(dashboard):
    with pytest.raises(Error, match="TrustedHTML"):
        dashboard.page.evaluate("document.body.innerHTML = '<b>markup</b>'")
    with dashboard.page.expect_console_message(lambda said: "inline style" in said.text):
        dashboard.page.evaluate("document.body.setAttribute('style', 'color: red')")
    assert dashboard.faults()
    dashboard.errors.clear()


def test_the_link_to_the_api_docs_leads_to_a_working_page(dashboard):
    dashboard.page.get_by_role("link", name="API docs").click()
    expect(dashboard.page.get_by_text("Find a causal graph")).to_be_visible()
