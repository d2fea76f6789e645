"""The manual's examples, run against a real service."""

import doctest
import re

from core.io.knowledge_file import read_knowledge
from tests.running import ROOT

# The later pages use names that the tutorial defines.
PAGES = ["tutorial", "knowledge", "graphs", "checking", "effects", "evaluation", "hidden"]


def blocks(page, language):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def test_every_example_prints_what_its_page_shows(service, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    names = {}
    for page in PAGES:
        source = blocks(page, "pycon").replace("http://localhost:8000", service.url)
        examples = doctest.DocTestParser().get_doctest(source, names, page, page, 0)
        outcome = doctest.DocTestRunner(verbose=False).run(examples, clear_globs=False)
        assert outcome.attempted
        assert not outcome.failed
        names = examples.globs
    names["api"].close()
    assert "HOMEPOS" in (tmp_path / "pisa.svg").read_text()


def test_the_example_knowledge_file_is_read():
    knowledge = read_knowledge(blocks("knowledge", "text").encode())
    assert (len(knowledge.tiers), len(knowledge.forbidden), len(knowledge.required)) == (4, 1, 1)
