import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.models.errors import SepsetError
from core.models.stability import BootstrapRequest
from service.api.models import seconds_to_wait
from service.validation import parse_request
from tests.service.support import problem
from tests.service.workloads import SMALL

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"colour": "red"}, "colour"),
        ({"method": {"name": "pc", "alpha": 2}}, "method.alpha"),
        ({"method": {"name": "ges", "penalty": -1}}, "method.penalty"),
        ({"method": {"name": "lingam"}}, "method"),
        ({"input": {"type": "correlation", "variables": ["A"], "n": 9}}, "input.matrix"),
        ({"input": SMALL["input"] | {"matrix": [[1, "high"]]}}, "input.matrix[0][1]"),
        ({"input": SMALL["input"] | {"matrix": [[1, float("nan")]]}}, "input.matrix[0][1]"),
    ],
)
def test_a_refusal_names_the_field(service, change, field):
    response = service.client.post("/v1/discover", content=json.dumps(SMALL | change), headers=JSON)
    refusal = problem(response, 422, "invalid_request")
    assert refusal["errors"][0]["field"] == field
    assert field in refusal["detail"]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        ({"method": {"alpha": 0.1}}, "method: `name` is missing."),
        ({"method": {"name": "PC"}}, "method: `name` should be one of 'pc', 'ges', 'boss'"),
        ({"knowledge": {"tiers": [["home_pos"]]}}, "'home_pos'. Is 'HOMEPOS' meant?"),
    ],
)
def test_a_refusal_says_what_to_write(service, change, detail):
    assert detail in service.client.post("/v1/discover", json=SMALL | change).json()["detail"]


def test_a_refusal_names_the_columns_and_leaves_no_job(service):
    newest = service.client.get("/v1/jobs", params={"limit": 1}).json()["next_cursor"]
    request = SMALL | {"knowledge": {"tiers": [["AGE"]]}}
    refusal = problem(service.client.post("/v1/discover", json=request), 422, "unknown_variables")
    assert refusal["variables"] == ["AGE"]
    assert service.client.get("/v1/jobs", params={"limit": 1}).json()["next_cursor"] == newest


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe", b"[" * 100_000, b'{"a":' * 500_000])
def test_broken_or_deeply_nested_json_is_a_422(service, body):
    problem(service.client.post("/v1/discover", content=body, headers=JSON), 422, "invalid_json")


def test_an_empty_body_is_a_422(service):
    problem(service.client.post("/v1/discover", headers=JSON), 422, "invalid_request")


def test_a_byte_order_mark_is_accepted(service):
    body = codecs.BOM_UTF8 + json.dumps(SMALL).encode()
    assert service.client.post("/v1/discover", content=body, headers=JSON).status_code == 202


def test_a_form_is_told_to_be_json(service):
    problem(service.client.post("/v1/discover", data={"a": "b"}), 415, "unsupported_media_type")


def test_unknown_routes_and_methods_are_problems_too(service):
    problem(service.client.get("/v1/nothing"), 404, "not_found")
    problem(service.client.put("/v1/discover"), 405, "method_not_allowed")


def test_an_id_cannot_reach_another_kind_of_key(service):
    dataset_id = service.upload(b"A,B\n1,2\n3,5\n")
    problem(service.client.get(f"/v1/datasets/{dataset_id}:chunks"), 404, "dataset_not_found")


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("wait=10", 10), ("respond-async, Wait = 2", 2), ("wait=-1", 0), ("await=3", 0), ("", 0)],
)
def test_prefer_is_read_as_rfc_7240_says(header, seconds):
    assert seconds_to_wait(header) == seconds


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text("0123456789.e", max_size=400))
def test_any_prefer_gives_a_bounded_wait(text, number):
    assert 0 <= seconds_to_wait(f"{text}, wait={number}") <= 3600


_WORDS = st.sampled_from(["input", "method", "type", "name", "pc", "table", "rows", "knowledge"])
_DOCUMENTS = st.recursive(
    st.none() | st.floats() | st.integers() | st.text() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
)


@settings(derandomize=True, deadline=None)
@given(_DOCUMENTS)
def test_any_stray_document_is_refused_in_our_own_words(document):
    with pytest.raises(SepsetError) as refusal:
        parse_request(BootstrapRequest, json.dumps(document).encode())
    assert refusal.value.status == 422
