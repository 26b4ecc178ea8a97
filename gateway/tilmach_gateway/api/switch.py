"""Moves a running gateway from one set of models to the next, without losing a call."""

import asyncio
import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field

from tilmach_common import limits
from tilmach_common.errors import UnavailableError, check_status
from tilmach_common.v1 import translator_pb2 as api
from tilmach_gateway.api.service import TranslatorService
from tilmach_gateway.backends.remote import RemoteServices
from tilmach_gateway.translate.translator import PairTranslator

_POLL_SECONDS = 0.05
_DRAIN_SECONDS = 3_600.0  # enough for the largest file
_TRIALS = 3  # on a busy machine, a sound service may be late once
_TRIAL_CHARACTERS = 100


@dataclass
class ModelSet:
    """One version of every served model, with the channels to its services."""

    pairs: Sequence[PairTranslator]
    services: RemoteServices
    samples: Sequence[str]  # a source text for each pair, to try it on
    calls: int = field(default=0, init=False)  # in progress


_pinned: ContextVar[ModelSet] = ContextVar("pinned")


class ModelSwitch(TranslatorService):
    """A TranslatorService whose models can be replaced by others for the same language pairs.

    A call stays with the set that it began with. Each message of a stream is a call of its own, so
    an open stream moves too.
    """

    def __init__(self, first: ModelSet) -> None:
        self._current = first
        super().__init__(first.pairs)

    @property
    def pairs(self) -> Sequence[PairTranslator]:
        return _pinned.get(self._current).pairs

    @property
    def services(self) -> RemoteServices:
        return _pinned.get(self._current).services

    @contextlib.contextmanager
    def pinned(self) -> Iterator[None]:
        """Until it ends, `pairs` and `services` stay the same for this task and those it starts."""
        token = _pinned.set(self._current)
        try:
            with self.in_use():
                yield
        finally:
            _pinned.reset(token)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        models = _pinned.get(self._current)
        models.calls += 1
        try:
            yield
        finally:
            models.calls -= 1

    async def translate(
        self, request: api.TranslateRequest, timeout: float
    ) -> api.TranslateResponse:
        with self.pinned():
            return await super().translate(request, timeout)

    async def complete(self, request: api.CompleteRequest, timeout: float) -> api.CompleteResponse:
        with self.pinned():
            return await super().complete(request, timeout)

    async def move_to(self, new: ModelSet, on_moved: Callable[[], object]) -> None:
        """Returns when the old set's last call has ended. Raises if a new model does not work."""
        try:
            for pair, sample, served in zip(new.pairs, new.samples, self.pairs, strict=True):
                if pair.manifest != served.manifest:
                    await _try_out(pair, sample[:_TRIAL_CHARACTERS])
        except BaseException:
            await new.services.close()
            raise
        old, self._current, self._pairs = self._current, new, new.pairs
        on_moved()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_SECONDS):
                while old.calls:
                    await asyncio.sleep(_POLL_SECONDS)
        await old.services.close()
        # An idle connection's context may still refer to the set, but not to its large parts.
        old.pairs = ()
        self._completers = {p: own for p, own in self._completers.items() if p in new.pairs}
        gc.unfreeze()
        gc.collect()
        gc.freeze()


async def _try_out(pair: PairTranslator, text: str) -> None:
    """A service can load a model and still fail on every sentence."""
    options = api.TranslateOptions(ignore_memory=True)
    for _ in range(_TRIALS):
        timeout = limits.DEFAULT_TIMEOUT_SECONDS / 10
        [reply] = await pair.translate([text], pair.targets[0], options, timeout)
        check_status(reply.status)
        if not reply.missing_services:
            return
    raise UnavailableError(f"{', '.join(reply.missing_services)} failed on a trial sentence")
