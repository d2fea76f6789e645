"""What the service's tests share."""

import json

import redis

from core.analysis.registry import ANALYSES
from core.runtime.context import Context
from service.serve.redis_program import find_redis
from tests.running import Command, eventually, free_port
from tests.service.workloads import answer

WAIT = {"Prefer": "wait=60"}


def undisturbed(kind, request):
    """The answer of the same analysis in this process."""
    analysis = ANALYSES[kind]
    result = analysis.run(analysis.request.model_validate(request), Context())
    return answer(json.loads(result.model_dump_json()))


def problem(response, status, code):
    assert (response.status_code, response.json()["code"]) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def wait_until_running(service, job_id):
    eventually(lambda: service.job(job_id)["status"] == "running")


def metric(service, name):
    lines = service.client.get("/metrics").text.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))


class Redis(Command):
    """A Redis of our own on loopback."""

    def __init__(self, directory, *options, url=None, program=None):
        directory.mkdir(exist_ok=True)
        port = self.port = 0 if url else free_port()
        self.url = url or f"redis://127.0.0.1:{port}/0"
        usual = ("--bind", "127.0.0.1", "--port", port, "--dir", directory, "--save", "")
        super().__init__(directory / "redis.log", [program or find_redis(), *usual, *options])
        self.client = redis.Redis.from_url(self.url, protocol=2)
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False
