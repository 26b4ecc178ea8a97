"""Keeps other sites away from a keyless server, and hardens every reply."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilmach_common.rpc.address import is_loopback
from tilmach_gateway.api.http.site import Site

_REPLY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Middleware that refuses other sites' requests to a keyless server."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_REPLY_HEADERS)
            await send(message)

        app = self._app
        if scope["path"] != "/health" and not self._site.keys and self._is_foreign(scope):
            message = "Without API keys, this server answers only its own page and local programs"
            app = JSONResponse({"error": message, "reason": "foreign_request"}, 403)
        await app(scope, receive, hardened)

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
