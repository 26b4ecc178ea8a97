"""Calls that run side by side, and the one policy for an optional stage that fails."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any, TypeVar

from tilmach_common.errors import DeadlineError, TilmachError
from tilmach_common.rpc.observability.logs import log_fault

T = TypeVar("T")


async def run_together(calls: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Returns the results in order. The first failure cancels the rest, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(call) for call in calls]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


async def attempt(call: Awaitable[T]) -> T | TilmachError:
    """Runs an optional stage, and returns its error if it fails in any way.

    The caller then goes on without the stage, and names it in the reply.
    """
    try:
        return await call
    except TilmachError as error:
        return error
    except TimeoutError:
        return DeadlineError("the deadline passed")
    except Exception as error:
        log_fault(error)
        return TilmachError(f"internal error: {type(error).__name__}")


async def attempt_all(
    ask: Callable[[str], Awaitable[T]],
    names: Sequence[str],
    *,
    enough: Sequence[str],
    patience: Callable[[], float],
) -> dict[str, T | TilmachError]:
    """Asks every stage at once. When one of `enough` answers, the rest get `patience` seconds."""
    results: dict[str, T | TilmachError] = dict.fromkeys(names, DeadlineError("it was too late"))
    limit = asyncio.timeout(None)

    async def collect(name: str) -> None:
        results[name] = await attempt(ask(name))
        answered = not isinstance(results[name], TilmachError)
        if answered and name in enough and limit.when() is None:
            limit.reschedule(asyncio.get_running_loop().time() + patience())

    with contextlib.suppress(TimeoutError):
        async with limit:
            await run_together(map(collect, names))
    return results
