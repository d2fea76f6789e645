"""A store that release 0.1.0 wrote opens whole.

`format_1/commands.json` holds the store as Redis commands, with bytes as Latin-1, and
`answers.json` what that release's API said of it. The data are simulated. Never remake either.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from core.io.storage import array_of
from tests.running import SEPSET, Command, Service
from tests.service.support import WAIT, Redis, problem
from tests.service.workloads import answer
from workers.store.datasets import OwnedDatasets

FOLDER = Path(__file__).parent / "format_1"
THEN = json.loads((FOLDER / "answers.json").read_text())
ENDED = [job for job in THEN["jobs"] if job["answer"]["finished_at"]]
SUCCEEDED = [job for job in ENDED if job["answer"]["status"] == "succeeded"]
UNFINISHED = [job for job in THEN["jobs"] if job not in ENDED]


def each(jobs):
    return pytest.mark.parametrize("job", jobs, ids=lambda job: job["idempotency_key"])


def holds(now, then):
    """Whether all that was there still is. Later releases may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        for command in json.loads((FOLDER / "commands.json").read_text()):
            running.client.execute_command(*(word.encode("latin-1") for word in command))
        yield running


@pytest.fixture(scope="module")
def api(redis, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    settings = {"redis_url": redis.url, "api_keys": THEN["api_key"]}
    with (
        Command(folder / "worker.log", [*SEPSET, "worker", "--concurrency", 1], **settings),
        Service(folder, command="api", **settings) as running,
    ):
        yield running


def test_every_job_and_data_set_is_listed(api):
    jobs, datasets = (
        api.client.get(f"/v1/{kind}").json()["items"] for kind in ("jobs", "datasets")
    )
    assert {job["id"] for job in jobs} >= {job["answer"]["id"] for job in THEN["jobs"]}
    now = {dataset["id"]: dataset for dataset in datasets}
    for then in THEN["datasets"]:
        assert holds(now[then["id"]], {k: v for k, v in then.items() if k != "expires_at"})


def test_data_sets_keep_their_cells(api, redis, configure):
    configure(redis_url=redis.url)
    owned = OwnedDatasets(hashlib.sha256(THEN["api_key"].encode()).hexdigest()[:32])
    for dataset_id, digest in THEN["cells_sha256"].items():
        cells = np.nan_to_num(array_of(owned.load(dataset_id)), nan=-1)
        assert hashlib.sha256(cells.tobytes()).hexdigest() == digest


@each(ENDED)
def test_a_job_reads_and_exports_as_it_did(api, job):
    job_id = job["answer"]["id"]
    assert holds(api.job(job_id), job["answer"])
    if job["tetrad"]:
        path = f"/v1/jobs/{job_id}/graph"
        assert api.client.get(path, params={"format": "tetrad"}).text == job["tetrad"]
        assert "<svg" in api.client.get(path).text


@each(SUCCEEDED)
def test_a_job_has_a_report_though_its_request_is_gone(api, job):
    path = f"/v1/jobs/{job['answer']['id']}"
    problem(api.client.get(f"{path}/request"), 409, "request_not_kept")
    assert "kept no requests" in api.client.get(f"{path}/report").text


@each(THEN["jobs"])
def test_an_idempotency_key_still_names_its_job(api, job):
    path, headers = f"/v1/{job['kind']}", {"Idempotency-Key": job["idempotency_key"]}
    again = api.client.post(path, json=job["request"], headers=headers)
    assert again.json().get("id") == job["answer"]["id"], again.text
    other = api.client.post(path, json=job["request"] | {"timeout_seconds": 7}, headers=headers)
    problem(other, 422, "idempotency_key_reused")


@each(SUCCEEDED)
def test_a_request_runs_again(api, job):
    result, then = api.result(job["kind"], job["request"]), job["answer"]["result"]
    assert result.keys() >= then.keys()
    if job["request"].get("method", {}).get("test") == "fisher_z":
        pairs = [[(e["source"], e["target"]) for e in r["graph"]["edges"]] for r in (result, then)]
        assert pairs[0] == pairs[1]


@each(UNFINISHED)
def test_an_unfinished_job_ends_with_the_answer_of_a_fresh_one(api, job):
    ended = api.client.get(f"/v1/jobs/{job['answer']['id']}", headers=WAIT).json()
    assert answer(ended["result"]) == answer(api.result(job["kind"], job["request"]))
