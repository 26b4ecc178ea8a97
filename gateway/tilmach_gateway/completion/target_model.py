"""What completion knows of a model's target language, apart from any sentence."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path

import numpy as np

import tilmach_native as native
from tilmach_common.codec.spacing import Spacing
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.memory import Entry
from tilmach_common.model.vocabulary import RESERVED, Vocabulary
from tilmach_common.ngram.language_model import SHARED_FOLDER, LanguageModel
from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import APOSTROPHES, QUOTES
from tilmach_common.text.restrictions import restriction_of
from tilmach_common.text.writing import GAP

_SPACING_SAMPLE = 3_000  # entries of the memory
_MOST_WORDS = 200  # that are offered for half a word
_LAST_LETTER = "\U0010ffff"
_UNIFORM_LOG_PROBABILITY = -7.0


class TargetModel:
    """The decoders' n-gram model, its words by their spelling, and the memory's spacing."""

    def __init__(self, language: Language, model: Path | None, entries: Sequence[Entry]) -> None:
        self.language, self.lm = language, _load_lm(model)
        self.successors = self.lm.automaton.best_successors()
        step = 1 + len(entries) // _SPACING_SAMPLE
        self.spacing = Spacing.of(language, (e.target for e in entries[::step] if not e.is_html))
        words = self.lm.vocabulary.tokens
        ids = range(RESERVED, RESERVED + len(words))
        self._frequency = [0.0] * RESERVED + [s for s, _ in self.lm.automaton.advance(0, ids)]
        pairs = ((mark, ends[0]) for mark, ends in QUOTES.items() if mark not in APOSTROPHES)
        self.quotes = max(pairs, key=lambda marks: min(map(self._log_frequency, marks)))
        self.free_words = frozenset(i for i, w in zip(ids, words, strict=True) if self._is_free(w))
        self._spellings = sorted((language.fold(words[i - RESERVED]), i) for i in self.free_words)

    def words_beginning(self, folded: str) -> list[int]:
        """The commonest of the free words."""
        first = bisect_left(self._spellings, (folded,))
        end = bisect_left(self._spellings, (folded + _LAST_LETTER,), first)
        ids = (index for _, index in self._spellings[first:end])
        return nlargest(_MOST_WORDS, ids, key=self._frequency.__getitem__)

    def _log_frequency(self, word: str) -> float:
        index = self.lm.vocabulary.id(word)
        return self._frequency[index] if index else -math.inf

    def _is_free(self, word: str) -> bool:
        """Whether it may be offered with no support in the source, as a number may not."""
        return not word.startswith((" ", GAP)) and not restriction_of(word, self.language.scripts)


def _load_lm(model: Path | None) -> LanguageModel:
    """A model of only outside voters has none, so all its words are equally likely."""
    if model and Manifest.load(model).verified(model, SHARED_FOLDER):
        return LanguageModel.load(model / SHARED_FOLDER)
    unigrams, empty = np.zeros((RESERVED, 4), np.uint32), np.zeros((1, 4), np.uint32)
    unigrams[:, 2] = np.float32(_UNIFORM_LOG_PROBABILITY).view(np.uint32)
    return LanguageModel(Vocabulary(), native.NgramModel(unigrams, empty, empty))
