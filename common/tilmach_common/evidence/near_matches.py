"""Finds the entries whose sources are most like a text."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz, process

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.model.memory import Entry
from tilmach_common.v1.decoder_pb2 import ExamplePair

_LEAST_PERCENT, _MOST_NEAR_MATCHES = 70, 3
_HIGHEST_PERCENT = 99  # 100 says that a match was used
_CANDIDATES = 200  # that the index gives, to be compared letter by letter
_EXAMPLES = 4
_EDGE = 4  # letters at either end of a word, by which its other forms and spellings are found


class NearMatcher:
    """Entries, each under a name. They are indexed when they are first searched."""

    def __init__(self, entries: Iterable[tuple[Hashable, Entry]] = ()) -> None:
        self._waiting = dict(entries)
        self._documents: dict[Hashable, int] = {}
        self._entries: dict[int, Entry] = {}  # by document
        self._index, self._lock = native.InvertedIndex(), threading.Lock()

    def add(self, name: Hashable, entry: Entry) -> None:
        self.remove(name)
        with self._lock:
            self._waiting[name] = entry

    def remove(self, name: Hashable) -> None:
        with self._lock:
            self._waiting.pop(name, None)
            if (document := self._documents.pop(name, None)) is not None:
                self._index.remove(document)
                del self._entries[document]

    def candidates(self, key: str, count: int = _CANDIDATES) -> list[Entry]:
        with self._lock:
            for name, entry in self._waiting.items():
                self._documents[name] = document = self._index.add(_terms(entry.key))
                self._entries[document] = entry
            self._waiting = {}
            return [self._entries[each] for each in self._index.search(_terms(key), count)]


def near_matches(key: str, matchers: Sequence[NearMatcher]) -> Iterator[tuple[Entry, int]]:
    """Each with the percentage of characters that the two share, the highest first.

    Of entries with one key, the first matcher's stands.
    """
    by_key: dict[str, Entry] = {}
    for matcher in matchers:
        for entry in matcher.candidates(key):
            by_key.setdefault(entry.key, entry)
    best = process.extract(
        key, list(by_key), scorer=fuzz.ratio, limit=_MOST_NEAR_MATCHES, score_cutoff=_LEAST_PERCENT
    )
    return ((by_key[other], min(_HIGHEST_PERCENT, int(score))) for other, score, _ in best)


def example_pairs(
    key: str, learnt: NearMatcher | None, trained: NearMatcher | None
) -> list[ExamplePair]:
    """For an outside voter: a few pairs of each kind that share words with a sentence.

    They need not be near matches, since one shared term is worth showing.
    """
    starts = {word[:_EDGE] for word in key.split() if len(word) > 2 or not word.isascii()}
    pairs: dict[str, ExamplePair] = {}
    for matcher in filter(None, (learnt, trained)):
        for entry in matcher.candidates(key, _EXAMPLES):
            source, target = entry.source_template.text, entry.target_template.text
            is_short = max(len(source), len(target)) <= limits.MAX_EXAMPLE_CHARACTERS
            if is_short and any(word[:_EDGE] in starts for word in entry.key.split()):
                pair = ExamplePair(source=source, target=target, is_learnt=matcher is learnt)
                pairs.setdefault(entry.key, pair)
    return list(pairs.values())


def _terms(key: str) -> list[int]:
    starts = [word[:_EDGE] for word in key.split()]
    ends = [" " + word[-_EDGE:] for word in key.split() if len(word) > _EDGE]
    return [hash(term) & 0xFFFFFFFF for term in (*starts, *ends, *pairwise(starts))]
