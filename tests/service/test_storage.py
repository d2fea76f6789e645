"""Large content in Redis, in a folder and in S3: whole while it is kept, and then gone."""

import asyncio
import hashlib
import json
import os
import time
from itertools import count

import numpy as np
import pytest

from core.data.table import Table
from core.io.storage import array_of
from tests.in_process import work
from tests.running import SEPSET, Command, Service, eventually
from tests.service.hazards import MB, S3, Link
from tests.service.killing import killed_at, migrate, save_and_delete
from tests.service.support import Redis, problem, undisturbed
from tests.service.test_store import BOOKKEEPING, submit
from tests.service.workloads import answer, chain_csv, chain_rows, large_result, on_dataset
from tests.stored.test_format_1 import FOLDER, THEN
from workers.store import blobs, datasets, jobs, upkeep

# More than one object in the storage.
TABLE = Table.from_numbers("ABC", chain_rows(400_000, 3))
LARGE = large_result(120)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url, lease_seconds=1)
        yield running


@pytest.fixture(params=["redis", "folder", "s3"])
def stored(request, redis, tmp_path, configure, monkeypatch):
    """Chooses a storage, and answers a function that lists what is in it."""
    if request.param == "redis":
        return lambda: redis.client.keys("*:pieces")
    folder = tmp_path / "some files"
    url = folder.as_uri()
    if request.param == "s3":
        server = request.getfixturevalue("s3")
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        folder, url = server.bucket / tmp_path.name, f"s3://bucket/{tmp_path.name}"
    configure(storage_url=url)
    return lambda: list(folder.glob("*"))


def collect_overdue(redis):
    for blob_id in redis.client.zrange("sepset:loose", 0, -1):
        redis.client.zadd("sepset:loose", {blob_id: 0})
    blobs.collect()


@pytest.mark.parametrize("ending", ["deletion", "expiry"])
def test_content_is_whole_and_then_leaves_nothing(redis, stored, configure, ending):
    if ending == "expiry":
        configure(retention_seconds=3)
    job_id = submit(LARGE)
    work()
    result = jobs.get("owner", job_id).opened().model_dump(mode="json")
    assert json.loads(jobs.request_of("owner", job_id)) == LARGE
    dataset_id = datasets.save("owner", TABLE, None).id
    assert np.array_equal(datasets.OwnedDatasets("owner").load(dataset_id).values, TABLE.values)
    assert len(stored()) == 3
    assert answer(result) == undisturbed("discover", LARGE)
    if ending == "deletion":
        jobs.delete("owner", job_id)
        datasets.delete("owner", dataset_id)
    else:
        eventually(lambda: [upkeep.sweep("worker", 1), blobs.collect()] and not stored())
    assert not stored()
    assert set(redis.client.keys()) == BOOKKEEPING


def test_a_kill_at_any_step_of_saving_or_deleting_leaves_all_or_nothing(redis, stored):
    # Redis takes many more pieces, which are all alike.
    stride = 1 if os.environ.get("SEPSET_STORAGE_URL") else 7
    for step in count(0, stride):
        was_killed = killed_at(step, save_and_delete, TABLE)
        collect_overdue(redis)
        kept, _ = datasets.page("owner", None, 10)
        assert len(stored()) == len(kept)
        for dataset in kept:
            loaded = datasets.OwnedDatasets("owner").load(dataset.id)
            assert np.array_equal(loaded.values, TABLE.values)
            datasets.delete("owner", dataset.id)
        assert set(redis.client.keys()) <= BOOKKEEPING
        if not was_killed:
            break
    assert step > 5


def test_a_writer_that_was_taken_for_dead_commits_nothing(redis, stored):
    def parts():
        yield bytes(9 * MB)
        collect_overdue(redis)
        yield bytes(9 * MB)

    with pytest.raises(blobs.WriteLost):
        blobs.write("owner", parts())
    assert not stored()


def test_format_1_moves_to_a_folder_however_often_that_is_killed(redis, tmp_path, configure):
    for command in json.loads((FOLDER / "commands.json").read_text()):
        redis.client.execute_command(*(word.encode("latin-1") for word in command))
    owner = hashlib.sha256(THEN["api_key"].encode()).hexdigest()[:32]
    job_id = next(job["answer"]["id"] for job in THEN["jobs"] if job["tetrad"])
    # Format 1 kept a result in its job's record, whatever its size.
    large = redis.client.hget(f"sepset:job:{job_id}", "result") + b" " * MB
    redis.client.hset(f"sepset:job:{job_id}", "result", large)
    configure(storage_url=(tmp_path / "files").as_uri())

    kills = next(n for n in count() if not killed_at(n, migrate))
    collect_overdue(redis)
    assert kills > 5
    assert not redis.client.keys("*:pieces") + redis.client.keys("*:chunks")
    assert len(list((tmp_path / "files").iterdir())) == len(THEN["cells_sha256"]) + 1
    assert blobs.read(jobs.get(owner, job_id).result) == large
    assert json.loads(asyncio.run(jobs.get_async(owner, job_id)).result)["graph"]
    for dataset_id, digest in THEN["cells_sha256"].items():
        cells = np.nan_to_num(array_of(datasets.OwnedDatasets(owner).load(dataset_id)), nan=-1)
        assert hashlib.sha256(cells.tobytes()).hexdigest() == digest


def test_an_api_and_a_worker_share_a_bucket_and_outlast_its_absence(s3, tmp_path, monkeypatch):
    port = int(s3.variables["AWS_ENDPOINT_URL"].rpartition(":")[2])
    with Redis(tmp_path) as redis, Link(port) as link:
        address = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{link.port}"}
        for name, value in (s3.variables | address).items():
            monkeypatch.setenv(name, value)
        # With no connection kept, closing the link cuts every call off.
        monkeypatch.setenv("AWS_POOL_MAX_IDLE_PER_HOST", "0")
        settings = {"redis_url": redis.url, "storage_url": "s3://bucket/service"}
        with (
            Command(tmp_path / "worker.log", [*SEPSET, "worker", "--concurrency", 1], **settings),
            Service(tmp_path, command="api", **settings) as api,
        ):
            assert api.result("discover", on_dataset(api.upload(chain_csv())))
            job = api.job(api.submit("discover", LARGE), wait=60)
            assert answer(job["result"]) == undisturbed("discover", LARGE)
            assert not redis.client.keys("*:pieces")

            with Link(port) as closed:
                link.target = closed.port
            for path in ("/readyz", f"/v1/jobs/{job['id']}"):
                problem(api.client.get(path), 503, "storage_unavailable")
            problem(
                api.client.post("/v1/datasets", content=chain_csv()), 503, "storage_unavailable"
            )
            assert api.client.delete(f"/v1/jobs/{job['id']}").status_code == 204
            link.target = port
            eventually(lambda: len(list((s3.bucket / "service").iterdir())) == 1)


def test_content_crosses_a_link_that_takes_longer_than_the_timeout(tmp_path, configure):
    with Redis(tmp_path) as redis, Link(redis.port, bytes_a_second=4 * MB) as link:
        configure(redis_url=f"redis://127.0.0.1:{link.port}", redis_timeout_seconds=1)
        began = time.monotonic()
        dataset_id = datasets.save("owner", TABLE, None).id
        assert time.monotonic() - began > 2
        assert np.array_equal(datasets.OwnedDatasets("owner").load(dataset_id).values, TABLE.values)
