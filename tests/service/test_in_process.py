"""The API in this process, on a real Redis, and the calls that it isolates."""

import asyncio
import os
import signal

from core.models.errors import SepsetError
from service.api.isolation import Call, Isolation, Reply
from tests.in_process import api_client, work
from tests.service.support import Redis, undisturbed
from tests.service.workloads import SMALL, answer


def test_a_job_goes_through_the_api(tmp_path, configure):
    with Redis(tmp_path) as redis:
        configure(redis_url=redis.url)
        environment = dict(os.environ)
        with api_client() as client:
            job = client.post("/v1/discover", json=SMALL)
            assert (job.status_code, job.json()["status"]) == (202, "queued")
            work()
            result = client.get(job.headers["location"]).json()["result"]
    assert answer(result) == undisturbed("discover", SMALL)
    assert os.environ == environment


class Misbehaviour(Call):
    how: str

    def perform(self, body):
        if self.how == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        elif self.how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif self.how == "hang":
            signal.pause()
        elif self.how == "swell":
            raise MemoryError
        elif self.how == "raise":
            raise KeyError(body)
        return Reply(content=body[::-1])


def test_what_a_library_prints_stays_out_of_the_log(service):
    names = ["A", "B"]
    graph = {"nodes": names, "edges": [{"source": names[0], "target": "B"}]}
    # Graphviz warns of nodes that overlap.
    place = {"x": 0, "y": 0}
    request = {"graph": graph, "format": "png", "positions": dict.fromkeys(names, place)}
    assert service.client.post("/v1/graphs/export", json=request).is_success
    assert "Warning: " not in service.log.read_text()


def test_a_call_that_goes_wrong_gets_its_error_and_harms_no_other():
    async def outcome(isolation, how, seconds):
        try:
            return (
                await isolation.run("owner", Misbehaviour(how=how), b"abc", seconds=seconds)
            ).content
        except SepsetError as error:
            return error.code

    async def outcomes():
        isolation = Isolation()
        limits = {"crash": 60, "kill": 60, "hang": 0.2, "swell": 60, "raise": 60, "well": 60}
        return [await outcome(isolation, how, seconds) for how, seconds in limits.items()]

    expected = [
        "input_unreadable",
        "call_interrupted",
        "time_limit",
        "out_of_memory",
        "internal_error",
        b"cba",
    ]
    assert asyncio.run(outcomes()) == expected
