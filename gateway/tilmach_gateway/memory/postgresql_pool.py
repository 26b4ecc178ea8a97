"""Connections to PostgreSQL that fail at once during an outage, and come back after it."""

import contextlib
import logging
import os
import socket
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool, PoolTimeout

Connection = psycopg.Connection[Any]

_MOST_CONNECTIONS = 4
_RETRY_SECONDS = 0.5  # between two attempts to connect, during an outage
_GRACE_SECONDS = 0.25  # that a call waits for such an attempt

# It warns of every broken connection, and we say once why the database cannot be used.
logging.getLogger("psycopg").setLevel(logging.ERROR)


class OutageError(psycopg.OperationalError):
    """The server cannot be reached, or has stopped answering."""


class Pool:
    """psycopg's pool, which is thrown away after any error and made anew.

    By itself, that pool would make every call of an outage wait, would not say what is wrong, and
    would take minutes to notice the end of a long one.
    """

    def __init__(self, settings: Mapping[str, Any], prepare: Callable[[Connection], None]) -> None:
        """`prepare` is called whenever the server is reached anew."""
        self._settings, self._prepare = dict(settings), prepare
        self._lock = threading.Lock()
        self._pool: ConnectionPool[Connection] | None = None
        self._close_pool: Callable[[], object] = lambda: None
        self._connecting: threading.Thread | None = None
        self._outage = ""  # its reason, while there is one
        self._next_attempt = 0.0

    @contextlib.contextmanager
    def connection(self, seconds: float) -> Iterator[Connection]:
        """`seconds` limits the wait for it, and then its use."""
        pool = self._current(seconds)
        try:
            with pool.connection(seconds) as connection, _time_limit(connection, seconds):
                yield connection
        except (PoolTimeout, OutageError):
            self._discard(pool, reason := f"it did not answer within {seconds:g} seconds")
            raise OutageError(reason) from None
        except psycopg.Error:
            self._discard(pool)
            raise

    def close(self) -> None:
        if pool := self._pool:
            self._discard(pool)

    def _current(self, seconds: float) -> ConnectionPool[Connection]:
        with self._lock:
            if self._pool:
                return self._pool
            patience = 0.0 if self._outage else seconds
            if not self._connecting and time.monotonic() >= self._next_attempt:
                patience = patience or _GRACE_SECONDS
                self._connecting = threading.Thread(target=self._connect, daemon=True)
                self._connecting.start()
            connecting = self._connecting
        if connecting:
            connecting.join(patience)
        with self._lock:
            if self._pool:
                return self._pool
            self._outage = self._outage or "it did not answer"
            raise OutageError(self._outage)

    def _connect(self) -> None:
        pool, outage = None, "an internal error"
        try:
            with psycopg.connect(**self._settings) as connection, _time_limit(connection, 30):
                self._prepare(connection)
            pool = ConnectionPool(
                kwargs=self._settings, min_size=1, max_size=_MOST_CONNECTIONS, open=True
            )
        except psycopg.Error as error:
            outage = reason_of(error)
        finally:
            with self._lock:
                self._pool, self._outage, self._connecting = pool, "" if pool else outage, None
                if pool:
                    self._close_pool = weakref.finalize(self, pool.close, 0)
                else:
                    self._next_attempt = time.monotonic() + _RETRY_SECONDS

    def _discard(self, pool: ConnectionPool[Connection], outage: str = "") -> None:
        with self._lock:
            if self._pool is pool:
                self._pool, self._outage = None, outage
                self._close_pool()


def reason_of(error: psycopg.Error) -> str:
    """Only the first line, since a server's details may quote a row."""
    return " ".join(str(error).partition("\n")[0].split()) or type(error).__name__


@contextlib.contextmanager
def _time_limit(connection: Connection, seconds: float) -> Iterator[None]:
    """A frozen server still acknowledges packets, so no timeout of TCP's or libpq's would end."""
    expired = threading.Event()
    with socket.socket(fileno=os.dup(connection.fileno())) as wire:

        def cut() -> None:
            expired.set()
            with contextlib.suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(seconds, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        except psycopg.Error:
            if expired.is_set():
                raise OutageError("it stopped answering") from None
            raise
        finally:
            timer.cancel()
