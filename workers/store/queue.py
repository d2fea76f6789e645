"""Units of work, as workers see them. `lua/sharing.lua` says who gets which."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.analysis.registry import ANALYSES
from core.models.migrations import RESULT_VERSION
from core.models.problems import Problem
from workers.settings import store_settings
from workers.store import blobs
from workers.store.connection import PREFIX, Argument, store

WHOLE = "whole"
MERGE = "merge"
# The stage of a job that cannot store what it made. Its timeout waits too.
HELD_UP = "waiting for the store"
# The stage of a job whose work has named none.
WORKING = "working"

# A stage, the steps done and the steps in all. A stage alone leaves the steps as they are.
Report = tuple[str, int, int] | tuple[str]


class Standing(NamedTuple):
    """What a lease learns when it is claimed or renewed."""

    has_slot: bool
    # Units running in the same worker, this one included.
    busy: int
    # Jobs that are waiting for the express lane.
    express_waiting: int = 0


@dataclass(frozen=True)
class Unit:
    """A claimed part of a job. Once its lease is gone, its calls change nothing."""

    job_id: str
    # WHOLE, MERGE, or a range of items such as "40-80".
    part: str
    token: str
    owner: str
    kind: str
    dataset_id: str
    at_claim: Standing
    request: blobs.Content

    @property
    def items(self) -> range:
        return range(*map(int, self.part.split("-")))

    def outcomes(self, total: int) -> list[bytes] | None:
        """None once the job has ended."""
        with store().client() as client:
            outcomes = client.hmget(f"{PREFIX}job:{self.job_id}:outcomes", list(range(total)))
        return None if None in outcomes else list(outcomes)

    def renew(self, report: Report | None, excused: float = 0) -> Standing | None:
        """None if the work must stop. The `excused` seconds do not count towards the timeout."""
        reply = self._call("renew", store_settings().lease_seconds, excused, *(report or ()))
        return Standing(bool(reply[0]), reply[1], reply[2]) if reply else None

    def release(self, *, express: bool) -> None:
        self._call("release", int(express))

    def succeed(self, result: bytes, stage: str, total: int, blob_id: str = "") -> None:
        """A large result comes as a blob, in place of `result`."""
        self._call("finish", "succeeded", "result", result, blob_id, stage, total, RESULT_VERSION)

    def fail(self, problem: Problem) -> None:
        self._call("finish", "failed", "error", problem.model_dump_json(), "")

    def record(
        self,
        stage: str,
        total: int,
        first: int,
        outcomes: Sequence[bytes],
        remaining: Sequence[range] = (),
    ) -> None:
        """Keep the outcomes of the items from `first` on, and queue a unit for each range."""
        ranges = " ".join(f"{items.start}-{items.stop}" for items in remaining)
        self._call("record", stage, total, first, ranges, *outcomes)

    def _call(self, operation: str, *arguments: Argument) -> list[int] | None:
        unit = f"{self.job_id}:{self.part}"
        reply: list[int] | None = store().call(operation, unit, self.token, *arguments)
        return reply


def claim(worker: str, kinds: Iterable[str] = ANALYSES) -> Unit | None:
    """The next unit of a job of one of `kinds`."""
    token = secrets.token_hex(8)
    reply = store().call("claim", worker, token, store_settings().lease_seconds, " ".join(kinds))
    if not reply:
        return None
    has_slot, busy, request, *names = reply
    job_id, part, owner, kind, dataset_id = (name.decode() for name in names)
    return Unit(
        job_id,
        part,
        token,
        owner=owner,
        kind=kind,
        dataset_id=dataset_id,
        at_claim=Standing(bool(has_slot), busy),
        request=blobs.content_from(request),
    )
