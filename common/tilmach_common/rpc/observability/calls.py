"""Counts, times, logs and traces one call that a service receives."""

import asyncio
import contextlib
import logging
import random
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from opentelemetry.trace import StatusCode

from tilmach_common.errors import TilmachError
from tilmach_common.rpc.observability import metrics
from tilmach_common.rpc.observability.logs import request_id
from tilmach_common.rpc.observability.tracing import TRACING

REQUEST_ID_HEADER = "x-request-id"
OK = "OK"

_PLAIN_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")

logger = logging.getLogger(__name__)


@dataclass
class Call:
    """Whoever handles it may correct the method and the code. Both are from a fixed set."""

    id: str
    method: str
    code: str = OK


@contextlib.contextmanager
def observed(method: str, headers: Mapping[str, str]) -> Iterator[Call]:
    """Every call has a task of its own, so the request id ends with it."""
    given = headers.get(REQUEST_ID_HEADER, "")
    call = Call(given if _PLAIN_ID.fullmatch(given) else random.randbytes(8).hex(), method)
    request_id.set(call.id)
    started = time.perf_counter()
    with TRACING.span(method, headers) as span, metrics.IN_PROGRESS.track_inprogress():
        try:
            yield call
        except (asyncio.CancelledError, GeneratorExit):
            call.code = "CANCELLED"
            raise
        except Exception as error:
            if call.code == OK:
                call.code = (error if isinstance(error, TilmachError) else TilmachError).code
            raise
        finally:
            seconds = time.perf_counter() - started
            metrics.CALLS.labels(call.method, call.code).inc()
            if call.code == OK:
                metrics.LATENCY.labels(call.method).observe(seconds)
            else:
                span.set_status(StatusCode.ERROR, call.code)
            span.update_name(call.method)
            span.set_attribute("tilmach.request_id", call.id)
            fields = {"method": call.method, "code": call.code, "seconds": round(seconds, 4)}
            logger.info("call", extra=fields)


def onward_headers() -> tuple[tuple[str, str], ...]:
    """For a call that is made on behalf of the current one."""
    return (REQUEST_ID_HEADER, request_id.get() or ""), *TRACING.headers().items()
