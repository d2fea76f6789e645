"""A line that shows how far a long job has come."""

import sys

from sepset import models

_WIDTH = 20


class ProgressLine:
    """It is written over in place, in a terminal and in a notebook alike."""

    def __init__(self) -> None:
        self._shown = ""

    def __call__(self, job: models.JobSummary) -> None:
        progress = job.progress
        line = f"{job.kind}: {progress.stage}"
        if progress.total > 1:
            bar = "#" * (_WIDTH * progress.done // progress.total)
            line += f" [{bar:<{_WIDTH}}] {progress.done:,}/{progress.total:,}"
        self._show(line)

    def clear(self) -> None:
        self._show("")

    def _show(self, line: str) -> None:
        if line != self._shown:
            end = "" if line else "\r"
            print(f"\r{line:<{len(self._shown)}}", end=end, file=sys.stderr, flush=True)
            self._shown = line
