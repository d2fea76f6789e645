"""The manual's reference lists exactly the codes that the source can give."""

import ast
import re
from functools import cache
from typing import get_args

import pytest

from core.models.graph import ConflictCode
from tests.manual import text_of
from tests.running import ROOT

FOLDERS = ("core", "workers", "service", "client/src")
# Codes that are looked up or passed along, and so stand in no call that takes a code.
PASSED_ERRORS = {"body_too_large", "not_found", "method_not_allowed", "unexpected_answer"}
# These are raised inside, and reach the user as another error or as a warning.
TRANSLATED = {"store_share", "disk_share", "blob_lost", "no_fit"}


@cache
def nodes_under(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def source(*kinds):
    nodes = nodes_under(*(f"{folder}/**/*.py" for folder in FOLDERS))
    return [node for node in nodes if isinstance(node, kinds)]


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def codes_among(nodes):
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {text for text in texts if isinstance(text, str) and re.fullmatch("[a-z_]+", text)}


def codes_given_to(callees):
    """A call's code is its `code`, or else the first of its arguments that is spelt like one."""
    codes = set()
    for call in source(ast.Call):
        if name_of(call.func) in callees:
            named = [keyword.value for keyword in call.keywords if keyword.arg == "code"]
            choices = (
                codes_among([each.body, each.orelse] if isinstance(each, ast.IfExp) else [each])
                for each in named or call.args
            )
            codes |= next(filter(None, choices), set())
    return codes


def keys_in(path):
    tables = [node for node in nodes_under(path) if isinstance(node, ast.Dict)]
    return codes_among(key for table in tables for key in table.keys)


def error_codes():
    makers = {"SepsetError", "Fault", "__init__"}
    while heirs := {
        each.name
        for each in source(ast.ClassDef)
        if each.name not in makers and makers & set(map(name_of, each.bases))
    }:
        makers |= heirs
    defaults = set()
    for function in source(ast.FunctionDef, ast.AsyncFunctionDef):
        if any(each.arg == "code" for each in function.args.args):
            makers.add(function.name)
            defaults |= codes_among(function.args.defaults)
    found = codes_given_to(makers) | defaults | keys_in("workers/store/refusals.py")
    return (found | PASSED_ERRORS) - TRANSLATED - conflict_codes()


def warning_codes():
    return codes_given_to({"Notice"})


def assumption_codes():
    return keys_in("core/search/assumptions.py")


def conflict_codes():
    return set(get_args(ConflictCode))


@pytest.mark.parametrize(
    ("section", "codes"),
    [
        ("Errors", error_codes),
        ("Warnings", warning_codes),
        ("Assumptions", assumption_codes),
        ("Conflicts", conflict_codes),
    ],
)
def test_each_code_has_one_row_and_each_row_a_code(section, codes):
    first_cells = re.findall(r"^\| (`.*?) \|", text_of("reference.md", section), re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(codes())
