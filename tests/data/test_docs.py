"""The example inputs in the guide to data."""

import json

import numpy as np
import pytest
from pydantic import TypeAdapter

from core.io.inputs import sample_from
from core.models.inputs import Data
from tests.data.making import normal_columns, stored
from tests.manual import blocks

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


@pytest.mark.parametrize("example", blocks("data.md", "json"))
def test_each_example_is_a_usable_input(example):
    source, context = stored(SURVEY)
    given = json.loads(example.replace('"ID"', json.dumps(source.id)))
    sample = sample_from(TypeAdapter(Data).validate_python(given), "auto", context)
    assert sample.names == given["variables"]
