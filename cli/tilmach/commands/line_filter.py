"""Runs a command over lines of input: N lines in, N lines out, each as soon as it is ready."""

import errno
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import typer

from tilmach.commands.output import write_standard_output
from tilmach_common.console import say
from tilmach_common.text.lines import LineDecoder

_BATCH_LINES = 256


class LineResult(NamedTuple):
    """The output for one line, with what to say of it on standard error."""

    text: str
    error: str = ""
    warnings: Sequence[str] = ()


def filter_lines(
    file: Path | None,
    work: Callable[[dict[int, str]], Sequence[LineResult]],
    *,
    show: bool = True,
    unreadable: str = "",
    encoding: str = "",
    finish: Callable[[int], None] = lambda _: None,
) -> None:
    """`work` gets lines by their numbers.

    A line that fails is reported, and the exit status is then 1. One that cannot be decoded is
    written as `unreadable`, and `finish` gets their number at the end.
    """
    path = None if file == Path("-") else file
    name = path or "standard input"
    failed, damaged = False, 0
    if not path and sys.stdin is None:
        raise OSError(errno.EBADF, "it is closed", name)
    # Not sys.stdin: a thread that waits on it would make Python abort at exit.
    stream = path.open("rb") if path else os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    lines = LineDecoder(stream, encoding)
    for batch in _ready_lines(lines, stream):
        texts = {}
        for number, line in batch:
            if reason := lines.damage_in(line):
                say(f"error: {name}, line {number}: {reason}")
                damaged += 1
            else:
                texts[number] = line
        results = dict(zip(texts, work(texts), strict=True))
        if show:
            shown = (results[n].text if n in results else unreadable for n, _ in batch)
            write_standard_output(
                "".join(f"{text}\n" for text in shown).encode(errors="surrogateescape")
            )
        for number, result in results.items():
            for warning in result.warnings:
                say(f"warning: {name}, line {number}: {warning}")
            if result.error:
                say(f"error: {name}, line {number}: {result.error}")
                failed = True
        sys.stdout.flush()
    finish(damaged)
    if failed or damaged:
        raise typer.Exit(1)


def _ready_lines(lines: LineDecoder, stream: BinaryIO) -> Iterator[list[tuple[int, str]]]:
    """Yields the lines that have arrived: many from a file, and one from someone typing."""
    arrived: queue.Queue[tuple[int, str] | OSError | None] = queue.Queue(2 * _BATCH_LINES)

    def read() -> None:
        try:
            with stream:
                for numbered in enumerate(lines, 1):
                    arrived.put(numbered)
            arrived.put(None)
        except OSError as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    batch = []
    while isinstance(item := arrived.get(), tuple):
        batch.append(item)
        if arrived.empty() or len(batch) == _BATCH_LINES:
            yield batch
            batch = []
    if batch:
        yield batch
    if item:
        raise item
