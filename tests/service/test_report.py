"""Reports, and figures of a job's graph."""

import json
import re
from html.parser import HTMLParser
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from core.analysis.registry import ANALYSES
from core.models import methods as choices
from core.models.effects import EstimatorName
from core.models.graph import Conflict, GraphKind
from core.models.stability import Scheme
from service.report import graphs, methods
from tests.running import ROOT, sepset
from tests.service.support import WAIT, problem
from tests.service.workloads import answer, chain_rows

NAMES = ["<script>a</script>", "--><img src=x>", "[b](www.c.d) | *e* `f`", "{{ 7 * 7 }} &amp; _g_"]
ROWS = chain_rows(300, 4).round(6).tolist()
TABLE = {"type": "table", "columns": NAMES, "rows": ROWS}
CHAIN = {"nodes": NAMES, "edges": [{"source": NAMES[0], "target": NAMES[1]}]}
PISA = json.loads((ROOT / "examples/pisa.json").read_text())
REQUESTS = {
    "discover": {
        "input": TABLE,
        "include": ["fit"],
        "knowledge": {"tiers": [NAMES[:1], NAMES[1:]]},
    },
    "bootstrap": {"input": TABLE, "method": "boss", "resamples": 5},
    "compare": {"input": TABLE, "truth": CHAIN},
    "effects": {"input": TABLE, "treatment": NAMES[1], "outcome": NAMES[2]},
    "check": {"input": TABLE, "graph": CHAIN},
    "simulate": {"n_variables": 4},
    "monte-carlo": {"replications": 2, "simulation": {"n_variables": 4}},
}
HARMLESS = {
    *("html", "head", "meta", "title", "style", "body", "h1", "h2", "p", "ul", "li", "pre", "code"),
    *("div", "table", "thead", "tbody", "tr", "th", "td", "figure", "figcaption"),
    *("svg", "g", "path", "polygon", "polyline", "ellipse", "text", "a"),
}


class Page(HTMLParser):
    """The text inside each kind of element."""

    def __init__(self, html):
        super().__init__()
        self.texts, self._tag = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        assert tag in HARMLESS
        assert not [name for name, _ in attributes if name.endswith(("href", "src"))]
        self._tag = tag

    def handle_data(self, data):
        if data.strip():
            self.texts.setdefault(self._tag, []).append(data)


def run(service, kind, request):
    job = service.client.post(f"/v1/{kind}", json=request, headers=WAIT).json()
    assert job["status"] == "succeeded", job
    return job


def page_of(service, job, **query):
    response = service.client.get(f"/v1/jobs/{job['id']}/report", params=query)
    assert response.status_code == 200, response.text
    if query.get("format") == "md":
        return Page(MarkdownIt().enable("table").render(response.text)).texts
    assert response.headers["content-type"].startswith("text/html")
    return Page(response.text).texts


@pytest.mark.parametrize("kind", ANALYSES)
def test_every_kind_has_a_report_in_which_text_stays_text(service, kind):
    job = run(service, kind, REQUESTS[kind] | {"label": "<i>*daily*"})
    html, markdown = page_of(service, job), page_of(service, job, format="md")
    for part in ("h1", "h2", "p", "td"):
        assert html[part] == markdown[part]
    assert html["h1"][0].endswith("<i>*daily*")
    assert {"Methods", "To repeat it"} <= set(html["h2"])
    if "input" in REQUESTS[kind]:
        assert set(NAMES) <= set(html["text"])
        assert NAMES[1] in html["td"]
        assert "References" in html["h2"]
        assert str(ROWS[0][0]) not in str(html)


def test_it_shows_the_findings_and_its_request_repeats_the_job(service):
    job = run(service, "bootstrap", PISA | {"resamples": 10, "seed": 3, "include": ["fit"]})
    page = page_of(service, job, labels=json.dumps({"MATH": "Mathematics"}))
    assert {"Edges", "Stability", "Fit"} <= set(page["h2"])
    assert job["result"]["fit"]["summary"] in page["p"]
    assert "Mathematics" in set(page["text"]) & set(page["td"])
    for edge in job["result"]["graph"]["edges"]:
        assert f"{edge['strength']:.2f}".replace("-", "\N{MINUS SIGN}") in page["td"]
    again = run(service, "bootstrap", json.loads(page["pre"][0]))
    assert answer(again["result"]) == answer(job["result"])


def test_it_shows_warnings_and_lags(service):
    rows = [[*row, 1] for row in ROWS]
    source = TABLE | {"columns": [*NAMES, "same"], "rows": rows, "time": {"lags": 1}}
    job = run(service, "discover", {"input": source})
    page = page_of(service, job)
    assert job["result"]["warnings"][0]["message"] in page["li"]
    assert "Lag" in page["th"]


def test_it_shows_what_differs_between_contexts(service):
    rows = [
        [*row[:3], row[3] + 3 * (at % 3 == 0), f"<site {at % 3}>"] for at, row in enumerate(ROWS)
    ]
    source = TABLE | {"columns": [*NAMES, "site"], "rows": rows, "context": "site"}
    page = page_of(service, run(service, "discover", {"input": source, "method": "boss"}))
    assert "Differences between contexts" in page["h2"]
    assert page["td"][-4:-2] == [NAMES[3], "<site 0>"]


@pytest.mark.parametrize("method", ["boss_fci", {"name": "fci", "variant": "rfci"}])
def test_a_pag_is_not_described_as_a_dag(service, method):
    page = page_of(service, run(service, "discover", {"input": TABLE, "method": method}))
    text = " ".join(page["p"])
    assert page["td"][1] == "○—○"
    assert "allows for hidden common causes" in text
    assert "assumes no hidden" not in text


def test_a_job_that_names_another_shows_both_requests_while_it_can(service):
    first = run(service, "discover", PISA)
    second = run(service, "check", {"job": first["id"]})
    page = page_of(service, second)
    assert [json.loads(text) for text in page["pre"]] == [{"job": first["id"]}, PISA]
    assert "MATH" in page["text"]
    service.client.delete(f"/v1/jobs/{first['id']}")
    assert len(page_of(service, second)["pre"]) == 1


def test_a_jobs_figure_takes_its_tiers_and_names_slips(service):
    job = run(service, "discover", PISA | {"knowledge": {"tiers": [["MATH", "HISEI"], ["IMMIG"]]}})

    def get(route="graph", **query):
        return service.client.get(f"/v1/jobs/{job['id']}/{route}", params=query)

    def heights(**query):
        return {name: y for y, name in re.findall(r' y="(\S+)"[^>]*>(\w+)<', get(**query).text)}

    known, asked = heights(), heights(tiers='[["MATH"], ["HISEI"]]')
    assert known["MATH"] == known["HISEI"]
    assert float(asked["MATH"]) < float(asked["HISEI"])
    assert get(format="pdf").headers["content-type"] == "application/pdf"
    for route in ("graph", "report"):
        problem(get(route, labels='{"MATHS": "x"}'), 422, "unknown_variables")
        problem(get(route, labels="MATH"), 422, "invalid_request")
        problem(get(route, tiers='[["MATH"], ["MATH"]]'), 422, "duplicate_names")


def test_the_command_writes_a_report_whose_request_runs_again(tmp_path):
    data = tmp_path / "my data.csv"
    data.write_bytes((ROOT / "examples/simulated.csv").read_bytes())
    page = Page(sepset("run", data, "--method", "boss", "--format", "html").stdout).texts
    assert "Fit" in page["h2"]
    (tmp_path / "again.json").write_text(page["pre"][0])
    again = sepset("run", tmp_path / "again.json", "--format", "html")
    assert Page(again.stdout).texts["td"] == page["td"]


@pytest.mark.parametrize(
    ("method", "given", "cited"),
    [
        ("pc", {}, ["Colombo and"]),
        ("pc", {"time": {"lags": 1}}, ["Runge", "Lam et"]),
        ("pc", {"context": "site"}, ["Colombo and", "Lam et"]),
        ({"name": "pc", "max_depth": 2}, {"time": {"lags": 1}}, ["Runge"]),
        ("fci", {"time": {"lags": 1}}, ["Runge", "Claassen and"]),
        ("fci", {"context": "site"}, ["Colombo and"]),
        ("boss_fci", {"time": {"lags": 1}}, ["Claassen and"]),
    ],
)
def test_it_names_the_steps_that_time_and_contexts_change(service, method, given, cited):
    rows = [[*row, at % 2] for at, row in enumerate(ROWS)]
    source = TABLE | {"columns": [*NAMES, "site"], "rows": rows, "variables": NAMES} | given
    page = page_of(service, run(service, "discover", {"input": source, "method": method}))
    works = ["Colombo and", "Runge", "Lam et", "Claassen and"]
    assert [work for work in works if f"({work}" in " ".join(page["p"])] == cited


def test_every_choice_has_its_words_and_every_citation_its_work():
    for words, names in (
        (methods.TESTS, choices.TestName),
        (methods.SCORES, choices.ScoreName),
        (methods.SEARCHES, choices.MethodName),
        (methods.SCHEMES, Scheme),
        (methods.ESTIMATORS, EstimatorName),
        (graphs.KINDS, GraphKind),
    ):
        assert set(get_args(names)) - {"auto"} <= words.keys()
    source = "".join(path.read_text() for path in (ROOT / "service/report").glob("*.py"))
    citations = re.findall(r"[(;] ?([A-Z][^(;\n]*?, \d{4})", re.sub(r'"\n\s*f?"', "", source))
    assert len(citations) > 20
    assert [citation for citation in citations if not methods.cited_in(citation)] == []


def test_it_counts_the_conflicts_that_a_result_does_not_list():
    conflict = Conflict(code="cycle", message="A cycle.", variables=["A", "B", "C"])
    *_, last = graphs.conflicts([conflict] * 500, 1200)
    assert last.text == "There are 1,200 in all, of which the job's result lists 500."
