"""One pass in a second browser. Playwright drives only its own build of it, so Selenium does."""

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.dashboard.driver import KNOWN_MATRIX, PATIENCE_MS
from tests.running import eventually
from tests.service.hazards import program

NO_CALLS_HOME = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
}


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    driver = program("geckodriver", tools="gecko")
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    for name, value in (NO_CALLS_HOME | saving).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(PATIENCE_MS / 1000)
        browser.set_window_size(1366, 900)
        yield browser


def test_firefox_goes_from_data_to_an_effect_a_picture_and_back(service, firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def estimate():
        read = "return document.querySelector('.estimate')?.textContent"
        return eventually(lambda: firefox.execute_script(read))

    def press(words):
        firefox.find_element(By.XPATH, f"//button[text()='{words}']").click()

    firefox.get(service.url)
    press("Paste a matrix or a table")
    find("textarea").send_keys(KNOWN_MATRIX)
    press("Use this")
    find(".preview")
    find("#sample-size input").send_keys("1000")
    press("Find the graph")
    for name in "AC":
        find(f".node[aria-label={name}] .label").click()
    assert "It is part of a collider, A → C ← B." in find(".inspector").text
    Select(find("[data-key=treatment]")).select_by_value("C")
    Select(find("[data-key=outcome]")).select_by_value("D")
    assert estimate() == "0.6"

    firefox.refresh()
    assert estimate() == "0.6"
    assert find(".node[data-role=treatment]").get_attribute("aria-label") == "C"
    press("Download")
    press("PNG")
    eventually(lambda: any(f.read_bytes().startswith(b"\x89PNG") for f in tmp_path.glob("*.png")))
    press("Close")

    firefox.back()
    find("#tab-discover[aria-selected=true]")
    find("#discover .outcome:empty")
    assert find("#sample-size input").get_property("value") == "1000"
