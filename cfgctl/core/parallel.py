"""Sharing many small jobs among the cores. multiprocessing would take a tenth of such a run just to start."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_JOBS_WORTH_A_PROCESS = 150
_MOST_PROCESSES = 8


def results(work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Iterator[_Result]:
    """The result of each job, in no particular order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, _MOST_PROCESSES, len(jobs) // _JOBS_WORTH_A_PROCESS) if hasattr(os, "fork") else 1
    if count < 2:
        yield from map(work, jobs)
        return
    import pickle

    # The first job goes before the split, so that what it imports is imported once.
    yield work(jobs[0])
    shares = [jobs[start::count] for start in range(1, count + 1)]
    children = [_start(lambda jobs: pickle.dumps(list(map(work, jobs))), share) for share in shares[1:]]
    yield from map(work, shares[0])
    for share, (process, pipe) in zip(shares[1:], children, strict=True):
        with open(pipe, "rb") as output:
            answer = output.read()
        # If a child fails, its share is done here, where the cause can be seen.
        yield from map(work, share) if os.waitpid(process, 0)[1] else pickle.loads(answer)


def _start(compute: Callable[[Sequence[_Job]], bytes], share: Sequence[_Job]) -> tuple[int, int]:
    reader, writer = os.pipe()
    if process := os.fork():
        os.close(writer)
        return process, reader
    status = 1
    try:
        os.close(reader)
        with open(writer, "wb") as output:
            output.write(compute(share))
        status = 0
    finally:
        os._exit(status)
