"""Gives each HTTP call its request id, metrics, log line and span."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilmach_common.rpc.observability.calls import OK, REQUEST_ID_HEADER, observed

# HTTP's statuses by gRPC's, under whose names both sides' calls are counted.
STATUSES = {
    "INVALID_ARGUMENT": 400,
    "PERMISSION_DENIED": 403,
    "UNAUTHENTICATED": 403,  # the last one names the status in metrics
    "NOT_FOUND": 404,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}
_CODES = {status: code for code, status in STATUSES.items()}


class Observer:
    """Middleware that counts, times, logs and traces each call."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with observed("other", Headers(scope=scope)) as call:
            call.code = "CANCELLED"  # until a reply begins

            async def noted(message: Message) -> None:
                if message["type"] == "http.response.start":
                    status = message["status"]
                    call.code = OK if status < 400 else _CODES.get(status, "NOT_FOUND")
                    MutableHeaders(scope=message)[REQUEST_ID_HEADER] = call.id
                await send(message)

            try:
                await self._app(scope, receive, noted)
            finally:
                # The route's pattern, and never the path, which may hold a file's name.
                call.method = getattr(scope.get("route"), "path", call.method)
