"""What every gRPC client shares: channel options, and statuses turned back into errors."""

import contextlib
from collections.abc import Iterator

import grpc

from tilmach_common.errors import error_for
from tilmach_common.limits import MESSAGE_SIZE_OPTIONS

CHANNEL_OPTIONS = (
    *MESSAGE_SIZE_OPTIONS,
    # Users' text must not go to whatever proxy the environment names.
    ("grpc.enable_http_proxy", 0),
    # The default backs off to two minutes, which would hide a service that came back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
)


@contextlib.contextmanager
def calling(peer: str) -> Iterator[None]:
    """Raises a TilmachError if a call to `peer` fails."""
    try:
        yield
    except grpc.RpcError as error:
        code, details = error.code(), error.details() or ""
        if code == grpc.StatusCode.UNAVAILABLE:
            details = f"{peer} is unavailable: {details}"
        raise error_for(code.name, details) from None
