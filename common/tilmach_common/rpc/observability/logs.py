"""A line of JSON for each event, with the id of the request that it belongs to."""

import logging
import os
import traceback
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

from tilmach_common.errors import InvalidInputError

LEVEL_VARIABLE = "TILMACH_LOG_LEVEL"

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

logger = logging.getLogger(__name__)


def start_logging(service: str) -> None:
    level = os.environ.get(LEVEL_VARIABLE) or "warning"
    if level.upper() not in ("INFO", "WARNING", "ERROR"):
        raise InvalidInputError(f"{LEVEL_VARIABLE} must be info, warning or error")
    handler = logging.StreamHandler()
    handler.addFilter(_prepare)
    handler.setFormatter(
        JsonFormatter(
            "%(levelname)s %(message)s",
            rename_fields={"levelname": "level"},
            static_fields={"service": service},
            timestamp="time",
        )
    )
    logging.basicConfig(handlers=[handler])
    for package in ("tilmach_common", "tilmach_gateway"):  # a library's chatter may quote a request
        logging.getLogger(package).setLevel(level.upper())


def log_fault(error: BaseException) -> None:
    """Logs where a fault happened, without its message, which may quote a user's text."""
    logger.error("internal error: %s", type(error).__name__, extra={"frames": _frames(error)})


def _frames(error: BaseException) -> str:
    return "".join(traceback.format_tb(error.__traceback__))


def _prepare(record: logging.LogRecord) -> bool:
    if current := request_id.get():
        record.request_id = current
    if record.exc_info and (error := record.exc_info[1]):  # a library's, with its message
        if type(error).__name__ == "ExecuteBatchError":
            return False  # gRPC's way to say that a caller left just before its reply
        record.msg, record.args = "%s in %s", (type(error).__name__, record.name)
        record.frames, record.exc_info = _frames(error), None
    return True
