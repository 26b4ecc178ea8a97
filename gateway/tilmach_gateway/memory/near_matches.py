"""Finds the entries whose sources are most like a text."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process

from tilmach_common.model.memory import Entry

_LEAST_PERCENT, _MOST_NEAR_MATCHES = 70, 3
_HIGHEST_PERCENT = 99  # 100 says that a match was used


class NearMatcher:
    """Searches some entries, and then an `older` matcher's. Of equal keys, the first stands."""

    def __init__(self, entries: Iterable[Entry], older: "NearMatcher | None" = None) -> None:
        self._by_key: dict[str, Entry] = {}
        for entry in entries:
            self._by_key.setdefault(entry.key, entry)
        self._keys, self._older = list(self._by_key), older

    def near(self, key: str) -> list[tuple[Entry, int]]:
        """Each with the percentage of characters that the two share, the highest first."""
        best = process.extract(
            key,
            self._keys,
            scorer=fuzz.ratio,
            limit=_MOST_NEAR_MATCHES,
            score_cutoff=_LEAST_PERCENT,
        )
        found = [(self._by_key[other], min(_HIGHEST_PERCENT, int(n))) for other, n, _ in best]
        if self._older:
            found += (near for near in self._older.near(key) if near[0].key not in self._by_key)
        return sorted(found, key=lambda near: -near[1])[:_MOST_NEAR_MATCHES]
