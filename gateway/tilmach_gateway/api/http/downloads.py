"""Translated files that wait for their senders."""

import asyncio
import contextlib
import secrets
from typing import NamedTuple

from tilmach_common.errors import OverloadedError, UnavailableError
from tilmach_gateway.memory.database import Database

KEPT_SECONDS = 600.0
MOST_BYTES, MOST_FILES = 2**28, 1_000

_DELETE_EXPIRED = "DELETE FROM downloads WHERE expires <= now()"


class Download(NamedTuple):
    """A translated file, and who may fetch it."""

    sender: str  # the client's address
    name: str
    data: bytes


class Downloads:
    """Holds each translated file until it is fetched or expires.

    It is in the database if that is shared, so that any gateway can hand it over. Otherwise, and
    during an outage, it is in this gateway's memory.
    """

    def __init__(self, database: Database) -> None:
        self._shared = _SharedDownloads(database) if database.is_shared else None
        self._waiting: dict[str, Download] = {}

    async def put(self, download: Download) -> str:
        """Returns a token that cannot be guessed."""
        token, loop = secrets.token_urlsafe(32), asyncio.get_running_loop()
        if self._shared:
            with contextlib.suppress(UnavailableError):
                await asyncio.to_thread(self._shared.put, token, download)
                loop.call_later(KEPT_SECONDS + 1, loop.run_in_executor, None, self._shared.sweep)
                return token
        held = sum(len(each.data) for each in self._waiting.values())
        _check_room(download, len(self._waiting), held)
        self._waiting[token] = download
        loop.call_later(KEPT_SECONDS, self._waiting.pop, token, None)
        return token

    async def take(self, token: str, sender: str) -> Download | None:
        if found := self._waiting.get(token):
            return self._waiting.pop(token) if found.sender == sender else None
        return await asyncio.to_thread(self._shared.take, token, sender) if self._shared else None


class _SharedDownloads:
    """Times are the database's, so the gateways' clocks need not agree."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, token: str, download: Download) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("LOCK downloads IN EXCLUSIVE MODE")  # between counting and adding
            transaction.execute(_DELETE_EXPIRED)  # their gateway may have died
            [[files, held]] = transaction.execute(
                "SELECT count(*), sum(length(data)) FROM downloads"
            )
            _check_room(download, files, held or 0)
            transaction.execute(
                "INSERT INTO downloads VALUES (?, ?, ?, ?, now() + make_interval(secs => ?))",
                [token, *download, KEPT_SECONDS],
            )

    def take(self, token: str, sender: str) -> Download | None:
        with self._database.transaction() as transaction:
            rows = transaction.execute(
                "DELETE FROM downloads WHERE token = ? AND sender = ? AND expires > now() "
                "RETURNING sender, name, data",
                [token, sender],
            )
        return Download(*rows[0]) if rows else None

    def sweep(self) -> None:
        with contextlib.suppress(UnavailableError), self._database.transaction() as transaction:
            transaction.execute(_DELETE_EXPIRED)


def _check_room(download: Download, files: int, held_bytes: int) -> None:
    if files >= MOST_FILES or held_bytes + len(download.data) > MOST_BYTES:
        raise OverloadedError("too many translated files are waiting to be fetched")
