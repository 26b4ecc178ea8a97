"""Searches the training memory."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from rapidfuzz import fuzz, process

from tilmach_common.model.memory import Entry

_LEAST_PERCENT, _MOST_NEAR_MATCHES = 70, 3


class Memory:
    """The approved translations that a model was trained on, by the key of their source."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for key in self.entries for word in key.split())

    def near(self, key: str) -> Iterator[tuple[Entry, int]]:
        """The most similar entries, each with the percentage of characters that the two share."""
        found = process.extract(
            key,
            self._keys,
            scorer=fuzz.ratio,
            limit=_MOST_NEAR_MATCHES,
            score_cutoff=_LEAST_PERCENT,
        )
        return ((self.entries[other], int(score)) for other, score, _ in found if other != key)

    @cached_property
    def _keys(self) -> list[str]:
        return list(self.entries)
