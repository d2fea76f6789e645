"""The manual's examples, run against a real service."""

import doctest

from core.io.knowledge_file import read_knowledge
from tests.manual import blocks
from tests.running import ROOT

# The later pages use names that the tutorial defines.
PAGES = ["tutorial.md", "search.md", "trust.md", "effects.md", "sharing.md"]


def test_every_example_prints_what_its_page_shows(service, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    names = {}
    for page in PAGES:
        source = "\n".join(blocks(page, "pycon")).replace("http://localhost:8000", service.url)
        examples = doctest.DocTestParser().get_doctest(source, names, page, page, 0)
        outcome = doctest.DocTestRunner(verbose=False).run(examples, clear_globs=False)
        assert outcome.attempted
        assert not outcome.failed
        names = examples.globs
    names["api"].close()
    assert "HOMEPOS" in (tmp_path / "pisa.svg").read_text()


def test_the_example_knowledge_file_is_read():
    (file,) = blocks("search.md", "text")
    knowledge = read_knowledge(file.encode())
    assert (len(knowledge.tiers), len(knowledge.forbidden), len(knowledge.required)) == (4, 1, 1)
