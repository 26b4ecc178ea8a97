"""Checks every request before a route sees it, and hardens every reply."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilmach_common import limits
from tilmach_common.address import is_loopback
from tilmach_common.errors import InvalidInputError
from tilmach_gateway.http.site import Site

MOST_CALLS = 64  # at once

_MOST_BODY_BYTES = limits.MAX_FILE_BYTES + 2**22  # a file, with a glossary beside it
_REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site
        self._calls = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def bounded() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > _MOST_BODY_BYTES:
                raise InvalidInputError(f"the limit is {limits.MAX_FILE_BYTES >> 20} MiB")
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        app = self._app
        if scope["path"] != "/health":
            if not self._site.keys and self._is_foreign(scope):
                reason = (
                    "Without API keys, this server answers only its own page and local programs"
                )
                app = JSONResponse({"error": reason}, 403)
            elif self._calls >= MOST_CALLS and scope["method"] == "POST":
                app = JSONResponse({"error": "Too many requests"}, 429, {"Retry-After": "1"})
        self._calls += 1
        try:
            await app(scope, bounded, hardened)
        finally:
            self._calls -= 1

    def _is_foreign(self, scope: Scope) -> bool:
        """A page on another site can send a form here, or point its own name at this machine."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        try:
            name, origin = (
                urlsplit(f"//{host}").hostname,
                urlsplit(headers.get("origin", f"//{host}")),
            )
        except ValueError:
            return True
        if not is_loopback(name or ""):
            return True
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return origin.netloc != host or (from_elsewhere and scope["path"] != "/")
