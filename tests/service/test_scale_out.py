"""APIs and workers that share nothing but a Redis URL."""

import subprocess
from contextlib import ExitStack

from tests.running import SEPSET, Command, Service, eventually, free_port
from tests.service.support import Redis, metric, problem, undisturbed
from tests.service.workloads import SMALL, answer, long_bootstrap


def redis_with_tls(directory):
    certificate, key, port = directory / "certificate.pem", directory / "key.pem", free_port()
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost"
    names = ("-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1")
    files = ("-out", certificate, "-keyout", key)
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return Redis(
        directory,
        *("--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key),
        *("--tls-auth-clients", "no", "--requirepass", "test/secret"),
        url=f"rediss://:test%2Fsecret@127.0.0.1:{port}/2?ssl_ca_certs={certificate}",
    )


def test_two_apis_and_two_workers_finish_a_bootstrap_that_loses_a_worker(tmp_path):
    request = long_bootstrap(3000)
    with ExitStack() as stack:
        redis = stack.enter_context(redis_with_tls(tmp_path))
        settings = {"redis_url": redis.url, "lease_seconds": 2}
        apis = [Service(tmp_path, command="api", **settings) for _ in range(2)]
        for api in apis:
            stack.callback(api.stop)
        apis[0].wait_for("/healthz")
        problem(apis[0].client.get("/readyz"), 503, "no_worker")
        early = apis[0].submit("discover", SMALL)

        command = [*SEPSET, "worker", "--concurrency", 1]
        workers = [
            stack.enter_context(Command(tmp_path / f"worker-{i}.log", command, **settings))
            for i in range(2)
        ]
        apis[1].wait_for("/readyz")
        assert apis[1].job(early, wait=60)["status"] == "succeeded"
        eventually(lambda: metric(apis[0], "sepset_workers") == 2, 60)

        job_id = apis[0].submit("bootstrap", request)
        eventually(lambda: metric(apis[0], "sepset_units_running") == 2)
        workers[0].process.kill()
        result = apis[1].job(job_id, wait=60)["result"]
        assert metric(apis[1], "sepset_units_lost_total") == 1
    assert answer(result) == undisturbed("bootstrap", request)
    assert not any("secret" in log.read_text() for log in tmp_path.glob("*.log"))
