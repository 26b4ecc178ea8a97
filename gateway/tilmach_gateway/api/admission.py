"""Lets a few calls work at once, and refuses one that would only expire in the queue."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Sequence

from tilmach_common.errors import DeadlineError, OverloadedError
from tilmach_common.rpc.observability.metrics import QUEUE_DEPTH

WORKING_CALLS = 64
TOO_BUSY = "the server is too busy to answer in time; try again later"

_ALWAYS_TAKEN = 4  # calls, so that a pace measured in an outage is soon corrected
_WAITING_SHARE = 1 / 3  # of a deadline; the pace is only an estimate, and overload slows it
_CALL_CHARACTERS = 50  # that cost about as much as a call itself
_TURN_CHARACTERS = 2_000  # about what one call has in the services at a time
_MEMORY = 0.98  # of the running totals, for each call that ends


class Admission:
    """The queue of one language pair's calls, with an estimate of how fast it moves."""

    def __init__(self, places: int = WORKING_CALLS) -> None:
        self._places, self._free = places, asyncio.Semaphore(places)
        self._loads: list[int] = []  # characters of each call that waits or works
        self._recent_seconds, self._recent_load = 0.0, 1.0
        self._last_end = 0.0

    def has_room(self, timeout: float, load: int = _CALL_CHARACTERS) -> bool:
        """Without this, every call of a long queue would be begun, and none ended in time."""
        return len(self._loads) < _ALWAYS_TAKEN or self._wait(load) <= _WAITING_SHARE * timeout

    @contextlib.asynccontextmanager
    async def turn(
        self, texts: Sequence[str], timeout: float, *, patient: bool = False
    ) -> AsyncIterator[None]:
        """A `patient` call is never refused, so its caller must bound the number of such calls."""
        load = _CALL_CHARACTERS + sum(map(len, texts))
        if not (patient or self.has_room(timeout, load)):
            raise OverloadedError(TOO_BUSY)
        if not self._loads:
            self._last_end = time.monotonic()
        self._loads.append(load)
        QUEUE_DEPTH.inc(len(texts))
        try:
            try:
                async with asyncio.timeout(timeout):
                    await self._free.acquire()
            except TimeoutError:
                raise DeadlineError("the deadline passed") from None
            try:
                yield
            finally:
                self._free.release()
            self._record(load)
        finally:
            self._loads.remove(load)
            QUEUE_DEPTH.dec(len(texts))

    def _wait(self, load: int) -> float:
        """Calls that work take turns, so a small one does not wait for all of a large one."""
        if len(self._loads) < self._places:
            ahead = sum(min(other, max(load, _TURN_CHARACTERS)) for other in self._loads)
        else:
            ahead = sum(self._loads)
        return ahead * self._recent_seconds / self._recent_load

    def _record(self, load: int) -> None:
        """The pace is the time between ends, which leaves out the time with nothing to do."""
        now = time.monotonic()
        self._recent_seconds = _MEMORY * self._recent_seconds + now - self._last_end
        self._recent_load = _MEMORY * self._recent_load + load
        self._last_end = now
