"""Reads users' text files, a line at a time, whatever the locale."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.encodings import (
    DAMAGE,
    MARK_DAMAGE,
    UTF_8,
    choose_encoding,
    damage_in,
    encoding_named,
)

_BLOCK_BYTES = 1 << 16


class LineDecoder:
    """Yields a stream's lines, without their ends, as soon as they arrive.

    Unless the user names the encoding, the first lines that are not ASCII decide it. U+2028, form
    feeds and stray returns end no line.
    """

    def __init__(self, stream: BufferedIOBase, encoding: str = "") -> None:
        self._stream = stream
        self._encoding = encoding_named(encoding)

    def __iter__(self) -> Iterator[str]:
        unfinished: list[str] = []
        has_line_feed = False
        for text in self._texts():
            *lines, rest = text.split("\n")
            if lines:
                lines[0] = "".join((*unfinished, lines[0]))
                unfinished, has_line_feed = [], True
                # Files that were joined have a byte-order mark at the start of each.
                yield from (line.rstrip("\r").removeprefix("\ufeff") for line in lines)
            unfinished.append(rest)
        if last := "".join(unfinished).removeprefix("\ufeff"):
            # With no line feed at all, the file was saved with carriage returns only.
            yield from [last.rstrip("\r")] if has_line_feed else last.removesuffix("\r").split("\r")

    def damage_in(self, line: str) -> str:
        """Why one of the lines cannot be used. Empty if it can."""
        return damage_in(line, self._encoding or UTF_8)

    def _texts(self) -> Iterator[str]:
        block = self._stream.read1(_BLOCK_BYTES)
        while block and not self._encoding:
            if not block.endswith(b"\n"):
                block += self._stream.readline()
            if block.isascii():
                yield block.decode()
                block = self._stream.read1(_BLOCK_BYTES)
            else:
                self._encoding = choose_encoding(block)
        decoder = codecs.getincrementaldecoder(self._encoding or UTF_8)(MARK_DAMAGE)
        try:
            while block:
                yield decoder.decode(block)
                block = self._stream.read1(_BLOCK_BYTES)
            yield decoder.decode(b"", final=True)
        except UnicodeError:  # utf-16 was named, and the stream has no byte-order mark
            yield "\0"


def read_lines(path: Path, encoding: str = "") -> Iterator[str]:
    """Yields the lines of a text file, which is gzipped if its name ends in .gz."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            lines = LineDecoder(stream, encoding)
            for number, line in enumerate(lines, 1):
                if DAMAGE in line or "\0" in line:
                    raise InvalidInputError(f"{path}, line {number}: {lines.damage_in(line)}")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInputError(f"cannot read {path}: {reason}") from None
