"""Reads users' text files, a line at a time, whatever the locale."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from tilmach_common.errors import InvalidInputError


def split_lines(stream: Iterable[bytes]) -> Iterator[bytes]:
    """Yields lines without their ends. U+2028, form feeds and stray returns end no line."""
    for number, line in enumerate(stream):
        if number == 0 and not line.endswith(b"\n"):
            yield from line.removesuffix(b"\r").split(b"\r")  # saved with carriage returns only
        else:
            yield line.rstrip(b"\r\n")


def decode_line(line: bytes, name: object, number: int) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInputError(
            f"{name}, line {number}: byte {error.start + 1} is not UTF-8. Save the file as UTF-8."
        ) from None


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a UTF-8 file, which is gzipped if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            for number, line in enumerate(split_lines(stream), 1):
                yield decode_line(line, path, number)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInputError(f"cannot read {path}: {reason}") from None
