"""The training memory: approved translations, found by their source."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from rapidfuzz import fuzz, process

from tilmach_common.manifest import Manifest
from tilmach_common.storage import read_json, write_json
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED

FOLDER = "memory"  # within a model

_FILE = "entries.json"
_LEAST_PERCENT, _MOST_NEAR_MATCHES = 70, 3


class Entry(NamedTuple):
    source: str
    target: str
    correction: bool = False


def key_of(words: Sequence[Word], language: Language) -> str:
    """Equal for sentences that differ only in spelling and case. {Name} is not {name}, though."""
    return " ".join(
        (word.surface if word.kind == TOKEN_KIND_PROTECTED else language.fold(word.surface))
        + language.fold("".join(word.suffixes))
        for word in words
    )


def sentence_key(text: str, language: Language) -> str:
    return key_of(language.words(strip_tags(text)), language)


class Memory:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], language: Language) -> Self:
        """Where a sentence has several translations, the most frequent wins, and then the last."""
        seen: dict[str, list[Entry]] = defaultdict(list)
        for source, target in pairs:
            if strip_tags(target).strip() and (key := sentence_key(source, language)):
                seen[key].append(Entry(source.strip(), target.strip().replace("\n", " ")))
        return cls({key: _commonest(entries) for key, entries in seen.items()})

    @classmethod
    def load(cls, model: Path) -> Self:
        """Empty for a model that has none."""
        if not Manifest.load(model).files(FOLDER):
            return cls({})
        Manifest.load(model, FOLDER)
        return cls({key: Entry(*pair) for key, pair in read_json(model / FOLDER / _FILE).items()})

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {key: each[:2] for key, each in self.entries.items()}, None)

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


def _commonest(entries: Sequence[Entry]) -> Entry:
    counts = Counter(entry.target for entry in entries)
    return max(reversed(entries), key=lambda entry: counts[entry.target])
