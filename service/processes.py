"""Child processes that leave nothing behind."""

import os
import sys

from celery.platforms import set_pdeathsig


def become_child(title: str, parent: int) -> None:
    """Just after a fork, on Linux: die when the parent does, and take a name for `ps`."""
    if sys.platform == "linux":
        from setproctitle import setproctitle

        set_pdeathsig("SIGKILL")
        # Without this, setproctitle writes over what /proc shows as the environment.
        os.environ["SPT_NOENV"] = "1"
        setproctitle(f"sepset: {title}")
    if os.getppid() != parent:
        os._exit(1)
