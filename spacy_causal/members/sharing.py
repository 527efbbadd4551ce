"""Sharing work between the calling thread and other cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_JOBS_PER_THREAD = 3


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_out(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int
) -> Iterator[tuple[Job, Result]]:
    """Each job with its result, in any order. No job is None.

    The caller is one of the `threads`, and works whenever the others have enough to do. So it
    holds the interpreter's lock only briefly; a thread that ran nothing but Python would stall
    the others for milliseconds after each of their calls.
    """
    given: dict[Future[Result], Job] = {}
    with ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        for job, following in pairwise(chain(jobs, [None])):
            assert job is not None
            if following is not None and len(given) < _JOBS_PER_THREAD * (threads - 1):
                given[pool.submit(work, job)] = job
            else:
                yield job, work(job)
            for future in [future for future in given if future.done()]:
                yield given.pop(future), future.result()
        for future, job in reversed(given.items()):
            if future.cancel():
                yield job, work(job)
        yield from ((job, f.result()) for f, job in given.items() if not f.cancelled())
