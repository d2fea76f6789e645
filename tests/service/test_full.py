"""With memory or the disk full, new work is refused by name, and everything else goes on."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from core.data.table import Table
from core.models.errors import SepsetError
from tests.running import Service, eventually
from tests.service.hazards import MB, fill, small_disk
from tests.service.support import Redis, problem, undisturbed
from tests.service.test_store import submit, work
from tests.service.workloads import SMALL, chain_csv, chain_rows, large_result, on_dataset
from workers.store import datasets, jobs, queue, upkeep

TABLE = Table.from_numbers("AB", chain_rows(MB // 16, 2))


def succeeded(service, job_id):
    return eventually(lambda: service.client.get(f"/v1/jobs/{job_id}").json().get("result"), 60)


def test_serve_starts_past_its_memory_limit_finishes_its_jobs_and_recovers(tmp_path):
    with Service(tmp_path, "--workers", 1, drain_seconds=0) as first:
        request = large_result(40)
        ids = [first.submit("discover", request) for _ in range(100)]
    # Redis itself takes about 1 MB.
    second = Service(tmp_path, "--workers", 1, store_bytes=4 * MB)
    try:
        second.wait_for(f"/v1/jobs/{ids[0]}")
        assert all(succeeded(second, job_id) for job_id in ids)
        problem(second.client.post("/v1/discover", json=SMALL), 503, "store_full")
        problem(second.client.get("/readyz"), 503, "store_full")
        assert {second.client.delete(f"/v1/jobs/{job_id}").status_code for job_id in ids} == {204}
        second.wait_for("/readyz")
        assert second.result("discover", SMALL)
    finally:
        second.stop()
    assert "restarting" not in second.log.read_text()


def test_accepted_jobs_store_their_data_sets_past_the_limit_of_a_lone_redis(tmp_path, configure):
    with Redis(tmp_path, "--maxmemory", 8 * MB) as redis:
        configure(redis_url=redis.url)
        ids = [submit({"n_variables": 10, "n": 40_000}, kind="simulate") for _ in range(4)]
        upkeep.sweep("worker", 1)
        work()
        assert redis.client.info("memory")["used_memory"] > 12 * MB
        for job_id in ids:
            dataset_id = jobs.get("owner", job_id).opened().dataset_id
            assert datasets.OwnedDatasets("owner").load(dataset_id).n_rows == 40_000


def test_a_full_disk_is_named_loses_nothing_and_lets_serve_restart(tmp_path):
    def refuses(service):
        problem(service.client.post("/v1/discover", json=SMALL), 503, "disk_full")
        problem(service.client.post("/v1/datasets", content=chain_csv()), 503, "disk_full")

    with small_disk(tmp_path / "data", 128) as disk:
        with Service(tmp_path, "--workers", 1) as first:
            dataset_id = first.upload(chain_csv())
            ids = [first.submit("discover", large_result(100)) for _ in range(6)]
            filler = fill(disk)
            refuses(first)
            assert all(succeeded(first, job_id) for job_id in ids)
            refuses(first)
            first.process.kill()
        fill(disk)
        second = Service(tmp_path, "--workers", 1)
        try:
            second.wait_for(f"/v1/jobs/{ids[0]}/graph")
            refuses(second)
            assert second.client.delete(f"/v1/jobs/{ids[0]}").status_code == 204
            filler.unlink()
            second.wait_for("/readyz")
            assert second.result("discover", on_dataset(dataset_id))
        finally:
            second.stop()


def test_a_result_with_no_room_waits_for_some_and_does_not_time_out(tmp_path, configure):
    with (
        Redis(tmp_path) as redis,
        small_disk(tmp_path / "d", 16) as disk,
        ThreadPoolExecutor() as pool,
    ):
        configure(redis_url=redis.url, storage_url=disk.as_uri())
        # The first run in this process loads the kernels, which takes longer than the timeout.
        undisturbed("discover", request := large_result(80) | {"timeout_seconds": 2})
        job_id, filler = submit(request), fill(disk)
        upkeep.sweep("worker", 1)
        worked = pool.submit(work)
        time.sleep(2.5)
        stage = jobs.get("owner", job_id).summary.progress.stage
        filler.unlink()
        worked.result()
        assert stage == queue.HELD_UP
        assert jobs.get("owner", job_id).summary.status == "succeeded"


def test_a_redis_whose_own_disk_is_full_can_still_be_read(tmp_path, configure):
    with (
        small_disk(tmp_path / "disk", 4) as disk,
        Redis(tmp_path, "--dir", disk, "--appendonly", "yes") as redis,
    ):
        configure(redis_url=redis.url)
        job_id, filler = submit(), fill(disk)
        redis.client.set("more", bytes(8192))
        for action in (submit, upkeep.require_readiness):
            with pytest.raises(SepsetError, match="disk is full"):
                action()
        assert jobs.get("owner", job_id).summary.status == "queued"
        filler.unlink()
        eventually(lambda: upkeep.health().can_write)


@pytest.mark.parametrize("place", ["memory", "disk"])
def test_a_key_that_stores_all_it_can_leaves_room_for_the_others(tmp_path, configure, place):
    def saved_by(owner):
        for done in count():
            try:
                datasets.save(owner, TABLE, None)
            except SepsetError as error:
                return done, error

    with Redis(tmp_path, "--maxmemory", 60 * MB) as redis, small_disk(tmp_path / "d", 60) as disk:
        configure(redis_url=redis.url, api_keys="a,b,c")
        if place == "disk":
            configure(storage_url=disk.as_uri())
        (first, refusal), (second, _), (third, _) = map(saved_by, "abc")
    assert (refusal.status, "share" in refusal.message, place in refusal.message) == (503, 1, 1)
    assert first > second > third > 0


def test_a_keys_queue_cannot_later_fill_what_is_kept_for_the_others(tmp_path, configure):
    with Redis(tmp_path, "--maxmemory", 20 * MB) as redis:
        configure(redis_url=redis.url, api_keys="a,b")
        request = {"n_variables": 60, "n": 4}
        with pytest.raises(SepsetError, match="share"):
            [submit(request, owner="a", kind="simulate") for _ in range(400)]
        upkeep.sweep("worker", 1)
        work()
        assert submit(owner="b")
