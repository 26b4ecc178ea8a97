"""Every Prometheus metric. docs/operations.md lists them."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    start_http_server,
)

from tilmach_common.rpc.address import Address

# Our own, since a program that embeds a model may use the default one.
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600)

SERVICE = Info("tilmach_service", "What this process serves.", registry=REGISTRY)
CALLS = Counter("tilmach_calls", "Calls that have ended.", ["method", "code"], registry=REGISTRY)
LATENCY = Histogram(
    "tilmach_call_seconds",
    "Of calls that succeed.",
    ["method"],
    buckets=_SECONDS,
    registry=REGISTRY,
)
IN_PROGRESS = Gauge("tilmach_calls_in_progress", "Waiting ones included.", registry=REGISTRY)
QUEUE_DEPTH = Gauge("tilmach_queue_depth", "Texts or sentences still to do.", registry=REGISTRY)
DEGRADED = Counter(
    "tilmach_degraded_replies",
    "Texts translated without a service.",
    ["missing"],
    registry=REGISTRY,
)


def serve_metrics(address: Address) -> Address:
    """Answers on a thread of its own, for as long as the process lives."""
    try:
        server, _ = start_http_server(address.port, address.host, REGISTRY)
    except OSError:
        raise address.in_use() from None
    return Address(address.host, server.server_port)
