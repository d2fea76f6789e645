"""The API and a worker's loop in the test's own process, on a real Redis."""

import os
from contextlib import contextmanager
from multiprocessing import forkserver
from unittest.mock import patch

from fastapi.testclient import TestClient

from core.runtime.settings import configured_limits
from service.api.app import create_app
from service.api.isolation import Isolation
from service.settings import service_settings
from workers.broker import celery_app
from workers.runner import Runner
from workers.settings import store_settings
from workers.store import upkeep
from workers.store.connection import store
from workers.store.storage import storage


@contextmanager
def configuring(monkeypatch):
    def change(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"SEPSET_{name.upper()}", str(value))
        for cached in (
            configured_limits,
            service_settings,
            store_settings,
            store,
            storage,
            celery_app,
        ):
            cached.cache_clear()

    yield change
    change()


class _Isolation(Isolation):
    """The fork server keeps the settings that it started with, and these change between tests."""

    settings = None

    def _next_spare(self):
        # A waiting child would keep the fork server from stopping.
        return self._starter.submit(lambda: None)

    async def run(self, *arguments, **options):
        settings = {name: value for name, value in os.environ.items() if name.startswith("SEPSET_")}
        if settings != _Isolation.settings:
            forkserver._forkserver._stop()
            _Isolation.settings = settings
        return await super().run(*arguments, **options)


@contextmanager
def api_client(**options):
    """To be used in a `with` block, once the settings name a Redis."""
    with (
        patch("service.api.app.Isolation", _Isolation),
        TestClient(create_app(), base_url="http://localhost", **options) as client,
    ):
        yield client


def work():
    """Run every waiting unit here."""
    upkeep.sweep("worker", 1)
    Runner("worker", is_draining=lambda: False, must_leave=lambda: False).work()
