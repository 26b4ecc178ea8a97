"""Runs the sentences of a call on worker threads, so that one bad sentence fails alone."""

import asyncio
import logging
import os
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import tilmach_native as native
from tilmach_common.errors import DeadlineError, InvalidInputError
from tilmach_common.v1.common_pb2 import STATUS_CODE_INTERNAL, STATUS_CODE_INVALID_ARGUMENT, Status

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_JOB = 8  # few enough to spread a batch over the cores, enough to repay the hand-over

logger = logging.getLogger(__name__)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def workers() -> ThreadPoolExecutor:
    """The process's threads for native work, one for each core."""
    return ThreadPoolExecutor(core_count(), "worker")


def log_fault(error: BaseException) -> None:
    """Logs where a fault happened, without its message, which may quote a user's text."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("internal error: %s\n%s", type(error).__name__, frames)


def status_of(error: Exception) -> Status:
    if isinstance(error, InvalidInputError):
        return Status(code=STATUS_CODE_INVALID_ARGUMENT, message=str(error))
    log_fault(error)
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

    loop = asyncio.get_running_loop()
    starts = range(0, len(items), _ITEMS_PER_JOB)
    try:
        jobs = await asyncio.gather(*(loop.run_in_executor(workers(), run_job, i) for i in starts))
    except native.DeadlineExceeded:
        raise DeadlineError("the deadline passed") from None
    finally:
        deadline.cancel()
    return [result for job in jobs for result in job]
