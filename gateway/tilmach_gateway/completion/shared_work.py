"""Work that several calls need, which is done once and kept for a while."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SharedWork(Generic[T]):
    """Keeps the results that were used last, up to a total size. A failure is not kept."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._tasks: dict[Hashable, tuple[asyncio.Task[T], int]] = {}

    async def get(
        self,
        key: Hashable,
        work: Callable[[], Coroutine[Any, Any, T]],
        *,
        size: int = 1,
        is_current: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """The work goes on if the caller leaves, as a typist's call does at the next keystroke."""
        task, _ = self._tasks.pop(key, (None, 0))
        if task and task.done() and not (_has_succeeded(task) and is_current(task.result())):
            task = None
        if task is None:
            task = asyncio.create_task(work())
            task.add_done_callback(_has_succeeded)  # its error is for those who wait, if any do
            while self._tasks and size + sum(own for _, own in self._tasks.values()) > self._room:
                del self._tasks[next(iter(self._tasks))]
        self._tasks[key] = task, size
        return await asyncio.shield(task)


def _has_succeeded(task: asyncio.Task[Any]) -> bool:
    return not task.cancelled() and task.exception() is None
