"""OpenTelemetry spans. They cost nothing until an endpoint is set."""

import contextlib
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_ENDPOINT_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_HEADERS = TraceContextTextMapPropagator()


class Tracing:
    """Makes the spans of this process, if tracing is on."""

    def __init__(self) -> None:
        self._tracer: trace.Tracer | None = None

    def start(self, service: str) -> None:
        if not any(map(os.environ.get, _ENDPOINT_VARIABLES)):
            return
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import SERVICE_NAME, Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        # Never the global provider: FastAPI would give it URLs, and so the text in them.
        provider = TracerProvider(resource=Resource.create({SERVICE_NAME: f"tilmach-{service}"}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = provider.get_tracer("tilmach")

    def span(
        self, name: str, received: Mapping[str, str] | None = None
    ) -> AbstractContextManager[trace.Span]:
        """Of a call that came with the `received` headers, or else of one that we make."""
        if not self._tracer:
            return contextlib.nullcontext(trace.INVALID_SPAN)
        return self._tracer.start_as_current_span(
            name,
            None if received is None else _HEADERS.extract(received),
            trace.SpanKind.CLIENT if received is None else trace.SpanKind.SERVER,
            record_exception=False,  # a message may quote a user's text
            set_status_on_exception=False,
        )

    def headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        if self._tracer:
            _HEADERS.inject(headers)
        return headers


TRACING = Tracing()
