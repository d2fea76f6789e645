"""The store's rules, on a real Redis, with the test in the worker's place."""

import json
import time
from pathlib import Path

import numpy as np
import pytest

from core.data.table import Table
from core.errors import SepsetError
from core.models.discovery import DiscoverRequest
from tests.running import sepset
from tests.service.support import Redis
from tests.service.workloads import SMALL, chain_rows, on_dataset
from workers.broker import celery_app
from workers.runner import Runner
from workers.settings import store_settings
from workers.store import datasets, jobs, queue, upkeep
from workers.store.connection import store

TABLE = Table.from_numbers("ABC", chain_rows(20, 3))
BOOKKEEPING = {b"sepset:" + name for name in b"format metrics seats swept_at workers".split()}


@pytest.fixture
def configure(monkeypatch):
    def configure(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"SEPSET_{name.upper()}", str(value))
        for cached in (store_settings, store, celery_app):
            cached.cache_clear()

    yield configure
    configure()


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url, lease_seconds=1)
        upkeep.sweep("worker", 1)
        yield running


def submit(request=SMALL, key=None):
    model = DiscoverRequest.model_validate(request)
    idempotency = jobs.Idempotency.of(key, "discover", model)
    return jobs.submit("owner", "discover", model, json.dumps(request).encode(), idempotency)[0].id


def code_of(action, *arguments):
    with pytest.raises(SepsetError) as raised:
        action(*arguments)
    return raised.value.code


def work():
    Runner("worker", is_draining=lambda: False, must_leave=lambda: False).work()


def test_seats_go_to_the_oldest_job_and_trials_to_the_newest(redis):
    oldest, middle, newest = submit(), submit(), submit()
    assert [queue.claim("worker").job_id for _ in range(3)] == [oldest, newest, middle]
    assert queue.claim("worker") is None


def test_a_superseded_attempt_records_nothing(redis):
    job_id = submit()
    stale = queue.claim("worker")
    time.sleep(1.05)
    upkeep.sweep("worker", 1)
    fresh = queue.claim("worker")
    assert stale.renew(None) is None
    stale.succeed(b'"stale"', "working", 1)
    fresh.succeed(b'"fresh"', "working", 1)
    fresh.succeed(b'"again"', "working", 1)
    assert jobs.get("owner", job_id).result == b'"fresh"'


def test_a_sweep_makes_up_for_a_lost_wake_up(redis):
    assert upkeep.sweep("worker", 1) == 0
    submit()
    assert upkeep.sweep("worker", 1) == 1


def test_expiry_waits_for_a_job_and_then_leaves_nothing(redis, configure):
    configure(retention_seconds=0.3)
    dataset_id = datasets.save("owner", TABLE, None).id
    job_id = submit(on_dataset(dataset_id), key="once")
    time.sleep(0.35)
    upkeep.sweep("worker", 1)
    assert datasets.get("owner", dataset_id).expires_at is None
    work()
    assert jobs.get("owner", job_id).summary.status == "succeeded"
    time.sleep(0.35)
    assert code_of(jobs.get, "owner", job_id) == "job_not_found"
    assert code_of(datasets.get, "owner", dataset_id) == "dataset_not_found"
    upkeep.sweep("worker", 1)
    assert set(redis.client.keys()) == BOOKKEEPING


def test_deleting_unfinished_work_leaves_nothing(redis):
    dataset_id = datasets.save("owner", TABLE, None).id
    job_id = submit(on_dataset(dataset_id), key="once")
    queue.claim("worker").record("resamples", 3, 0, [b"first"], [range(1, 2), range(2, 3)])
    queue.claim("worker")
    datasets.delete("owner", dataset_id)
    jobs.delete("owner", job_id)
    assert set(redis.client.keys()) == BOOKKEEPING


def test_a_full_store_refuses_new_work_and_finishes_the_old(redis):
    job_id = submit()
    used = redis.client.info("memory")["used_memory"]
    redis.client.config_set("maxmemory", int(used * 1.15))
    assert code_of(submit) == code_of(upkeep.require_readiness) == "store_full"
    assert code_of(datasets.save, "owner", TABLE, None) == "store_full"
    redis.client.config_set("maxmemory", used // 2)
    work()
    assert jobs.get("owner", job_id).summary.status == "succeeded"
    jobs.delete("owner", job_id)


def test_a_store_of_another_format_is_refused(redis):
    redis.client.set("sepset:format", 2)
    assert code_of(submit) == "store_format"
    refused = sepset("worker", redis_url=redis.url)
    assert refused.returncode == 1
    assert "format" in refused.stderr


def test_a_store_of_format_1_opens(redis):
    """The fixture holds Redis commands, with bytes as Latin-1. It must never be regenerated."""
    redis.client.flushall()
    for command in json.loads((Path(__file__).parent / "store_format_1.json").read_text()):
        redis.client.execute_command(*(word.encode("latin-1") for word in command))
    (queued, finished), _ = jobs.page("owner", None, 10)
    (stored,), _ = datasets.page("owner", None, 10)
    assert (queued.status, finished.status) == ("queued", "succeeded")
    assert (
        len(json.loads(jobs.get("owner", finished.id).to_json())["result"]["graph"]["edges"]) == 9
    )
    assert np.array_equal(
        datasets.OwnedDatasets("owner").load(stored.id).values[0], np.arange(8) / 2
    )
    upkeep.sweep("worker", 1)
    work()
    assert jobs.get("owner", queued.id).summary.status == "succeeded"
