"""Guesses at a word that nothing lists: a name, a misspelling, or one made from another word."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.text.language import Language
from tilmach_common.text.negation import reverses
from tilmach_segmenter.analysis import WordAnalyser
from tilmach_segmenter.dictionary import Dictionary
from tilmach_segmenter.found import Found, recut
from tilmach_segmenter.morph_alignment import shared_prefix
from tilmach_segmenter.resemblance import Resemblance
from tilmach_segmenter.transcription import LONGEST_NAME, SHORTEST_NAME, Transcriber
from tilmach_segmenter.views import AnalysedWord

# A name that is read as another word is lost. So a word must share the more letters with a known
# one, the likelier it is to be a name.
_ROOT_OF_A_WORD, _ROOT_OF_A_POSSIBLE_NAME, _ROOT_OF_A_LIKELY_NAME = 4, 6, 8
_LONGEST_ACRONYM = 5


@dataclass(frozen=True)
class Guesser:
    """Compares a word with names, and with the words that the model can translate."""

    language: Language
    analyser: WordAnalyser
    dictionary: Dictionary | None
    transcriber: Transcriber | None
    linked_stems: Collection[str]

    def guess(
        self, written: str, word: str, forms: Sequence[Reading], *, is_marked: bool
    ) -> Found | None:
        """`word` is folded, and `is_marked` says that its capital shows a name."""
        transcriber, is_capital, base = self.transcriber, written[0].isupper(), forms[0].base
        if not written.isalpha():
            return None
        if not transcriber or len(word) > LONGEST_NAME:
            if is_capital:
                return None
            return self._misspelt(word, forms) or self._derived(word, _ROOT_OF_A_POSSIBLE_NAME)
        if written[: len(base)].isupper() and len(base) <= _LONGEST_ACRONYM:
            return Found(recut(word, forms[0]), transcription=transcriber.spell_out(base))
        name, odds = transcriber.finder.best_reading(forms)
        if is_capital or odds >= transcriber.settings.likely_odds:
            root = _ROOT_OF_A_LIKELY_NAME
        elif odds >= transcriber.settings.possible_odds:
            root = _ROOT_OF_A_POSSIBLE_NAME
        else:
            root = _ROOT_OF_A_WORD
        if not is_marked:
            found = self._misspelt(word, forms) if len(name.base) >= root else None
            if found := found or self._derived(word, root):
                return found
        if root == _ROOT_OF_A_WORD or len(word) < SHORTEST_NAME:
            return None
        spelling = transcriber.spell(name.base)
        return Found(recut(word, name), transcription=spelling) if spelling else None

    def _misspelt(self, word: str, forms: Sequence[Reading]) -> Found | None:
        for reading in sorted(forms, key=lambda each: len(each.ending)):
            if not reading.is_doubtful and (other := self._resemblance.respelt(reading.base)):
                return self._read_as(other, word, reading)
        return None

    def _derived(self, word: str, root: int) -> Found | None:
        other = self._resemblance.with_same_root(word, root)
        if other and reverses(word[shared_prefix(word, other) - 1 :]) != reverses(other):
            return Found(recut(word, Reading(word))._replace(copied=True))
        return self._read_as(other, word, Reading(other)) if other else None

    def _read_as(self, other: str, word: str, reading: Reading) -> Found:
        """`other` takes the place of the reading's base."""
        senses = []
        if self.dictionary:
            senses = self.dictionary.senses((), word, [reading._replace(base=other)], names=True)
        for sense in senses:
            sense.is_guess = True
        if other not in self.analyser.known_words:
            return Found(recut(word, reading), senses)
        known = self.analyser.analyse_alone(other)
        morphs, subwords = ((*own, *reading.suffixes) for own in (known.morphs, known.subwords))
        return Found(
            AnalysedWord((word,), known.stem, morphs, subwords, known, unknown=True), senses
        )

    @cached_property
    def _resemblance(self) -> Resemblance:
        headwords = self.dictionary.common_words if self.dictionary else ()
        words = (
            word for stem in self.linked_stems for word in self.analyser.morphology.family(stem)
        )
        return Resemblance({*words, *headwords}, self.language)
