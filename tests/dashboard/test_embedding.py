"""The manual's examples of results in one's own pages."""

import functools
import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import Error

from tests.dashboard.driver import KEY
from tests.service.test_docs import blocks, run_examples
from tests.service.workloads import SMALL


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_shell_examples_run(service, tmp_path):
    script = "".join(blocks("sharing.md", "sh", "In your own pages"))
    run_examples(script.replace("localhost:8000", f"localhost:{service.port}"), tmp_path)
    assert 'class="edge directed"' in (tmp_path / "consensus.svg").read_text()
    elements = json.loads((tmp_path / "graph.cyjs").read_text())["elements"]
    assert [sorted(node["position"]) for node in elements["nodes"]] == [["x", "y"]] * 6
    assert all(edge["classes"] == edge["data"]["type"] for edge in elements["edges"])


@pytest.fixture
def other_site(friend_port, tmp_path):
    (script,) = blocks("sharing.md", "js")
    page = f'<link rel="icon" href="data:,"><img><script>{script}</script>'
    (tmp_path / "index.html").write_text(page)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", friend_port), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{friend_port}"
        server.shutdown()


def test_a_page_of_a_listed_origin_shows_a_graph_and_reads_a_refusal(visit, guarded, other_site):
    site = visit(guarded, other_site)
    site.expected_statuses = {401}
    show = """async (image, given) => {
        await showGraph(image, ...given);
        await image.decode();
        return image.naturalWidth;
    }"""
    image = site.page.locator("img")
    assert image.evaluate(show, [guarded.url, KEY, SMALL]) > 100
    with pytest.raises(Error, match="Send a valid key"):
        image.evaluate(show, [guarded.url, "wrong", SMALL])
