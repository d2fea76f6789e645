"""The store's rules, on a real Redis, with the test in the worker's place."""

import asyncio
import json
import os
import time

import pytest

from core.analysis.registry import ANALYSES
from core.data.table import Table
from core.models import migrations
from core.models.errors import SepsetError
from tests.running import eventually, sepset
from tests.service.support import Redis
from tests.service.workloads import SMALL, chain_rows, on_dataset
from workers.runner import Runner
from workers.store import datasets, jobs, queue, upkeep

TABLE = Table.from_numbers("ABC", chain_rows(20, 3))
BOOKKEEPING = {b"sepset:" + name for name in b"format metrics seats swept_at workers".split()}


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url, lease_seconds=1)
        upkeep.sweep("worker", 1)
        yield running


def submit(request=SMALL, key=None, owner="owner", kind="discover"):
    model = ANALYSES[kind].request.model_validate(request)
    idempotency = jobs.Idempotency.of(key, kind, model)
    return jobs.submit(owner, kind, model, json.dumps(request).encode(), idempotency).id


def code_of(action, *arguments):
    with pytest.raises(SepsetError) as raised:
        action(*arguments)
    return raised.value.code


def work():
    Runner("worker", is_draining=lambda: False, must_leave=lambda: False).work()


def test_slots_go_to_the_oldest_job_and_the_express_lane_to_the_newest(redis):
    oldest, middle, newest = submit(), submit(), submit()
    assert [queue.claim("worker").job_id for _ in range(3)] == [oldest, newest, middle]
    assert queue.claim("worker") is None


def test_a_superseded_attempt_records_nothing(redis):
    job_id = submit()
    stale = queue.claim("worker")
    eventually(lambda: upkeep.sweep("worker", 1))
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


def test_the_order_of_a_mapping_makes_no_other_request(redis):
    table = {"type": "table", "columns": ["A", "B"], "rows": [[0, 1], [1, 0]]}
    types = [("A", "continuous"), ("B", "categorical")]
    first, again = (
        submit({"input": table | {"types": dict(order)}}, "once") for order in (types, types[::-1])
    )
    assert first == again


def test_a_store_of_another_format_is_refused(redis):
    redis.client.set("sepset:format", 99)
    assert code_of(submit) == "store_format"
    refused = sepset("worker", redis_url=redis.url)
    assert refused.returncode == 1
    assert "format" in refused.stderr


def test_a_worker_leaves_alone_a_kind_that_it_does_not_know(redis):
    strange, known = submit(), submit()
    redis.client.hset(f"sepset:job:{strange}", "kind", "from-the-future")
    work()
    statuses = [jobs.get("owner", job_id).summary.status for job_id in (strange, known)]
    assert statuses == ["queued", "succeeded"]
    assert queue.claim("worker", ["from-the-future"]).job_id == strange


def test_an_old_result_is_migrated_and_a_newer_one_still_opens(redis, monkeypatch):
    job_id = submit()
    work()
    current = json.loads(jobs.get("owner", job_id).result)
    old = {("notes" if name == "warnings" else name): value for name, value in current.items()}

    def rename(kind, result):
        result["warnings"] = result.pop("notes")

    record, version = f"sepset:job:{job_id}", migrations.RESULT_VERSION
    redis.client.hset(record, mapping={"result": json.dumps(current | old), "version": version + 1})
    assert jobs.get("owner", job_id).opened().model_dump(mode="json") == current
    redis.client.hset(record, mapping={"result": json.dumps(old), "version": version})
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, rename])
    monkeypatch.setattr(jobs, "RESULT_VERSION", version + 1)
    assert json.loads(asyncio.run(jobs.get_async("owner", job_id)).result) == current


def test_the_log_is_shortened_once_the_data_have_left(redis):
    def log_bytes():
        info = redis.client.info("persistence")
        return not info["aof_rewrite_in_progress"] and info["aof_current_size"]

    redis.client.set("large", os.urandom(2**25))
    redis.client.config_set("appendonly", "yes")
    eventually(lambda: log_bytes() > 2**25)
    redis.client.delete("large")
    eventually(lambda: upkeep.shorten_log() or 0 < log_bytes() < 2**20)
