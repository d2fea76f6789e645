"""The rest of `benchmarks.faults`: a full store, a full disk, a failover, hang-ups and a flood.

Each trial yields rows of a table, and raises if a promise is broken.
"""

import contextlib
import time

from benchmarks.service import processor_seconds, resident, timed
from tests.running import SEPSET, Command, Service, eventually
from tests.service.hazards import MB, Link, begin, fail_over, fill, half_sent, small_disk
from tests.service.support import Redis, undisturbed
from tests.service.workloads import ENDLESS, SMALL, answer, hidden_factor, large_result

# Its result is nearly the largest that stays in Redis.
BULKY = large_result(40)


def until_refused(service, request):
    """The jobs accepted, and the code of the refusal."""
    ids = []
    while (response := service.client.post("/v1/discover", json=request)).status_code == 202:
        ids.append(response.json()["id"])
    assert response.status_code == 503, response.text
    return ids, response.json()["code"]


def require_right(service, ids, request):
    expected = undisturbed("discover", request)
    for job_id in ids:
        job = lambda i=job_id: service.client.get(f"/v1/jobs/{i}").json().get("result")  # noqa: E731
        assert answer(eventually(job, 120)) == expected


@contextlib.contextmanager
def restarted(service, directory, ids, request, **settings):
    """Kill it while it is full, and see that it comes back with every job."""
    service.process.kill()
    again = Service(directory, **settings)
    with contextlib.ExitStack() as stack:
        stack.callback(again.stop)
        seconds = timed(lambda: again.wait_for(f"/v1/jobs/{ids[0]}"))
        require_right(again, ids, request)
        yield again, seconds


def full_store(directory):
    settings = {"store_bytes": 20 * MB}
    with Service(directory, **settings) as service:
        ids, code = until_refused(service, BULKY)
        with restarted(service, directory, ids, BULKY, **settings) as (again, seconds):
            for job_id in ids:
                again.client.delete(f"/v1/jobs/{job_id}").raise_for_status()
            again.wait_for("/readyz")
    yield (
        "A store of 20 MB, filled and then killed",
        f"`{code}`; answers {seconds:.1f} s after a restart; all {len(ids):,} accepted jobs right",
    )


def full_disk(directory):
    request = large_result(150)
    with small_disk(directory / "data", 256) as disk, Service(directory) as service:
        ids = [service.submit("discover", request) for _ in range(10)]
        filler = fill(disk)
        more, code = until_refused(service, request)
        ids += more
        with restarted(service, directory, ids, request) as (again, seconds):
            again.client.delete(f"/v1/jobs/{ids[0]}").raise_for_status()
            filler.unlink()
            again.wait_for("/readyz")
    yield (
        "A disk filled by another program, and then a kill",
        f"`{code}`; answers {seconds:.1f} s after a restart; all {len(ids)} accepted jobs right",
    )


def failover(directory):
    with (
        Redis(directory / "old", "--repl-diskless-sync-delay", 0) as old,
        Redis(directory / "new", "--replicaof", "127.0.0.1", old.port) as new,
        Link(old.port) as link,
    ):
        url = f"redis://127.0.0.1:{link.port}"
        with (
            Command(directory / "worker.log", [*SEPSET, "worker"], redis_url=url),
            Service(directory, command="api", redis_url=url) as api,
        ):
            request = hidden_factor(16)
            ids = [api.submit("discover", request) for _ in range(100)]
            fail_over(link, old, new)
            began = time.perf_counter()
            made = eventually(lambda: api.client.post("/v1/discover", json=SMALL).json().get("id"))
            require_right(api, [made], SMALL)
            seconds = time.perf_counter() - began
            require_right(api, ids, request)
    yield "A failover under 100 jobs", f"a new job ends {seconds:.1f} s later; all 100 right"


def hang_ups(directory):
    with Service(directory) as service:
        job_id = service.job(service.submit("discover", large_result(600)), wait=80)["id"]
        size = len(service.client.get(f"/v1/jobs/{job_id}").content) / MB
        before = resident(service, "api")
        for _ in range(28):
            half_sent(service.port, "/v1/discover", 60).close()
        growth = resident(service, "api") - before
        yield "28 hang-ups, each after 59 MB of a body", f"the API grows by {growth:.0f} MB"

        head = f"GET /v1/jobs/{job_id} HTTP/1.1\nHost: localhost\n\n"
        stalled = [begin(service.port, head) for _ in range(40)]
        stalled += [begin(service.port, head[:20]) for _ in range(1100)]
        began = time.perf_counter()
        seconds = timed(lambda: service.result("discover", SMALL))
        time.sleep(2)
        growth = resident(service, "api") - before
        (api,) = service.parts("api")
        eventually(lambda: time.sleep(0.5) or len(api.net_connections("tcp")) < 5, 60)
        yield (
            f"1,100 half-sent headers, and 40 clients that never read {size:.0f} MB",
            f"a small job takes {seconds:.2f} s; the API grows by {growth:.0f} MB; "
            f"all are dropped within {time.perf_counter() - began:.0f} s",
        )
        for connection in stalled:
            connection.close()


def flood(directory):
    def run(size):
        before, began = processor_seconds(service), time.perf_counter()
        job_id = service.submit("discover", hidden_factor(size))
        eventually(lambda: service.job(job_id, wait=60)["result"], 300)
        return time.perf_counter() - began, processor_seconds(service) - before

    with Service(directory, api_keys="ours,theirs", drain_seconds=0) as service:
        size = 18
        while (alone := run(size))[1] < 4:
            size += 1
        theirs = {"Authorization": "Bearer theirs"}
        for _ in range(2000):
            service.client.post("/v1/discover", json=ENDLESS, headers=theirs).raise_for_status()
        behind = run(size)
    yield (
        "A long job alone, and behind another key's 2,000 endless jobs",
        "{:.1f} s ({:.1f} s of processor time), and {:.1f} s ({:.1f} s)".format(*alone, *behind),
    )


TRIALS = {trial.__name__: trial for trial in (full_store, full_disk, failover, hang_ups, flood)}
