"""Running an analysis while the terminal shows how far it has come."""

import sys
import threading
import time
from concurrent.futures import Future, wait
from typing import Any

from core.models.base import JobRequest, Model
from core.models.errors import SepsetError
from core.runtime import compiling
from core.runtime.context import Context, Datasets
from core.runtime.definition import Analysis
from core.runtime.settings import configured_limits

_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.1
# A log gets a line this often; a terminal's line is rewritten at every tick.
_LOG_SECONDS = 2.0
_COMPILING = f"{compiling.STAGE}, which only a first run needs"
_CLEAR_LINE = "\r\x1b[K"


def run_with_progress(
    analysis: Analysis[Any, Any], request: JobRequest, datasets: Datasets
) -> Model:
    latest = "starting"

    def report(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = f"{stage}: {done:,} of {total:,}"

    context = Context(progress=report, datasets=datasets, limits=configured_limits(), may_fork=True)
    outcome = Future[Model]()

    def work() -> None:
        try:
            analysis.check(request, context)
            outcome.set_result(analysis.run(request, context))
        except Exception as error:
            outcome.set_exception(error)

    began, began_working = time.monotonic(), compiling.working_clock().wall
    # In a thread, because Python hears Ctrl-C only between kernels.
    threading.Thread(target=work, daemon=True).start()
    show_at, on_terminal = _QUIET_SECONDS, sys.stderr.isatty()
    try:
        while wait([outcome], _TICK_SECONDS).not_done:
            elapsed = time.monotonic() - began
            if compiling.working_clock().wall - began_working > request.timeout_seconds:
                raise SepsetError("timeout", "The analysis ran past its timeout_seconds.")
            if elapsed >= show_at:
                line = f"{_COMPILING if compiling.is_compiling() else latest} ({elapsed:.0f} s)"
                sys.stderr.write(f"{_CLEAR_LINE}{line}" if on_terminal else f"{line}\n")
                show_at = elapsed + (0 if on_terminal else _LOG_SECONDS)
    finally:
        context.stop[0] = 1
        if on_terminal:
            sys.stderr.write(_CLEAR_LINE)
    return outcome.result()
