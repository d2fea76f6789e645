"""Retries, progress and interruptions."""

import asyncio
import signal
import socket

import httpx
import pytest

import sepset
from tests.running import eventually
from tests.service.workloads import ENDLESS, SMALL


class LosingAnswers(httpx.HTTPTransport):
    """The service gets every request, but the first answers to submissions become `faults`."""

    def __init__(self, *faults):
        super().__init__()
        self.faults = list(faults)

    def handle_request(self, request):
        response = super().handle_request(request)
        if self.faults and request.url.path == "/v1/discover":
            response.close()
            raise self.faults.pop(0)
        return response


def test_a_submission_whose_answers_are_lost_makes_one_job(service):
    transport = LosingAnswers(httpx.ReadError("lost"), httpx.ReadTimeout("late"))
    with sepset.Client(service.url, transport=transport) as api:
        found = api.discover(SMALL["input"], label="retried")
        assert [job.id for job in api.jobs(label="retried")] == [found.job_id]
    assert transport.faults == []


def test_a_service_that_stays_away_is_unavailable():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        with (
            sepset.Client(url, retries=1, trust_env=False) as api,
            pytest.raises(sepset.Unavailable),
        ):
            api.discover(SMALL["input"])


def statuses(api, label):
    return [job.status for job in api.jobs(label=label)]


@pytest.fixture
def hears_ctrl_c():
    """A shell's background job inherits an ignored SIGINT."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_ctrl_c_cancels_the_job_while_it_runs(service, hears_ctrl_c):
    def press(job):
        signal.raise_signal(signal.SIGINT)

    with sepset.Client(service.url, progress=press, trust_env=False) as api:
        with pytest.raises(KeyboardInterrupt):
            api.discover(None, **ENDLESS, label="interrupted")
        assert statuses(api, "interrupted") == ["cancelled"]
        with pytest.raises(sepset.JobCancelled):
            api.wait(next(api.jobs(label="interrupted")))


def test_ctrl_c_cancels_the_job_before_its_id_is_known(service):
    with sepset.Client(service.url, transport=LosingAnswers(KeyboardInterrupt())) as api:
        with pytest.raises(KeyboardInterrupt):
            api.discover(None, **ENDLESS, label="unheard")
        assert statuses(api, "unheard") == ["cancelled"]


def test_cancelling_a_task_cancels_its_job(service, api):
    async def run():
        async with sepset.AsyncClient(service.url, trust_env=False) as client:
            task = asyncio.create_task(client.discover(None, **ENDLESS, label="task"))
            await asyncio.to_thread(eventually, lambda: statuses(api, "task"))
            task.cancel()
            await asyncio.wait([task])

    asyncio.run(run())
    assert statuses(api, "task") == ["cancelled"]


def test_a_long_job_shows_progress_and_its_failure_is_raised(api, capsys):
    with pytest.raises(sepset.JobFailed) as raised:
        api.discover(None, **ENDLESS, timeout_seconds=1.5)
    assert (raised.value.code, api.job(raised.value.job_id).status) == ("timeout", "failed")
    assert "\rdiscover: " in capsys.readouterr().err
