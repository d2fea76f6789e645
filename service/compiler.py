"""A first start serves at once, while a process of its own compiles the kernels."""

import multiprocessing
import os
import signal

from core.analysis.warming import warm_steps
from core.runtime.logs import log
from core.runtime.warmup import compile_all, is_compiled
from service.processes import become_child

# Jobs go first. But one may be waiting for the kernel in hand, so this is not the lowest priority.
_NICENESS = 5


def compile_in_background() -> None:
    """Call this before any thread starts. What is compiled before the service stops is kept."""
    if not is_compiled():
        log("compiling the kernels in the background")
        forking = multiprocessing.get_context("fork")
        forking.Process(target=_compile, args=(os.getpid(),), daemon=True).start()


def _compile(parent: int) -> None:
    become_child("compiler", parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    first, *rest = warm_steps()
    first()
    os.nice(_NICENESS)
    compile_all(rest)
    log("the kernels are compiled")
