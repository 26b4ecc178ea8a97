"""A model's dictionaries, and the senses that they offer for the words of a sentence."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from tilmach_common.errors import ModelError
from tilmach_common.model.storage import StoredSettings, read_typed, write_json
from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.v1.common_pb2 import Sense

FOLDER = "dictionary"  # within a model
_ENTRIES = "entries.json"
_COMMON_WORDS = "common_words.json"  # the single words that are not only in lists of names

_MOST_SENSES = 12  # of one run of words
_COMMON, _MOST_OF_COMMON = 0.1, 4  # a rarity below which the tables know best, and its senses
_PER_SUFFIX_LETTER = 0.5  # in nats: of two headwords that fit, the longer is likelier
_DOUBT = 0.3


class Entry(NamedTuple):
    """One translation of a headword."""

    tokens: list[str]
    dictionaries: list[int]
    weight: float  # higher if many dictionaries have it, and early among their translations
    uses: float  # of any form of the headword in the corpus


@dataclass(frozen=True)
class DictionarySettings(StoredSettings):
    """The names of the files, in the order of their numbers, and which of them list names."""

    files: list[str]
    name_lists: list[int]


def save_dictionary(
    entries: Mapping[str, Sequence[Entry]], settings: DictionarySettings, folder: Path
) -> None:
    """A headword is an acronym in capitals, or folded words with a space between them."""
    settings.save(folder)
    write_json(folder / _ENTRIES, entries, indent=None)
    name_lists = frozenset(settings.name_lists)
    common_words = [
        headword
        for headword, own in entries.items()
        if headword.isalpha() and not all(name_lists.issuperset(e.dictionaries) for e in own)
    ]
    write_json(folder / _COMMON_WORDS, sorted(common_words), indent=None)


class Dictionary:
    """All the dictionaries of a model, as one."""

    def __init__(self, folder: Path) -> None:
        self._name_lists = frozenset(DictionarySettings.load(folder).name_lists)
        self.common_words = read_typed(folder / _COMMON_WORDS, list[str])
        # An entry is parsed when it is needed, since most never are.
        self._entries = read_typed(folder / _ENTRIES, dict[str, msgspec.Raw])
        self._beginnings: set[str] = set()
        for headword in self._entries:
            while headword := headword.rpartition(" ")[0]:
                self._beginnings.add(headword)

    @classmethod
    def if_present(cls, model: Path) -> Self | None:
        return cls(model / FOLDER) if (model / FOLDER).exists() else None

    def goes_on(self, words: str) -> bool:
        """Whether a longer headword starts with these words."""
        return words in self._beginnings

    def is_name(self, sense: Sense) -> bool:
        return self._name_lists.issuperset(sense.dictionaries) or "·" in sense.target_tokens

    def senses(
        self, before: Sequence[str], word: str, readings: Iterable[Reading], *, names: bool
    ) -> list[Sense]:
        """Those of a word, or of a phrase that ends with it, the likeliest first.

        Without `names`, the lists of names are not used.
        """
        odds: dict[tuple[str, ...], float] = defaultdict(float)
        senses: dict[tuple[str, ...], Sense] = {}
        likeliest = {each.base: each for each in sorted(readings, key=_odds)}
        for reading in reversed(likeliest.values()):
            for entry in self._entries_of(" ".join((*before, reading.base)), names=names):
                if reading.is_verb and self._name_lists.issuperset(entry.dictionaries):
                    continue
                odds[tokens := tuple(entry.tokens)] += entry.weight * _odds(reading)
                if tokens not in senses:
                    senses[tokens] = Sense(
                        target_tokens=tokens,
                        further_words=len(before),
                        stem_letters=len(word) - len(reading.ending) if reading.ending else 0,
                        dictionaries=entry.dictionaries,
                        rarity=(1 + entry.uses) ** -0.5,
                    )
        best = sorted(odds, key=odds.__getitem__, reverse=True)[:_MOST_SENSES]
        if best and senses[best[0]].rarity < _COMMON:
            del best[_MOST_OF_COMMON:]
        for tokens in best:
            senses[tokens].share = odds[tokens] / sum(odds.values())
        return [senses[tokens] for tokens in best]

    def _entries_of(self, headword: str, *, names: bool) -> Iterator[Entry]:
        if headword not in self._entries:
            return iter(())
        try:
            entries = msgspec.json.decode(self._entries[headword], type=list[Entry])
        except msgspec.MsgspecError as error:
            raise ModelError(f"the model's dictionary is damaged: {error}") from None
        return (e for e in entries if names or not self._name_lists.issuperset(e.dictionaries))


def _odds(reading: Reading) -> float:
    odds = math.exp(-_PER_SUFFIX_LETTER * len(reading.ending))
    return odds * _DOUBT if reading.is_doubtful else odds
