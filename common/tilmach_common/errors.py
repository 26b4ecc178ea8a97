"""Errors that a user can act on. They are shown without a traceback."""

from typing import ClassVar

from tilmach_common.v1.common_pb2 import Status, StatusCode


class TilmachError(Exception):
    """The base of all expected failures.

    `reason` names the cause for programs, and `values` are its particulars, such as a limit. With
    them the web page words an error in its own language.
    """

    code: ClassVar[str] = "INTERNAL"  # the name of the gRPC status that carries it

    def __init__(self, message: str = "", /, *, reason: str = "", **values: str | int) -> None:
        super().__init__(message)
        self.reason, self.values = reason, values


class InvalidInputError(TilmachError):
    """A file, option or request is malformed or past a limit."""

    code = "INVALID_ARGUMENT"


class AccessError(TilmachError):
    """A call has no valid API key, or comes from where it may not."""

    code = "UNAUTHENTICATED"


class ForbiddenError(TilmachError):
    """A call's API key is valid, but does not allow what it asks."""

    code = "PERMISSION_DENIED"


class NotFoundError(TilmachError):
    """What a call names does not exist."""

    code = "NOT_FOUND"


class UnknownLanguageError(NotFoundError):
    """The language pair is not the served one."""


class ModelError(TilmachError):
    """A model is missing, damaged, too new or not the expected one."""

    code = "FAILED_PRECONDITION"


class UnavailableError(TilmachError):
    """A service cannot be reached or cannot start."""

    code = "UNAVAILABLE"


class UnsupportedError(TilmachError):
    """This kind of service cannot do what was asked."""

    code = "UNIMPLEMENTED"


class OverloadedError(TilmachError):
    """A server has too many calls, or a message is too large."""

    code = "RESOURCE_EXHAUSTED"


class DeadlineError(TilmachError):
    """The time allowed for a call ran out."""

    code = "DEADLINE_EXCEEDED"


def error_for(code: str, message: str) -> TilmachError:
    """Rebuilds an error from the gRPC status that carried it."""
    kinds = {kind.code: kind for kind in TilmachError.__subclasses__()}
    return kinds.get(code, TilmachError)(message)


def check_status(status: Status) -> None:
    """Raises the error of a text that failed."""
    if status.code:
        raise error_for(StatusCode.Name(status.code).removeprefix("STATUS_CODE_"), status.message)
