"""The examples and codes in the pages on inputs and surveys."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter

from core.io.inputs import sample_from
from core.models.inputs import Data
from tests.data.making import normal_columns, stored

ROOT = Path(__file__).parents[2]
PAGES = "".join(
    (ROOT / "docs" / page).read_text() for page in ("inputs.md", "columns.md", "surveys.md")
)
TIME = (ROOT / "docs" / "time.md").read_text()
ROW = np.arange(400)
SURVEY = (
    normal_columns(["INCOME", "PV1MATH", "PV2MATH", "PV3MATH"])
    | {
        "REGION": ROW % 3,
        "HEALTH": ROW % 7,
        "SCHOOL": ROW // 10,
        "AREA": ROW // 100,
        "W": 1 + ROW % 2,
    }
    | {f"W{r}": (1 + ROW % 2) * (0.5 + (ROW >> r) % 2) for r in range(1, 5)}
)


@pytest.mark.parametrize("example", re.findall(r"```json\n(.*?)```", PAGES, re.DOTALL))
def test_each_example_is_a_usable_input(example):
    source, context = stored(SURVEY)
    given = json.loads(example.replace('"ID"', json.dumps(source.id)))
    sample = sample_from(TypeAdapter(Data).validate_python(given), "auto", context)
    assert sample.names == given["variables"]


def test_each_warning_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "core/data").rglob("*.py"))
    codes = set(re.findall(r'Notice\(\s*code="(\w+)"', source))
    assert len(codes) > 5
    assert {code for code in codes if f"`{code}`" not in PAGES + TIME} == set()
