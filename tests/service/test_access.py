import json

import httpx
import pytest

from tests.running import Service, eventually, sepset
from tests.service.support import problem
from tests.service.workloads import ENDLESS, SMALL, chain_csv, long_bootstrap, on_dataset

FIRST_KEY, SECOND_KEY = "first-test-key", "second-test-key"
AS_SECOND = {"Authorization": f"Bearer {SECOND_KEY}"}
FRIEND = "https://dashboard.example"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A service with two keys and small limits."""
    with Service(
        tmp_path_factory.mktemp("guarded"),
        api_keys=f"{FIRST_KEY}, {SECOND_KEY}",
        cors_origins=FRIEND,
        max_body_bytes=200_000,
        max_upload_bytes=50_000,
        max_unfinished_jobs=2,
        max_graph_seconds=0.3,
        max_result_bytes=20_000,
    ) as running:
        yield running


@pytest.mark.parametrize(
    "value", ["", "Bearer", "Bearer wrong", f"Basic {FIRST_KEY}", b"Bearer \xe9"]
)
def test_a_missing_or_wrong_key_is_a_401(guarded, value):
    response = guarded.client.get("/v1/jobs", headers={"Authorization": value})
    problem(response, 401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/", "/docs", "/openapi.json", "/healthz", "/readyz", "/metrics"])
def test_pages_and_probes_need_no_key(guarded, path):
    assert httpx.get(guarded.url + path, trust_env=False).status_code == 200


def test_what_one_key_stores_is_a_404_to_another(guarded):
    dataset_id = guarded.upload(chain_csv())
    job = guarded.job(guarded.submit("discover", on_dataset(dataset_id)), wait=60)
    address = f"/v1/jobs/{job['id']}"
    for method, path in [
        *(("GET", address + tail) for tail in ("", "/events", "/graph")),
        ("POST", f"{address}/cancel"),
        ("DELETE", address),
        ("GET", f"/v1/datasets/{dataset_id}"),
        ("DELETE", f"/v1/datasets/{dataset_id}"),
    ]:
        assert guarded.client.request(method, path, headers=AS_SECOND).status_code == 404, path
    borrowed = guarded.client.post("/v1/discover", json=on_dataset(dataset_id), headers=AS_SECOND)
    problem(borrowed, 404, "dataset_not_found")
    assert guarded.client.get("/v1/datasets", headers=AS_SECOND).json()["items"] == []
    assert job["id"] not in guarded.client.get("/v1/jobs", headers=AS_SECOND).text
    assert guarded.job(job["id"]) == job


def test_keys_do_not_share_idempotency_keys(guarded):
    same = {"Idempotency-Key": "same", "Prefer": "wait=60"}
    first, second = (
        guarded.client.post("/v1/discover", json=SMALL, headers=same | who).json()
        for who in ({}, AS_SECOND)
    )
    assert first["id"] != second["id"]


def test_logs_are_json_with_ids_and_without_keys_or_data(guarded):
    headers = {"X-Request-ID": "trace-7", "Prefer": "wait=60"}
    response = guarded.client.post("/v1/discover", json=SMALL, headers=headers)
    guarded.client.post("/v1/discover", json=SMALL | {"HOMEPOS": 1})
    guarded.client.get(f"/v1/HOMEPOS?key={FIRST_KEY}")
    assert response.headers["x-request-id"] == "trace-7"
    text = eventually(lambda: "trace-7" in (text := guarded.log.read_text()) and text)
    (line,) = (json.loads(line) for line in text.splitlines() if "trace-7" in line)
    assert line["job_id"] == response.json()["id"]
    assert not any(secret in text for secret in (FIRST_KEY, SECOND_KEY, "HOMEPOS"))


def test_the_store_holds_no_key(guarded):
    guarded.result("discover", SMALL)
    files = list(guarded.data_dir.rglob("*.aof"))
    assert files
    assert not any(FIRST_KEY.encode() in file.read_bytes() for file in files)


def test_a_listed_origin_may_call(guarded):
    asking = {"Origin": FRIEND, "Access-Control-Request-Method": "POST", "Authorization": ""}
    preflight = guarded.client.options("/v1/discover", headers=asking)
    call = guarded.client.get("/v1/jobs", headers={"Origin": FRIEND})
    for response in (preflight, call):
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (
            200,
            FRIEND,
        )


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_a_foreign_origin_is_refused_with_or_without_keys(service, guarded, origin):
    for running in (service, guarded):
        response = running.client.post("/v1/discover", json=SMALL, headers={"Origin": origin})
        problem(response, 403, "origin_not_allowed")


def test_the_services_own_pages_may_call(service):
    assert service.client.get("/v1/jobs", headers={"Origin": service.url}).status_code == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("other.example@localhost", 403),
        ("[", 403),
    ],
)
def test_without_keys_only_loopback_names_are_answered(service, guarded, host, status):
    assert service.client.get("/v1/jobs", headers={"Host": host}).status_code == status
    assert guarded.client.get("/v1/jobs", headers={"Host": host}).status_code == 200


def test_without_keys_no_other_address_is_bound(tmp_path):
    refused = sepset("serve", "--host", "0.0.0.0", "--port", 0, "--data-dir", tmp_path)
    assert refused.returncode == 1
    assert "SEPSET_API_KEYS" in refused.stderr


def test_the_dashboard_has_a_strict_policy_and_the_docs_need_no_other_host(service):
    assert (
        service.client.get("/").headers["content-security-policy"].startswith("default-src 'self';")
    )
    assert "://" not in service.client.get("/docs").text
    assert service.client.get("/docs/assets/swagger-ui-bundle.js").status_code == 200


@pytest.mark.parametrize(("path", "limit"), [("discover", 200_000), ("datasets", 50_000)])
def test_a_body_past_its_limit_is_a_413_that_states_it(guarded, path, limit):
    body = b" " * (limit + 1)
    for content in (body, iter([body[:1000], body[1000:]])):
        response = guarded.client.post(f"/v1/{path}", content=content)
        assert f"{limit:,}" in problem(response, 413, "body_too_large")["detail"]


def test_a_form_past_the_limit_is_a_413(guarded):
    response = guarded.client.post("/v1/datasets", files={"file": chain_csv(rows=5000)})
    problem(response, 413, "body_too_large")


def test_a_key_has_only_so_many_unfinished_jobs(guarded):
    jobs = [guarded.submit("discover", ENDLESS) for _ in range(2)]
    refused = guarded.client.post("/v1/discover", json=SMALL)
    other_key = guarded.client.post("/v1/discover", json=SMALL, headers=AS_SECOND)
    for job_id in jobs:
        guarded.client.delete(f"/v1/jobs/{job_id}")
    problem(refused, 429, "too_many_jobs")
    assert (refused.headers["retry-after"], other_key.status_code) == ("2", 202)
    assert guarded.result("discover", SMALL)


def test_a_graph_call_is_stopped_at_its_time_limit(guarded):
    nodes = [f"X{i}" for i in range(3000)]
    edges = [{"source": nodes[i], "target": nodes[(i * 7 + 1) % 3000]} for i in range(1, 1400)]
    graph = {"nodes": nodes, "edges": edges}
    response = guarded.client.post("/v1/graphs/export", json={"graph": graph, "format": "png"})
    assert "0.3 s" in problem(response, 422, "time_limit")["detail"]


def test_a_result_past_its_limit_is_refused_if_that_is_plain_or_else_fails_the_job(guarded):
    request = {"input": long_bootstrap(1)["input"], "include": ["separating_sets"]}
    problem(guarded.client.post("/v1/discover", json=request), 422, "result_too_large")
    job = guarded.job(guarded.submit("simulate", {"n_variables": 60, "n": 10}), wait=60)
    assert (job["status"], job["error"]["code"]) == ("failed", "result_too_large")
