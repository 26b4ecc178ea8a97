"""Runs concurrent requests on the device together, one batch at a time."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from tilmach_common.errors import DeadlineError, OverloadedError
from tilmach_common.neural.device import is_out_of_memory
from tilmach_common.rpc import watchdog
from tilmach_common.rpc.observability.metrics import QUEUE_DEPTH

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Sequence[Item]], Sequence[Result]]

MOST_REQUESTS = 256
MOST_QUEUED_TOKENS = 4_000_000


def run_in_parts(
    work: Work[Item, Result], items: Sequence[Item], size: Callable[[Item], int], limit: int
) -> list[Result]:
    """Halves a batch that is too large, or that turns out not to fit in memory."""
    if len(items) <= 1 or len(items) + sum(map(size, items)) <= limit:
        try:
            return list(work(items)) if items else []
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if len(items) == 1:
                raise OverloadedError("the model is out of memory") from None
    half = len(items) // 2
    return [
        r for part in (items[:half], items[half:]) for r in run_in_parts(work, part, size, limit)
    ]


@dataclass(eq=False)
class _Request:
    work: Work[Any, Any]
    size: Callable[[Any], int]
    items: deque[Any]  # that are still to do
    tokens: int
    results: list[Any]
    reply: asyncio.Future[list[Any]]


class WorkQueue:
    """Whatever arrives during one batch makes up the next, so a lone request never waits."""

    def __init__(self, batch_tokens: int) -> None:
        self._batch_tokens = batch_tokens
        self._waiting: deque[_Request] = deque()
        self._thread = ThreadPoolExecutor(1, "device")
        self._runner: asyncio.Task[None] | None = None
        self._batch: Future[list[Any]] = Future()  # the latest

    async def run(
        self,
        work: Work[Item, Result],
        items: Sequence[Item],
        size: Callable[[Item], int],
        timeout: float,
    ) -> list[Result]:
        """Requests with equal `work` share batches. `size` counts an item's tokens."""
        tokens = sum(map(size, items))
        queued = sum(request.tokens for request in self._waiting)
        if len(self._waiting) >= MOST_REQUESTS or queued + tokens > MOST_QUEUED_TOKENS:
            raise OverloadedError("the model's queue is full; try again later")
        reply = asyncio.get_running_loop().create_future()
        request = _Request(work, size, deque(items), tokens, [], reply)
        self._waiting.append(request)
        QUEUE_DEPTH.inc(len(items))
        if not self._runner or self._runner.done():
            self._runner = asyncio.create_task(self._drain())
        try:
            return await asyncio.wait_for(reply, timeout)
        except TimeoutError:
            raise DeadlineError("the deadline passed") from None
        finally:
            self._waiting.remove(request)
            QUEUE_DEPTH.dec(len(items))
            if reply.cancelled():
                watchdog.abandon(self._batch)

    async def _drain(self) -> None:
        while pending := [request for request in self._waiting if not request.reply.done()]:
            shares = _next_batch(pending, self._batch_tokens)
            self._waiting.rotate(-1)  # a large request takes turns with the others
            if not await self._run_batch(shares):
                for share in shares:  # so that a fault reaches only the request that caused it
                    await self._run_batch([share])

    async def _run_batch(self, shares: Sequence[tuple[_Request, list[Any]]]) -> bool:
        first, items = shares[0][0], [item for _, own in shares for item in own]
        self._batch = self._thread.submit(
            run_in_parts, first.work, items, first.size, self._batch_tokens
        )
        try:
            results = await asyncio.wrap_future(self._batch)
        except Exception as error:
            if len(shares) == 1 and not first.reply.done():
                first.reply.set_exception(error)
            return len(shares) == 1
        for request, own in shares:
            request.results += results[: len(own)]
            del results[: len(own)]
            if not request.items and not request.reply.done():
                request.reply.set_result(request.results)
        return True


def _next_batch(pending: Sequence[_Request], limit: int) -> list[tuple[_Request, list[Any]]]:
    shares, room = [], limit
    for request in pending:
        if request.work == pending[0].work and room > 0:
            own = []
            while request.items and (room > request.size(request.items[0]) or room == limit):
                own.append(request.items.popleft())
                room -= request.size(own[-1]) + 1
            shares.append((request, own))
    return shares
