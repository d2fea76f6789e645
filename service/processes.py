"""Child processes that leave nothing behind."""

import os

from celery.platforms import set_pdeathsig
from setproctitle import setproctitle


def become_child(title: str, parent: int) -> None:
    """Just after a fork: take a name for `ps`, and on Linux die when the parent does."""
    set_pdeathsig("SIGKILL")
    if os.getppid() != parent:
        os._exit(1)
    # Without this, setproctitle writes over what /proc shows as the environment.
    os.environ["SPT_NOENV"] = "1"
    setproctitle(f"sepset: {title}")
