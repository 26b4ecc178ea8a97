"""Follows the operator's glossary file. The old terms serve until the new ones are ready."""

import asyncio
import logging
import multiprocessing
import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_common.v1.translator_pb2 import Term
from tilmach_gateway.glossary.term_index import TermIndex

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_SETTLING_SECONDS = 2.0  # for which a file that has lost terms must stay as it is
_NICENESS = 5  # of the loading process, so that callers come first on a busy machine
_SMALL_BYTES = 32_000  # such a file is read in a few hundredths of a second
_PATIENCE_SECONDS, _PAUSE_SECONDS = 0.25, 0.005  # of callers, for a small file


class _Version(NamedTuple):
    size: int
    inode: int
    changed_ns: int


@dataclass(frozen=True)
class GlossaryFile:
    """The operator's glossary. Another process may call `read`, so it must be picklable."""

    path: Path
    read: Callable[[], Sequence[Term]]

    def version(self) -> _Version | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return _Version(status.st_size, status.st_ino, status.st_ctime_ns)

    def index(self, language: str) -> TermIndex:
        return TermIndex.of(self.read(), get_language(language))


class GlossaryWatcher:
    """Reads a file at once, so that a bad one stops the start, and then whenever it changes."""

    def __init__(self, file: GlossaryFile, language: str) -> None:
        self._file, self._language = file, language
        self._version, self._index = file.version(), file.index(language)
        self._noticed: tuple[_Version | None, float] = self._version, 0.0
        self._wake = threading.Event()
        logger.info("%s: loaded %d terms", file.path, self._index.size)
        arguments = weakref.WeakMethod(self.refresh), self._wake
        threading.Thread(target=_poll, args=arguments, name="glossary", daemon=True).start()

    async def index(self) -> TermIndex:
        """Waits a moment for a small file, so that who saves one and tries it sees the change."""
        version = self._file.version()
        if version != self._version:
            if self._noticed[0] != version:
                self._noticed = version, time.monotonic()
                self._wake.set()
            until = self._noticed[1] + (_PATIENCE_SECONDS if _is_small(version) else 0)
            while self._version != version and time.monotonic() < until:
                await asyncio.sleep(_PAUSE_SECONDS)
        return self._index

    def refresh(self) -> None:
        """Loads the file if it has changed. What was read during a save is thrown away."""
        version, path, old = self._file.version(), self._file.path, self._index
        if version == self._version:
            return
        try:
            new = self._file.index(self._language) if _is_small(version) else self._index_apart()
        except Exception as error:  # whatever happens, the next save must still be noticed
            if self._file.version() == version:
                is_plain = isinstance(error, InvalidInputError | OSError)  # others may quote terms
                cause = error if is_plain else f"reading {path} raised {type(error).__name__}"
                logger.warning("the glossary keeps its %d terms: %s", old.size, cause)
                self._version = version
            return
        if new.size < old.size:  # many programs empty a file, and then write it piece by piece
            time.sleep(_SETTLING_SECONDS)
        if self._file.version() != version:
            return
        if old.size and not new.size:
            logger.warning("%s is empty now, so its %d terms no longer apply", path, old.size)
        else:
            # Rare, and it changes every reply, so it is logged at the default level.
            logger.warning("%s: loaded %d terms in place of %d", path, new.size, old.size)
        self._index, self._version = new, version

    def _index_apart(self) -> TermIndex:
        """A thread would share the interpreter's lock with the callers, and slow every one."""
        logger.info("%s has changed, and is being loaded", self._file.path)
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, os.nice, (_NICENESS,)) as process:
            return process.submit(self._file.index, self._language).result()


def _is_small(version: _Version | None) -> bool:
    return version is None or version.size <= _SMALL_BYTES


def _poll(method: "weakref.WeakMethod[Callable[[], None]]", wake: threading.Event) -> None:
    """Ends with its watcher."""
    while refresh := method():
        refresh()
        del refresh
        wake.wait(_POLL_SECONDS)
        wake.clear()
