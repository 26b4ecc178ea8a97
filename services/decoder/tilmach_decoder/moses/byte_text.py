"""Moses knows no encoding: a token is its bytes.

Here a token is a string, in which each byte that is not UTF-8 is kept as a lone surrogate.
"""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from tilmach_common.errors import InvalidInputError

KEEP_BYTES = "surrogateescape"
_GZIP_MAGIC = b"\x1f\x8b"


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", KEEP_BYTES)


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", KEEP_BYTES)


def read_byte_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a file, which may be gzipped whatever its name."""
    try:
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == _GZIP_MAGIC else open
        with opener(path, "rt", encoding="utf-8-sig", errors=KEEP_BYTES, newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                if number <= 2 and "\0" in line:  # a KenLM file starts with a line of text
                    raise InvalidInputError(
                        f"{path}, line {number}: expected text, not UTF-16 or a packed binary file"
                    )
                if number == 1 and not line.endswith("\n"):  # saved with carriage returns only
                    yield from line.split("\r")
                else:
                    yield line.rstrip("\r\n")
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInputError(f"cannot read {path}: {reason}") from None
