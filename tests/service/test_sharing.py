"""Keys share slots, the express lane and turns, and a key can be replaced."""

import asyncio
import subprocess
import time
from collections import Counter

import pytest

from service.api.turns import Turns
from tests.in_process import api_client
from tests.running import SEPSET, Service, environment, eventually, sepset
from tests.service.support import Redis, problem, wait_until_running
from tests.service.test_store import submit
from tests.service.workloads import ENDLESS, SMALL, hidden_factor, long_bootstrap
from workers.store import jobs, queue, upkeep


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url)
        yield running


def claim_all(worker="worker"):
    return list(iter(lambda: queue.claim(worker), None))


def seated(units):
    """Who holds the slots, once those who must give way have done so."""
    return Counter(unit.owner for unit in units if (s := unit.renew(None)) and s.has_slot)


def test_free_slots_go_to_whoever_holds_fewest(redis):
    for owner in "aaaaaabbbc":
        submit(owner=owner)
    upkeep.sweep("worker", 5)
    assert seated(claim_all()) == {"a": 2, "b": 2, "c": 1}


def test_a_newcomer_sits_at_once_and_if_it_stays_the_youngest_give_way(redis):
    upkeep.sweep("worker", 4)
    oldest, second, *_ = (submit(owner="a") for _ in range(4))
    units = claim_all()
    for _ in range(4):
        submit(owner="b")
    units += claim_all()
    assert seated(units) == {"a": 4, "b": 2}
    eventually(lambda: seated(units) == {"a": 2, "b": 2})
    assert [unit.job_id for unit in units[:4] if unit.renew(None)] == [oldest, second]


def test_a_keys_only_slot_is_never_taken(redis):
    upkeep.sweep("worker", 1)
    units = [submit(owner=owner) and queue.claim("worker") for owner in "abcd"]
    time.sleep(1.1)
    assert seated(units) == {"a": 1, "b": 1, "c": 1}


def test_keys_take_turns_in_the_express_lane(redis):
    upkeep.sweep("worker", 2)
    for owner in "abbbaaaa":
        submit(owner=owner)
    lane = [unit.owner for unit in claim_all() if not unit.at_claim.has_slot]
    assert sorted(lane) == ["a", "b"]


def test_waiting_for_a_slot_does_not_count_towards_a_timeout(redis):
    upkeep.sweep("worker", 1)
    job_id = submit(SMALL | {"timeout_seconds": 1})
    queue.claim("worker").record("resamples", 2, 0, [b"first"], [range(1, 2)])
    time.sleep(1.1)
    upkeep.sweep("worker", 1)
    chunk = queue.claim("worker")
    assert chunk.renew(None)
    eventually(lambda: not chunk.renew(None))
    assert jobs.get("owner", job_id).summary.error.code == "timeout"


def test_long_jobs_of_one_key_end_behind_the_endless_ones_of_another(tmp_path):
    with Service(tmp_path, "--workers", 2, api_keys="a,b", drain_seconds=0) as service:
        oldest, *_ = (service.submit("discover", ENDLESS) for _ in range(30))
        wait_until_running(service, oldest)
        service.client.headers["Authorization"] = "Bearer b"
        assert service.result("discover", hidden_factor(19))
        assert service.result("bootstrap", long_bootstrap(1000))
        assert f'"job_id": "{oldest}", "part"' not in service.log.read_text()


def test_turns_are_shared_and_an_abandoned_wait_takes_none():
    async def order():
        turns, started, ending = Turns(2), [], asyncio.Semaphore(0)

        async def call(name):
            async with turns.take(name[0]):
                started.append(name)
                await ending.acquire()

        tasks = {n: asyncio.create_task(call(n)) for n in ("a1", "a2", "a3", "a4", "b1", "b2")}
        await asyncio.sleep(0)
        assert started == ["a1", "a2", "b1"]
        tasks["a3"].cancel()
        for _ in tasks:
            ending.release()
        await asyncio.wait(tasks.values())
        return started

    assert sorted(asyncio.run(order())) == ["a1", "a2", "a4", "b1", "b2"]


@pytest.mark.parametrize("old", ["in-use-today", "earlier as lab", ""])
def test_a_rotated_key_keeps_all_that_the_old_one_had(redis, configure, old):
    def client(entry):
        return api_client(headers={"Authorization": f"Bearer {entry.partition(' ')[0]}".strip()})

    configure(api_keys=old)
    with client(old) as api:
        address = api.post("/v1/discover", json=SMALL).headers["location"]
    command = [*SEPSET, "rotate-key"]
    new = subprocess.check_output(command, input=old, env=environment(), text=True).strip()
    configure(api_keys=f"{new}, other")
    with client(new) as api:
        assert api.post(f"{address}/cancel").json()["status"] == "cancelled"
        problem(api.get(address, headers={"Authorization": "Bearer other"}), 404, "job_not_found")
        for wrong in (old.partition(" ")[0], new, new.rpartition(" ")[2]):
            refused = api.get(address, headers={"Authorization": f"Bearer {wrong}"})
            problem(refused, 401, "unauthorized")


@pytest.mark.parametrize("keys", ["secret as two words", "secret as a, secret as b"])
def test_a_bad_entry_is_refused_without_showing_its_key(keys):
    refused = sepset("api", "--port", 0, api_keys=keys)
    assert "SEPSET_API_KEYS" in refused.stderr
    assert "secret" not in refused.stderr
