"""Spells a name in the target's script, and tells names from other words by their letters.

The spelling is a joint source-channel model's (Li, Zhang and Su 2004): an n-gram model of units,
each a few Latin letters with what they become. Names in any alphabet can so teach one model.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from anyascii import anyascii

from tilmach_common.model.storage import StoredSettings
from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.text.language import Language

FOLDER = "transcription"  # within a model
UNITS, NAME_LETTERS, WORD_LETTERS = "units", "name_letters", "word_letters"
LONGEST_CHUNK = 5  # letters of a unit
LONGEST_NAME = 24
SHORTEST_NAME = 3

_BEAM = 6
_RARE_ENDING = -7.0  # its ln p
_SKIP_COST = 15.0  # in nats, of a letter that no unit spells


def romanised(word: str, language: Language) -> str:
    """Takes a folded word, and gives only the letters from a to z."""
    return "".join(filter(str.isalpha, anyascii(language.phonetic(word)).lower()))


def unit_of(letters: str, spelling: str) -> str:
    return f"{letters} {spelling}"


def spelling_of(units: Iterable[str]) -> str:
    return "".join(unit.partition(" ")[2] for unit in units)


class Speller:
    """Searches for the likeliest run of units that has a name's letters."""

    def __init__(self, lm: LanguageModel) -> None:
        self._lm = lm
        self._units: dict[str, list[int]] = defaultdict(list)  # by their letters
        for unit in lm.vocabulary.tokens:
            self._units[unit.partition(" ")[0]].append(lm.vocabulary.id(unit))

    def spell(self, letters: str) -> str:
        """Takes a romanised name. Returns nothing if no unit fits."""
        automaton, vocabulary = self._lm.automaton, self._lm.vocabulary
        # For each count of letters spelt: the best score and its units, by the model's state.
        stacks: list[dict[int, tuple[float, tuple[int, ...]]]] = [{} for _ in (*letters, "")]
        stacks[0][automaton.sentence_start] = 0.0, ()

        def offer(end: int, state: int, score: float, units: tuple[int, ...]) -> None:
            if state not in stacks[end] or score > stacks[end][state][0]:
                stacks[end][state] = score, units

        for start in range(len(letters)):
            best = heapq.nlargest(_BEAM, stacks[start].items(), key=lambda item: item[1])
            for state, (score, done) in best:
                offer(start + 1, state, score - _SKIP_COST, done)
                for end in range(start + 1, min(len(letters), start + LONGEST_CHUNK) + 1):
                    units = self._units.get(letters[start:end], [])
                    steps = zip(automaton.advance(state, units), units, strict=True)
                    for (gain, following), unit in heapq.nlargest(_BEAM, steps):
                        offer(end, following, score + gain, (*done, unit))
        _, found = max(
            (score + automaton.advance(state, [SENTENCE_END])[0][0], done)
            for state, (score, done) in stacks[-1].items()
        )
        return spelling_of(map(vocabulary.token, found))


@dataclass(frozen=True)
class NameSettings(StoredSettings):
    """What training learnt besides the n-gram models."""

    endings: dict[str, float]  # ln p of the usual endings of a noun
    likely_odds: float  # from these log odds on, a word is a name even if it resembles another
    possible_odds: float  # and from these, if it resembles none


@dataclass(frozen=True)
class NameFinder:
    """Compares a model of the letters of names with one of the corpus's other words."""

    language: Language
    names: LanguageModel
    words: LanguageModel
    endings: dict[str, float]

    def best_reading(self, readings: Sequence[Reading]) -> tuple[Reading, float]:
        """The likeliest name with an ending, and its log odds. The word itself is first."""
        nouns = [
            r
            for r in readings[1:]
            if not r.is_verb and (r.ending in self.endings or not r.is_doubtful)
        ]
        possible = [readings[0], *(r for r in nouns if len(r.base) > SHORTEST_NAME)]
        word = romanised(readings[0].base, self.language)
        odds = [
            self.odds(romanised(each.base, self.language), word)
            + self.endings.get(each.ending, _RARE_ENDING)
            for each in possible
        ]
        return possible[odds.index(max(odds))], max(odds)

    def odds(self, name: str, word: str) -> float:
        """The logarithm of how much likelier the one is as a name than the other as a word."""
        as_name, as_word = (
            lm.automaton.score_sentence(list(map(lm.vocabulary.id, letters)))
            for lm, letters in ((self.names, name), (self.words, word))
        )
        return as_name - as_word


class Transcriber:
    """The parts of a model that find and spell names."""

    def __init__(self, folder: Path, language: Language) -> None:
        self.settings = settings = NameSettings.load(folder)
        names, words = (LanguageModel.load(folder / part) for part in (NAME_LETTERS, WORD_LETTERS))
        self.finder = NameFinder(language, names, words, settings.endings)
        self._speller, self._language = Speller(LanguageModel.load(folder / UNITS)), language

    @classmethod
    def if_present(cls, model: Path, language: Language) -> Self | None:
        return cls(model / FOLDER, language) if (model / FOLDER / UNITS).exists() else None

    def spell(self, name: str) -> str:
        """Takes a folded name."""
        spelling = self._speller.spell(romanised(name, self._language))
        return spelling[:1].upper() + spelling[1:]

    def spell_out(self, acronym: str) -> str:
        """Latin capitals are read in any language, and letters have no sounds to transcribe."""
        return romanised(acronym, self._language).upper()
