"""Webhooks. Every URL here is that of a listener which the test starts."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from service.api import webhooks
from tests.in_process import api_client, work
from tests.running import Service, eventually
from tests.service.support import Redis, problem
from tests.service.workloads import SMALL

SILENCE = None


class Listener(ThreadingHTTPServer):
    """Answers with `statuses` in turn, and then with 204."""

    def __init__(self, *statuses, location=""):
        self.calls, self.released = Queue(), threading.Event()
        listener, answers = self, iter(statuses)

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status = next(answers, 204)
                listener.calls.put((body, dict(self.headers), time.monotonic()))
                if status is SILENCE:
                    listener.released.wait()
                    return
                self.send_response(status)
                self.send_header("Location", location)
                self.end_headers()

            do_GET = do_POST

        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/hook"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def next_call(self):
        return self.calls.get(timeout=60)

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def redis(tmp_path, configure):
    with Redis(tmp_path) as running:
        configure(redis_url=running.url)
        yield running


@pytest.fixture
def serving(redis, configure):
    """A listener, and a client of an API that may call it."""
    with contextlib.ExitStack() as stack:

        def start(*statuses, **options):
            listener = stack.enter_context(Listener(*statuses, **options))
            configure(webhook_hosts=listener.host, api_keys="ours,theirs")
            client = api_client(headers={"Authorization": "Bearer ours"})
            return listener, stack.enter_context(client)

        yield start


def submit(client, listener):
    return client.post("/v1/discover", json=SMALL | {"webhook": listener.url}).json()["id"]


def settled(client, job_id):
    def status():
        return client.get(f"/v1/jobs/{job_id}").json()["webhook_status"]

    eventually(lambda: status() != "pending")
    return status()


def test_a_call_is_signed_and_tried_again_until_it_is_taken(serving, redis, monkeypatch):
    monkeypatch.setattr(webhooks, "_PAUSES_SECONDS", (0.1, 1))
    listener, client = serving(500, 429)
    job_id = submit(client, listener)
    work()
    calls = [listener.next_call() for _ in range(3)]
    assert settled(client, job_id) == "delivered"
    assert calls[2][2] - calls[1][2] >= 0.9
    assert len({headers["webhook-id"] for _, headers, _ in calls}) == 1
    ours, theirs = (
        client.get("/v1/webhooks/secret", headers={"Authorization": f"Bearer {key}"}).json()
        for key in ("ours", "theirs")
    )
    for body, headers, _ in calls:
        event = Webhook(ours["secret"]).verify(body, headers)
        assert (event["type"], event["data"]["id"]) == ("job.succeeded", job_id)
        with pytest.raises(WebhookVerificationError):
            Webhook(theirs["secret"]).verify(body, headers)
    assert redis.client.keys("sepset:delivery*") == redis.client.keys("sepset:outbox") == []


def test_a_deleted_job_still_says_that_it_ended(serving):
    listener, client = serving()
    client.delete(f"/v1/jobs/{submit(client, listener)}")
    assert json.loads(listener.next_call()[0])["type"] == "job.cancelled"


@pytest.mark.parametrize(("statuses", "calls"), [((307, 302), 2), ((410,), 1)])
def test_no_redirect_is_followed_and_attempts_end(serving, monkeypatch, statuses, calls):
    monkeypatch.setattr(webhooks, "_PAUSES_SECONDS", (0.01,))
    with Listener() as elsewhere:
        listener, client = serving(*statuses, location=elsewhere.url)
        job_id = submit(client, listener)
        work()
        assert settled(client, job_id) == "abandoned"
        assert (listener.calls.qsize(), elsewhere.calls.qsize()) == (calls, 0)


def test_only_listed_hosts_are_accepted(serving, configure):
    listed, client = serving()

    def refused(url, code):
        problem(client.post("/v1/discover", json=SMALL | {"webhook": url}), 422, code)

    with Listener() as unlisted:
        refused(unlisted.url, "webhook_not_allowed")
        refused(f"http://{listed.host}@{unlisted.host}/", "invalid_webhook")
    for url in ("", listed.host, f"ftp://{listed.host}/", f"{listed.url}\r\nX: y"):
        refused(url, "invalid_webhook")
    configure(webhook_hosts="")
    refused(listed.url, "webhook_not_allowed")
    assert client.get("/v1/jobs").json()["items"] == []


def test_a_silent_receiver_holds_up_no_other_call(serving):
    listener, client = serving(SILENCE)
    first = submit(client, listener)
    work()
    listener.next_call()
    second = submit(client, listener)
    work()
    assert settled(client, second) == "delivered"
    assert client.get(f"/v1/jobs/{first}").json()["webhook_status"] == "pending"


def test_a_call_cut_off_by_a_kill_is_made_again(redis, tmp_path, configure):
    with Listener(SILENCE) as listener:
        settings = {"redis_url": redis.url, "webhook_hosts": listener.host}
        api = Service(tmp_path, command="api", **settings)
        try:
            api.wait_for("/healthz")
            job_id = submit(api.client, listener)
            work()
            cut_off = listener.next_call()
            api.process.kill()
        finally:
            api.stop()
        configure(**settings)
        with api_client() as client:
            again = listener.next_call()
            assert settled(client, job_id) == "delivered"
    assert (again[0], again[1]["webhook-id"]) == (cut_off[0], cut_off[1]["webhook-id"])
