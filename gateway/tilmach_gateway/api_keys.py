"""The keys that let a caller in."""

import hmac
from collections.abc import Iterable

from tilmach_common.errors import AccessError


class ApiKeys:
    """With none, everyone is let in."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._keys = [key.encode() for key in map(str.strip, keys) if key]

    def __bool__(self) -> bool:
        return bool(self._keys)

    def check(self, offered: str) -> None:
        wanted = offered.encode(errors="replace")
        if self._keys and not any(hmac.compare_digest(wanted, key) for key in self._keys):
            raise AccessError("Invalid API key" if offered else "This server needs an API key")
