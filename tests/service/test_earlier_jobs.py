"""A job keeps its request, and another job can build on it."""

import json

import pytest

from core.data.table import Table
from core.models.base import JobRequest
from core.models.errors import SepsetError
from core.runtime.context import Context
from tests.in_process import api_client, work
from tests.service.support import Redis, problem
from tests.service.workloads import SMALL, chain_rows, on_dataset
from workers.store import datasets, jobs, queue


class Sequel(JobRequest):
    job: str


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url)
        yield running


@pytest.fixture
def client(redis):
    with api_client() as opened:
        yield opened


def code_of(action, *arguments):
    with pytest.raises(SepsetError) as raised:
        action(*arguments)
    return raised.value.code


def submit_sequel(owner, job_id):
    return jobs.submit(owner, "discover", Sequel(job=job_id), b"{}", jobs.Idempotency()).id


def test_the_request_reads_back_as_it_was_sent(client, redis):
    body = json.dumps(SMALL, indent=3).encode()
    job_id = client.post("/v1/discover", content=body).json()["id"]
    path = f"/v1/jobs/{job_id}/request"
    assert client.get(path).content == body
    work()
    assert client.get(path).content == body
    assert code_of(jobs.request_of, "stranger", job_id) == "job_not_found"
    redis.client.hdel(f"sepset:job:{job_id}", "request")
    problem(client.get(path), 409, "request_not_kept")


def test_a_job_reads_the_one_it_names_even_after_that_is_deleted(client, redis):
    dataset_id = datasets.save("local", Table.from_numbers("ABC", chain_rows(50, 3)), None).id
    first = client.post("/v1/discover", json=on_dataset(dataset_id)).json()["id"]
    assert code_of(jobs.EarlierJobs("local"), first) == "no_result"
    work()
    assert code_of(jobs.EarlierJobs("stranger"), first) == "job_not_found"
    assert code_of(submit_sequel, "stranger", first) == "job_not_found"

    second = submit_sequel("local", first)
    jobs.delete("local", first)
    datasets.delete("local", dataset_id)
    assert code_of(jobs.EarlierJobs("local"), first) == "job_not_found"
    kind, request, result = jobs.EarlierJobs("local", reader=second)(first)
    assert (kind, request.input.id, result.graph.nodes) == ("discover", dataset_id, list("ABC"))
    pinned = queue.claim("worker").dataset_id
    assert datasets.OwnedDatasets("local", pinned).load(dataset_id).n_rows == 50

    jobs.delete("local", second)
    assert redis.client.keys("sepset:job*") == redis.client.keys("sepset:dataset*") == []


def test_without_a_service_there_is_no_job_to_name():
    assert code_of(Context().earlier_job, "abc") == "option_not_applicable"
