"""Waits for calls that run side by side."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from tilmach_common.errors import UnavailableError

T = TypeVar("T")


async def gather_or_cancel(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Like asyncio.gather, but the first failure stops the work that is left."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def answers(
    ask: Callable[[str], Awaitable[T]],
    names: Sequence[str],
    enough: Sequence[str],
    patience: Callable[[], float],
) -> dict[str, T]:
    """Once any of `enough` has answered, the others get `patience` seconds more.

    A service that is late or unavailable is left out, and any other failure is raised.
    """
    found: dict[str, T] = {}
    outages: set[str] = set()
    limit = asyncio.timeout(None)

    async def collect(name: str) -> None:
        try:
            found[name] = await ask(name)
        except UnavailableError:
            outages.add(name)
            if outages.issuperset(enough):
                raise
        else:
            if name in enough and limit.when() is None:
                limit.reschedule(asyncio.get_running_loop().time() + patience())

    with contextlib.suppress(TimeoutError):
        async with limit:
            await gather_or_cancel(map(collect, names))
    return found
