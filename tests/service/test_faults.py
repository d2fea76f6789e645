"""Kill the parts of `sepset serve`, and see that nothing accepted is lost."""

import contextlib
import time

import psutil
import pytest

from tests.running import Service, eventually, sepset
from tests.service.support import WAIT, metric, problem, undisturbed, wait_until_running
from tests.service.workloads import ENDLESS, SMALL, answer, chain_csv, long_bootstrap, on_dataset

IMPATIENT = {"lease_seconds": 2, "redis_timeout_seconds": 1, "drain_seconds": 0.5}
BOOTSTRAP = long_bootstrap(1500)


@pytest.fixture(scope="module")
def fragile(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("fragile"), "--workers", 2, **IMPATIENT) as running:
        yield running


@pytest.fixture(scope="module")
def expected():
    return undisturbed("bootstrap", BOOTSTRAP)


def signal_each(processes, name):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            getattr(process, name)()


def start_bootstrap(service):
    """Returns with the pool frozen in the middle of a unit, so the job cannot end meanwhile."""
    service.wait_for("/readyz")
    job_id = service.submit("bootstrap", BOOTSTRAP)

    def is_caught():
        pool = service.parts("pool")
        signal_each(pool, "suspend")
        job = service.job(job_id)
        if job["progress"]["done"] and metric(service, "sepset_units_running"):
            return True
        signal_each(pool, "resume")
        assert not job["finished_at"], "the job ended before a fault could strike"
        return False

    eventually(is_caught)
    return job_id


def ended(service, job_id):
    def state():
        job = service.client.get(f"/v1/jobs/{job_id}", headers=WAIT).json()
        return job.get("finished_at") and job

    return eventually(state, 60)


def have_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


@pytest.mark.parametrize("part", ["pool", "worker", "api", "forkserver", "redis"])
def test_a_job_ends_once_with_its_answer_whichever_part_is_killed(fragile, expected, part):
    succeeded = 'sepset_jobs_total{kind="bootstrap",status="succeeded"}'
    before, lost = metric(fragile, succeeded), metric(fragile, "sepset_units_lost_total")
    job_id = start_bootstrap(fragile)
    victims = fragile.parts(part)
    family = victims + [child for victim in victims for child in victim.children()]
    assert victims
    for victim in victims:
        victim.kill()
    eventually(lambda: have_gone(family))
    signal_each(fragile.parts("pool"), "resume")
    assert answer(ended(fragile, job_id)["result"]) == expected
    assert metric(fragile, succeeded) == before + 1
    if part in ("pool", "worker"):
        assert metric(fragile, "sepset_units_lost_total") > lost
    eventually(lambda: fragile.client.post("/v1/datasets", content=chain_csv()).is_success)


def test_a_job_that_keeps_killing_its_worker_fails_after_three_attempts(fragile):
    fragile.wait_for("/readyz")
    lost = metric(fragile, "sepset_units_lost_total")
    job_id = fragile.submit("discover", ENDLESS)
    for attempt in range(1, 4):
        eventually(lambda: metric(fragile, "sepset_units_running") == 1)
        signal_each(fragile.parts("pool"), "kill")
        eventually(lambda: metric(fragile, "sepset_units_lost_total") == lost + attempt)  # noqa: B023
    job = ended(fragile, job_id)
    assert (job["status"], job["error"]["code"]) == ("failed", "worker_lost")


def test_a_frozen_redis_gives_503_and_costs_a_running_job_nothing(fragile):
    fragile.wait_for("/readyz")
    lost = metric(fragile, "sepset_units_lost_total")
    job_id = fragile.submit("discover", ENDLESS)
    wait_until_running(fragile, job_id)
    (redis,) = fragile.parts("redis")
    redis.suspend()
    try:
        refused = fragile.client.post("/v1/discover", json=SMALL)
        probes = [fragile.client.get(path).status_code for path in ("/readyz", "/healthz")]
        # The outage must outlast the lease, and the 3 s for which a silent worker counts as live.
        outlasted = time.monotonic() + 3
        while time.monotonic() < outlasted:
            assert fragile.client.get("/readyz").status_code == 503
    finally:
        redis.resume()
    problem(refused, 503, "store_unavailable")
    assert (refused.headers["retry-after"], probes) == ("2", [503, 200])
    # Only a sweep makes it ready again, and that sweep would have taken an expired lease.
    fragile.wait_for("/readyz")
    assert fragile.job(job_id)["status"] == "running"
    assert metric(fragile, "sepset_units_lost_total") == lost
    fragile.client.delete(f"/v1/jobs/{job_id}")


def test_two_servers_cannot_share_a_data_directory(fragile):
    second = sepset("serve", "--port", 0, "--data-dir", fragile.data_dir)
    assert second.returncode == 1
    assert "Another sepset is using" in second.stderr


def test_work_survives_sigkill_and_then_sigterm_of_the_whole_service(tmp_path, expected):
    directory = tmp_path / "a folder"
    directory.mkdir()
    with Service(directory, **IMPATIENT) as first:
        dataset_id = first.upload(chain_csv())
        bootstrap = start_bootstrap(first)
        family = first.process.children(recursive=True)
        first.process.kill()
        eventually(lambda: have_gone(family))

    with Service(directory, **IMPATIENT) as second:
        assert answer(ended(second, bootstrap)["result"]) == expected
        lost = metric(second, "sepset_units_lost_total")
        assert lost > 0
        endless = second.submit("discover", ENDLESS)
        wait_until_running(second, endless)
        family = second.process.children(recursive=True)
    assert second.process.poll() == 0
    assert have_gone(family)

    with Service(directory, **IMPATIENT) as third:
        assert third.result("discover", on_dataset(dataset_id))
        eventually(lambda: metric(third, "sepset_units_running") == 1)
        assert third.job(endless)["status"] == "running"
        assert metric(third, "sepset_units_lost_total") == lost
