"""Translated files that wait, in memory, for their senders."""

import asyncio
import secrets
from typing import NamedTuple

from tilmach_common.errors import OverloadedError

KEPT_SECONDS = 600.0

_MOST_BYTES, _MOST_FILES = 2**28, 1_000


class Download(NamedTuple):
    """A translated file, and who may fetch it."""

    sender: str  # the client's address
    name: str
    data: bytes


class Downloads:
    """Holds each translated file until it is fetched or expires."""

    def __init__(self) -> None:
        self._waiting: dict[str, Download] = {}

    def put(self, download: Download) -> str:
        """Returns a token that cannot be guessed."""
        held = sum(len(each.data) for each in (download, *self._waiting.values()))
        if held > _MOST_BYTES or len(self._waiting) >= _MOST_FILES:
            raise OverloadedError("too many translated files are waiting to be fetched")
        token = secrets.token_urlsafe(32)
        self._waiting[token] = download
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._waiting.pop, token, None)
        return token

    def take(self, token: str, sender: str) -> Download | None:
        found = self._waiting.get(token)
        return self._waiting.pop(token) if found and found.sender == sender else None
