"""Turns an error into an HTTP reply, with a reason that programs can read."""

import contextlib
import re
from collections.abc import Iterator

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from tilmach_common import limits
from tilmach_common.errors import (
    ForbiddenError,
    InvalidInputError,
    TilmachError,
    UnknownLanguageError,
)
from tilmach_formats.document import UnknownFormatError, Upload
from tilmach_formats.office.package import DamagedFileError
from tilmach_formats.registry import KINDS
from tilmach_gateway.api.http.intake import STARTING
from tilmach_gateway.api.http.observer import STATUSES

_REASONS = {
    ForbiddenError: "key_limited",
    UnknownLanguageError: "unknown_pair",
    UnknownFormatError: "file_unknown",
    DamagedFileError: "file_damaged",
}


async def error_reply(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if not isinstance(error, TilmachError):
        return JSONResponse({"error": str(error)}, 500)
    status = http_status(error)
    return JSONResponse(error_body(error), status, {"Retry-After": "1"} if status == 429 else {})


def http_status(error: TilmachError) -> int:
    # LibreTranslate answers an unknown language with 400.
    return 400 if isinstance(error, UnknownLanguageError) else STATUSES.get(error.code, 500)


def error_body(error: TilmachError) -> dict[str, object]:
    """It has no reason where the status says all that is known."""
    reason, values = error.reason or _REASONS.get(type(error), ""), error.values
    if str(error) == STARTING:
        reason = "starting"
    if isinstance(error, UnknownFormatError):
        values = {"formats": KINDS}
    body: dict[str, object] = {"error": str(error), "reason": reason, "values": values}
    return {name: value for name, value in body.items() if value}


@contextlib.contextmanager
def reading(upload: Upload) -> Iterator[None]:
    """Gives a reason to whatever the reader of a user's file finds wrong with it."""
    try:
        yield
    except InvalidInputError as error:
        if error.reason or isinstance(error, UnknownFormatError):
            raise
        # As Upload.error writes it.
        place = re.match(rf"{re.escape(upload.name)}(?:, line (\d+))?: ", str(error))
        error.reason = _REASONS.get(type(error), "file_unreadable")
        error.values = {"detail": str(error)[place.end() if place else 0 :]}
        if len(upload.data) > limits.MAX_FILE_BYTES:
            error.reason, error.values = "file_too_large", {"limit": limits.MAX_FILE_BYTES >> 20}
        elif place and place[1]:
            error.reason, error.values["line"] = "file_line", int(place[1])
        raise
