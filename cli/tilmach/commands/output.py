"""Writes results so that a failure is never silent and leaves no partial file."""

import errno
import os
import sys
from pathlib import Path

from tilmach_common.errors import InvalidInputError


def check_new_file(path: Path) -> None:
    if path.exists() or not path.parent.is_dir():
        raise InvalidInputError("--out must be a new file, in a folder that exists")


def write_file(path: Path, data: bytes) -> None:
    """The file appears only when it is whole."""
    unfinished = path.with_name(f".{path.name[-50:]}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        unfinished.unlink(missing_ok=True)


def standard_output() -> int:
    """Its descriptor. If it was closed at the start, another file may have that number by now."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed", "standard output")
    return sys.stdout.fileno()


def write_standard_output(data: bytes) -> None:
    """Bypasses sys.stdout, which may report a short write only by its result, or only at exit."""
    rest = memoryview(data)
    try:
        while rest:
            rest = rest[os.write(standard_output(), rest) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None
