"""Reads the manual's pages for the tests that run their examples."""

import re

from tests.running import ROOT

DOCS = ROOT / "docs"


def text_of(page, section=None):
    """A page, or what stands under one of its second-level headings."""
    text = (DOCS / page).read_text(encoding="utf-8")
    return text.split(f"\n## {section}\n")[1].split("\n## ")[0] if section else text


def blocks(page, language, section=None):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page, section), re.DOTALL)
