"""Sharing quick items among processes. They are mostly Python, so threads would take turns."""

import multiprocessing
from collections.abc import Callable
from multiprocessing.connection import Connection

from core.runtime.context import Context


def in_processes(
    work: Callable[[range], list[bytes]], batches: list[range], stage: str, context: Context
) -> list[list[bytes]]:
    """The batches' outcomes, in order. Forked children inherit `work`, and each takes a share."""
    forking, count = multiprocessing.get_context("fork"), min(context.cores(), len(batches))
    outcomes: list[list[bytes]] = [[]] * len(batches)

    def work_share(share: int, pipe: Connection) -> None:
        pipe.send([work(batch) for batch in batches[share::count]])

    children, pipes = [], []
    try:
        for share in range(1, count):
            ours, theirs = forking.Pipe(duplex=False)
            with theirs:
                child = forking.Process(target=work_share, args=(share, theirs), daemon=True)
                child.start()
            children.append(child)
            pipes.append(ours)
        for index in range(0, len(batches), count):
            context.raise_if_stopped()
            context.progress(stage, batches[index].start, batches[-1].stop)
            outcomes[index] = work(batches[index])
        for share, pipe in enumerate(pipes, 1):
            outcomes[share::count] = pipe.recv()
    finally:
        for child in children:
            child.kill()
    return outcomes
