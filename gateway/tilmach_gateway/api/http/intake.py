"""Bounds the HTTP calls that are under way, and the bodies that are still arriving."""

import asyncio

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, OverloadedError

MOST_CALLS = 64  # at once
SILENCE_SECONDS = 30.0  # within a body

_MOST_BODY_BYTES = limits.MAX_FILE_BYTES + 2**22  # a file, with a glossary beside it
_BUSY = "Too many requests"


class Intake:
    """A call takes its place only when its body has come. The key may be in the body, so
    otherwise anyone could hold every place by sending half of one."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._calls = self._arriving_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received, placed = 0, False

        async def bounded() -> Message:
            nonlocal received, placed
            if placed:
                return await receive()
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise InvalidInputError("Invalid request: the body stopped coming") from None
            size = len(message.get("body", b""))
            received += size
            self._arriving_bytes += size
            if received > _MOST_BODY_BYTES:
                raise InvalidInputError(f"the limit is {limits.MAX_FILE_BYTES >> 20} MiB")
            if message.get("more_body"):
                if self._arriving_bytes > limits.MAX_HELD_BYTES:
                    raise OverloadedError(_BUSY)
            elif self._calls >= MOST_CALLS:
                raise OverloadedError(_BUSY)
            else:
                self._calls += 1
                self._arriving_bytes -= received
                received, placed = 0, True
            return message

        app = self._app
        if self._calls >= MOST_CALLS and scope["method"] == "POST":  # much cheaper than later
            app = JSONResponse({"error": _BUSY}, 429, {"Retry-After": "1"})
        try:
            await app(scope, bounded, send)
        finally:
            self._calls -= placed
            self._arriving_bytes -= received
