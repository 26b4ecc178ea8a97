"""The keys that let a caller in, and how often each may call."""

import hmac
import time
from collections.abc import Callable, Iterable, Mapping

from tilmach_common import limits
from tilmach_common.errors import AccessError, OverloadedError
from tilmach_gateway.api.rights import Rights


class TokenBucket:
    """A whole minute's calls may come at once."""

    def __init__(self, a_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._size, self._clock = a_minute, clock
        self._tokens, self._filled = float(a_minute), clock()

    def take(self) -> None:
        now = self._clock()
        self._tokens = min(self._size, self._tokens + (now - self._filled) * self._size / 60)
        self._filled = now
        if self._tokens < 1:
            raise OverloadedError(f"too many calls: the limit is {self._size:,} a minute")
        self._tokens -= 1


class ApiKeys:
    """With none, everyone is let in, and all share one rate."""

    def __init__(
        self,
        keys: Iterable[str],
        calls_a_minute: int = limits.MAX_CALLS_A_MINUTE,
        *,
        limited: Mapping[str, Rights] | None = None,
    ) -> None:
        rights = {**dict.fromkeys(keys, Rights()), **(limited or {})}
        self._keys = {key.encode(): own for key, own in rights.items()}
        self._rates = {key: TokenBucket(calls_a_minute) for key in self._keys or [b""]}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def check(self, offered: str) -> Rights:
        key = self._find(offered) if self._keys else b""
        self._rates[key].take()
        return self._keys[key] if self._keys else Rights()

    def _find(self, offered: str) -> bytes:
        """A key that was pasted often has spaces around it."""
        for form in (offered, offered.strip()):
            wanted = form.encode(errors="replace")
            if any(hmac.compare_digest(wanted, key) for key in self._keys):
                return wanted
        if offered.strip():
            raise AccessError("Invalid API key", reason="key_wrong")
        raise AccessError("This server needs an API key", reason="key_missing")
