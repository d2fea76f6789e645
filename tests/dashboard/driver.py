"""The dashboard as a person uses it, and data whose graph is known."""

import csv
import io
import re

import numpy as np
from playwright.sync_api import expect

from tests.running import eventually

KEY = "a-key-for-the-dashboard"
PATIENCE_MS = 30_000
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 820, "height": 1180}
PHONE = {"width": 360, "height": 740}

# A -> C <- B, C -> D and E - F, with exactly the covariances that those arrows imply.
KNOWN_MATRIX = """\
A B C D E F
1
0 1
0.5 -0.5 1
0.3 -0.3 0.6 1
0 0 0 0 1
0 0 0 0 0.4 1
"""


def as_csv(names, rows):
    file = io.StringIO()
    csv.writer(file).writerows([names, *np.asarray(rows).tolist()])
    return file.getvalue().encode()


def confounded_rows():
    """Columns u, v, z, x, y: u -> z <- v, z -> x, z -> y, and x -> y with an effect of 2."""
    u, v, z, x, y = np.random.default_rng(0).standard_normal((5, 2000))
    z += u + v
    x += z
    y += 2 * x + 2 * z
    return np.column_stack((u, v, z, x, y)).round(4)


class Dashboard:
    def __init__(self, page, service):
        self.page, self.service = page, service
        # The browser logs every refused call as an error, so a test names those it provokes.
        self.expected_statuses = set()
        self.errors = []
        self._listeners = {
            "console": lambda said: said.type == "error" and self.errors.append(said.text),
            "pageerror": lambda error: self.errors.append(error.stack),
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)
        self.panel = page.get_by_role("tabpanel")
        self.inspector = self.panel.get_by_role("region", name="Selection")
        self.effect = page.get_by_role("region", name="Effect")
        self.nodes = self.panel.locator(".node")

    def leave(self):
        """Leave the tab as a newcomer would find it."""
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.goto("about:blank")
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    def faults(self):
        expected = [f"responded with a status of {status}" for status in self.expected_statuses]
        return [text for text in self.errors if not any(part in text for part in expected)]

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()

    def field(self, name):
        """By its path in the request."""
        return self.page.locator(f'[name="{name}"]:visible')

    def choose_file(self, field, content, name):
        self.page.set_input_files(field, {"name": name, "mimeType": "text/csv", "buffer": content})

    def open_job(self, kind, request):
        """Send a job as another program would, and follow its link."""
        job_id = self.service.submit(kind, request)
        job = self.service.job(job_id, wait=60)
        assert job["status"] == "succeeded", job
        self.follow(f"{self.service.url}/#job={job_id}")
        return job

    def follow(self, link):
        """As a browser that has never been here."""
        self.page.goto("about:blank")
        self.page.goto(link)
        expect(self.panel.locator(".outcome > *").first).to_be_visible()
        self.settle()

    def settle(self):
        expect(self.page.locator("#progress > *, [aria-busy=true]")).to_have_count(0)

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(label)
        # Chromium drops a page's downloads past ten a second.
        self.page.wait_for_timeout(110)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def upload(self, content, name="data.csv"):
        self.choose_file("#file", content, name)
        expect(self.page.locator("#source-label")).to_have_text(name)

    def paste_known_matrix(self):
        self.press("Paste a matrix or a table")
        self.page.get_by_role("dialog").get_by_role("textbox").fill(KNOWN_MATRIX)
        self.press("Use this")
        self.page.get_by_label("Sample size").fill("1000")

    def give_key(self, key):
        self.page.get_by_label("API key").fill(key)
        self.press("Use this key")

    def use_pisa(self):
        self.page.get_by_role("button", name="PISA example").click()

    def submit(self, kind, act):
        """Do something that sends a job, and return its result."""
        with self.page.expect_response(f"**/v1/{kind}") as sent:
            act()
        self.request = sent.value.request.post_data_json
        job = self.service.job(sent.value.json()["id"], wait=60)
        assert job["status"] == "succeeded", job
        # The address names a job, or a question that was put to it.
        shown = "(id) => Object.values(history.state.choices.jobs).includes(id)"
        eventually(lambda: self.page.evaluate(shown, job["id"]))
        if "job" in self.request:
            expect(self.page).to_have_url(re.compile(job["id"]))
        self.settle()
        self.job_id = job["id"]
        return job["result"]

    def run(self, method=None):
        if method:
            self.page.get_by_role("radio", name=method).check()
        return self.submit("discover", self.page.locator("#run").click)

    def estimate(self, treatment, outcome):
        self.effect.get_by_label("Outcome").select_option("")
        self.effect.get_by_label("Treatment").select_option(treatment)
        choose = self.effect.get_by_label("Outcome").select_option
        return self.submit("effects", lambda: choose(outcome))

    def node(self, name):
        return self.nodes.and_(self.page.get_by_label(name, exact=True)).first

    def ask_about(self, a, b):
        self.node(a).click()
        self.node(b).click()

    def edges(self, selector=""):
        """Those drawn, in the form that `spelled` gives."""
        return sorted(self.panel.locator(f".drawing .edge{selector} > title").all_text_contents())


def spelled(edges):
    marks = {
        "directed": "→",
        "undirected": "\N{EN DASH}",
        "bidirected": "↔",
        "partially_directed": "○→",
        "nondirected": "○\N{EN DASH}○",
    }
    return sorted(
        f"{edge['source']} {marks[edge['type']]} {edge['target']}"
        + (f" (lag {edge['lag']})" if edge.get("lag") else "")
        for edge in edges
    )
