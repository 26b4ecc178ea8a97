"""Runs the sentences of a call on worker threads, so that one bad sentence fails alone."""

import asyncio
import contextvars
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import tilmach_native as native
from tilmach_common.errors import DeadlineError, InvalidInputError
from tilmach_common.rpc import watchdog
from tilmach_common.rpc.observability.logs import log_fault
from tilmach_common.rpc.observability.metrics import QUEUE_DEPTH
from tilmach_common.v1.common_pb2 import STATUS_CODE_INTERNAL, STATUS_CODE_INVALID_ARGUMENT, Status

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES_VARIABLE = "TILMACH_CORES"

_ITEMS_PER_JOB = 8  # few enough to spread a batch over the cores, enough to repay the hand-over


def core_count() -> int:
    """A container sees all of its machine's cores, so its share has to be given."""
    if given := os.environ.get(CORES_VARIABLE):
        if not given.isdecimal() or not int(given):
            raise InvalidInputError(f"{CORES_VARIABLE} must be a whole number above 0")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def workers() -> ThreadPoolExecutor:
    """The process's threads for native work, one for each core."""
    return ThreadPoolExecutor(core_count(), "worker")


def status_of(error: Exception) -> Status:
    if isinstance(error, InvalidInputError):
        return Status(code=STATUS_CODE_INVALID_ARGUMENT, message=str(error))
    log_fault(error)
    watchdog.error_seen.set()
    return Status(code=STATUS_CODE_INTERNAL, message=f"internal error: {type(error).__name__}")


async def run_batch(
    work: Callable[[Item, native.Deadline], Result],
    items: Sequence[Item],
    failed: Callable[[Status], Result],
    timeout: float,
) -> list[Result]:
    """Applies `work` to each item. Cancelling the call stops the native code too."""
    deadline = native.Deadline(timeout)

    def run_one(item: Item) -> Result:
        deadline.check()
        try:
            return work(item, deadline)
        except native.DeadlineExceeded:
            raise
        except Exception as error:
            return failed(status_of(error))

    def run_job(start: int) -> list[Result]:
        return [run_one(item) for item in items[start : start + _ITEMS_PER_JOB]]

    def submit(start: int) -> Future[list[Result]]:
        job = workers().submit(contextvars.copy_context().run, run_job, start)
        size = min(_ITEMS_PER_JOB, len(items) - start)
        QUEUE_DEPTH.inc(size)
        job.add_done_callback(lambda _: QUEUE_DEPTH.dec(size))
        return job

    jobs = list(map(submit, range(0, len(items), _ITEMS_PER_JOB)))
    try:
        parts = await asyncio.gather(*map(asyncio.wrap_future, jobs))
    except native.DeadlineExceeded:
        raise DeadlineError("the deadline passed") from None
    finally:
        deadline.cancel()
        for job in jobs:
            if not job.cancel():
                watchdog.abandon(job)
    return [result for part in parts for result in part]
