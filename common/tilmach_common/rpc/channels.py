"""What every gRPC client shares: finding replicas, retries, and statuses turned into errors."""

import contextlib
import ipaddress
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import grpc

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, error_for

Options = tuple[tuple[str, int | str], ...]

_SILENCE_MS = 2_000  # after which a replica counts as frozen
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.01s",
    "maxBackoff": "0.1s",
    "backoffMultiplier": 2,
    # A server that is stopping cancels the calls that it has not yet read.
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}
_ALWAYS: Options = (
    ("grpc.max_send_message_length", limits.MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", limits.MAX_MESSAGE_BYTES),
    # A larger request would not be retried.
    ("grpc.per_rpc_retry_buffer_size", limits.MAX_MESSAGE_BYTES),
    # Users' text must not go to whatever proxy the environment names.
    ("grpc.enable_http_proxy", 0),
    # The defaults, of up to two minutes, would hide a replica that is new or has come back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    ("grpc.dns_min_time_between_resolutions_ms", 1_000),
)
# A frozen process keeps its connections open, so only pings find it. Proxies forbid so many.
_KEEPALIVE: Options = (
    ("grpc.keepalive_time_ms", 1_000),
    ("grpc.keepalive_timeout_ms", _SILENCE_MS),
    ("grpc.http2.ping_timeout_ms", _SILENCE_MS),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.min_reconnect_backoff_ms", _SILENCE_MS),  # despite its name, the time to connect
)


@dataclass(frozen=True)
class Target:
    """A service, as gRPC names it."""

    uri: str
    first_listed: str = ""  # certificates are checked against it

    @classmethod
    def parse(cls, address: str) -> Self:
        """HOST:PORT, where a name may have many addresses, or IP:PORT,IP:PORT,…"""
        if "," not in address or address.startswith(("ipv4:", "ipv6:")):
            return cls(address)
        replicas = [each.strip() for each in address.split(",") if each.strip()]
        parts = [each.rpartition(":") for each in replicas]
        with contextlib.suppress(ValueError):
            [version] = {ipaddress.ip_address(host.strip("[]")).version for host, *_ in parts}
            if all(0 < int(port) < 2**16 for *_, port in parts):
                return cls(f"ipv{version}:{','.join(replicas)}", replicas[0])
        raise InvalidInputError(
            f"{address}: list replicas as IP:PORT,IP:PORT, all IPv4 or all IPv6, or give one "
            "DNS name that has all their addresses"
        )

    def options(self, balanced_over: str | None = None) -> Options:
        """With a health name, calls go round the replicas that are SERVING under it."""
        config: dict[str, object] = {"methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}]}
        options = _ALWAYS
        if balanced_over is not None:
            config["loadBalancingConfig"] = [{"round_robin": {}}]
            config["healthCheckConfig"] = {"serviceName": balanced_over}
            options += _KEEPALIVE
        if self.first_listed:
            options += (("grpc.default_authority", self.first_listed),)
        return *options, ("grpc.service_config", json.dumps(config))


@contextlib.contextmanager
def calling(peer: str) -> Iterator[None]:
    """Raises a TilmachError if a call to `peer` fails."""
    try:
        yield
    except grpc.RpcError as error:
        code, details = error.code(), error.details() or ""
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            code, details = grpc.StatusCode.UNAVAILABLE, f"{peer} is unavailable: {details}"
        raise error_for(code.name, details) from None
