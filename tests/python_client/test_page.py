"""The client's examples in the manual. The tutorial's run with the guides that follow it."""

import doctest

from tests.manual import blocks
from tests.running import ROOT


def test_every_example_prints_what_its_page_shows(service, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    source = "\n".join(blocks("api.md", "pycon")).replace("http://localhost:8000", service.url)
    examples = doctest.DocTestParser().get_doctest(source, {}, "client", "client", 0)
    outcome = doctest.DocTestRunner(verbose=False).run(examples)
    assert outcome.attempted
    assert not outcome.failed
