import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from core.analysis.registry import ANALYSES
from tests.running import eventually
from tests.service.support import WAIT, metric, problem, undisturbed, wait_until_running
from tests.service.workloads import ENDLESS, SMALL, answer, chain_rows, long_bootstrap


def events(service, job_id):
    with service.client.stream("GET", f"/v1/jobs/{job_id}/events") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        lines = list(response.iter_lines())
    return [json.loads(line[5:]) for line in lines if line.startswith("data:")]


def test_a_submission_answers_202_and_where_the_job_is(service):
    response = service.client.post("/v1/discover", json=SMALL)
    assert (response.status_code, response.json()["result"]) == (202, None)
    job = service.client.get(response.headers["location"], headers=WAIT).json()
    assert (job["kind"], job["status"], job["error"]) == ("discover", "succeeded", None)
    assert job["progress"]["done"] == job["progress"]["total"]
    created, started, finished, expires = (
        datetime.fromisoformat(job[f"{name}_at"])
        for name in ("created", "started", "finished", "expires")
    )
    assert created <= started <= finished
    assert abs(expires - finished - timedelta(days=30)) < timedelta(seconds=1)


def test_the_pisa_example_has_nine_edges(service):
    result = service.result("discover", SMALL)
    assert (len(result["graph"]["edges"]), result["sample"]["n_eff"]) == (9, 3481)


@pytest.mark.parametrize("kind", ANALYSES)
def test_each_analysis_answers_its_example_as_it_does_in_process(service, kind):
    request = ANALYSES[kind].request.model_json_schema()["examples"][0]
    over_http, expected = answer(service.result(kind, request)), undisturbed(kind, request)
    assert over_http | {"dataset_id": None} == expected | {"dataset_id": None}


def test_a_large_body_takes_the_same_path_to_a_result(service):
    table = {"type": "table", "columns": list("ABCD"), "rows": chain_rows(10_000, 4).tolist()}
    assert answer(service.result("discover", {"input": table})) == undisturbed(
        "discover", {"input": table}
    )
    table["rows"] = [[*row[:3], 7] for row in table["rows"]]
    refused = service.client.post("/v1/discover", json={"input": table | {"variables": ["A", "D"]}})
    assert (refused.status_code, refused.json()["variables"]) == (422, ["D"])


def test_a_split_bootstrap_reports_progress_and_gives_the_unsplit_answer(service):
    request = long_bootstrap(2000)
    job_id = service.submit("bootstrap", request)
    states = events(service, job_id)
    done = [state["progress"]["done"] for state in states]
    assert done == sorted(done)
    assert any(0 < count < 2000 for count in done)
    assert (states[-1]["status"], done[-1]) == ("succeeded", 2000)
    assert answer(states[-1]["result"]) == undisturbed("bootstrap", request)
    assert f'"job_id": "{job_id}", "part": "merge"' in service.log.read_text()


def test_the_events_of_an_ended_job_are_its_final_state(service):
    job = service.job(service.submit("discover", SMALL), wait=60)
    assert events(service, job["id"]) == [job]


def test_a_wait_that_runs_out_answers_202_and_a_long_poll_200(service):
    response = service.client.post("/v1/discover", json=ENDLESS, headers={"Prefer": "wait=1"})
    job_id = response.json()["id"]
    polled = service.job(job_id, wait=0.2)
    service.client.delete(f"/v1/jobs/{job_id}")
    assert (response.status_code, polled["status"]) == (202, "running")


def test_cancel_stops_the_kernel_and_ends_a_long_poll(service, endless):
    job_id = endless()
    wait_until_running(service, job_id)
    with ThreadPoolExecutor() as pool:
        polled = pool.submit(service.job, job_id, 60)
        cancelled = service.client.post(f"/v1/jobs/{job_id}/cancel").json()
        assert cancelled["status"] == polled.result()["status"] == "cancelled"
    stopped = f'"job_id": "{job_id}", "part": "whole", "outcome": "stopped"'
    eventually(lambda: stopped in service.log.read_text())


def test_cancelling_an_ended_job_changes_nothing(service):
    job = service.job(service.submit("discover", SMALL), wait=60)
    assert service.client.post(f"/v1/jobs/{job['id']}/cancel").json() == job


def test_delete_cancels_and_forgets(service, endless):
    job_id = endless()
    assert service.client.delete(f"/v1/jobs/{job_id}").status_code == 204
    problem(service.client.get(f"/v1/jobs/{job_id}"), 404, "job_not_found")
    assert metric(service, "sepset_units_running") == 0


@pytest.mark.parametrize(
    ("kind", "request_"), [("discover", ENDLESS), ("bootstrap", long_bootstrap(10_000))]
)
def test_a_job_past_its_timeout_fails(service, kind, request_):
    response = service.client.post(
        f"/v1/{kind}", json=request_ | {"timeout_seconds": 0.4}, headers=WAIT
    )
    job = response.json()
    assert (response.status_code, job["status"], job["error"]["code"]) == (200, "failed", "timeout")


def test_small_jobs_pass_endless_ones_and_a_queued_bootstrap(service, endless):
    hogs = [endless() for _ in range(8)]
    bootstrap = service.submit("bootstrap", long_bootstrap(10_000))
    for _ in range(3):
        assert service.result("discover", SMALL)
    assert service.result("bootstrap", SMALL)
    statuses = [service.job(job_id)["status"] for job_id in hogs]
    service.client.delete(f"/v1/jobs/{bootstrap}")
    assert statuses == ["running"] * 2 + ["queued"] * 6


def test_a_job_that_outlasts_the_express_lane_gets_the_next_slot(service, endless):
    first, _, third = endless(), endless(), endless()
    stopped = f'"job_id": "{third}", "part": "whole", "outcome": "stopped"'
    eventually(lambda: stopped in service.log.read_text())
    service.client.post(f"/v1/jobs/{first}/cancel")
    wait_until_running(service, third)


def test_concurrent_retries_with_one_key_make_one_job(service):
    headers = {"Idempotency-Key": secrets.token_hex()}

    def send(_):
        return service.client.post("/v1/discover", json=SMALL, headers=headers).json()["id"]

    with ThreadPoolExecutor(12) as pool:
        (job_id,) = set(pool.map(send, range(24)))
    reordered = dict(reversed(SMALL.items()))
    replayed = service.client.post("/v1/discover", json=reordered, headers=headers | WAIT).json()
    assert replayed == service.job(job_id)
    assert replayed["result"]
    for kind, other in (("discover", SMALL | {"method": {"name": "ges"}}), ("bootstrap", SMALL)):
        response = service.client.post(f"/v1/{kind}", json=other, headers=headers)
        problem(response, 422, "idempotency_key_reused")


def test_jobs_are_listed_newest_first_in_pages_without_results(service):
    made = [service.submit("discover", SMALL) for _ in range(5)]
    first = service.client.get("/v1/jobs", params={"limit": 3}).json()
    second = service.client.get("/v1/jobs", params={"cursor": first["next_cursor"]}).json()
    assert [job["id"] for job in first["items"] + second["items"][:2]] == made[::-1]
    assert not any("result" in job for job in first["items"])


def test_metrics_count_outcomes_and_times(service):
    names = (
        'sepset_jobs_total{kind="bootstrap",status="succeeded"}',
        'sepset_job_wait_seconds_count{kind="bootstrap"}',
        'sepset_job_run_seconds_count{kind="bootstrap"}',
    )
    before = [metric(service, name) for name in names]
    service.result("bootstrap", SMALL | {"resamples": 3})
    assert [metric(service, name) - 1 for name in names] == before
