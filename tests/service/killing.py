"""Work on the store that is killed at a chosen step."""

import multiprocessing
import os
import signal
from itertools import count

from service.api.isolation import start_fork_server
from workers.settings import store_settings
from workers.store import datasets
from workers.store.connection import Connection
from workers.store.migration import migration_steps


def save_and_delete(table):
    datasets.delete("owner", datasets.save("owner", table, None).id)


def migrate():
    list(migration_steps())


def killed_at(step, action, *arguments):
    """Whether the action was killed, just before its call number `step` to Redis."""
    # A plain fork would inherit the storage's threads, dead.
    start_fork_server()
    child = multiprocessing.get_context("forkserver").Process(
        target=_run, args=(dict(os.environ), step, action, arguments), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode != 0


def _run(variables, step, action, arguments):
    os.environ.clear()
    os.environ.update(variables)
    store_settings.cache_clear()
    call, steps = Connection.call, count()

    def counted(*words):
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return call(*words)

    Connection.call = counted
    action(*arguments)
