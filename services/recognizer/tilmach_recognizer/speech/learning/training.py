"""Makes a model's speech folder: the network, the n-grams, and the settings of the search."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.storage import write_json
from tilmach_common.neural.training import Run
from tilmach_common.text.language import Language
from tilmach_recognizer.search import Search, error_rate, greedy_text, learn_ngrams, tune
from tilmach_recognizer.settings import (
    ALPHABET,
    CAPITALS,
    NETWORK,
    NGRAMS,
    SearchSettings,
    SpeechSettings,
)
from tilmach_recognizer.speech.acoustic_model import AcousticModel
from tilmach_recognizer.speech.learning.fine_tuning import Example, fine_tune
from tilmach_recognizer.speech.learning.importing import Pretrained
from tilmach_recognizer.speech.learning.recordings import Utterance
from tilmach_recognizer.speech.spelling import Speller, usual_capitals, written_words

SEARCH = SearchSettings(
    width=64, lm_weight=0.9, label_bonus=1.2, threshold=12, term_bonus=0.6, lm_floor=-5
)

_SEARCHES = [
    replace(SEARCH, lm_weight=weight, label_bonus=weight * bonus)
    for weight, bonus in product((0.3, 0.6, 0.9, 1.2), (0.5, 1.5))
]
_ENOUGH_WORDS = 300
_LEAST_TUNING_WORDS = 100
_DEV_SHARE, _MOST_DEV = 0.15, 200
_RAREST_NEW_LETTER = 1e-4  # share of the text
_NGRAM_ORDER = 7


class Outcome(NamedTuple):
    """How the held-out recordings were heard."""

    is_fine_tuned: bool
    greedy_error_rate: float
    error_rate: float


class SpeechTraining:
    """Checks the network against the text when it is made, so that no long run is wasted."""

    def __init__(
        self,
        name: str,
        language: Language,
        sentences: Sequence[str],
        utterances: Sequence[Utterance],
    ) -> None:
        self._language, self._sentences = language, sentences
        sample = [*sentences[:: 1 + len(sentences) // 5_000], *(each.text for each in utterances)]
        text = language.fold("".join(written_words(" ".join(sample), language)))
        letters = Counter(filter(str.isalpha, text))
        self._pretrained = Pretrained.find(name, language, letters)
        lacking = self._pretrained.lacking(letters)
        if lacking and not utterances:
            raise InvalidInputError(
                f"{name} cannot spell {language.tag}: it lacks {' '.join(lacking[:10])}. Choose a "
                "model of that language, such as facebook/mms-1b-all, or give --recordings to "
                "teach it."
            )
        least = _RAREST_NEW_LETTER * letters.total()
        self._alphabet = self._pretrained.alphabet([k for k in lacking if letters[k] >= least])
        self._speller = Speller(language, self._alphabet)
        usable = list(filter(self._is_usable, utterances))
        self.unusable = len(utterances) - len(usable)
        if 2 * len(usable) < len(utterances):
            raise InvalidInputError(
                f"{name} cannot spell most of the transcripts. Write numbers and signs as words."
            )
        random.Random(0).shuffle(usable)
        held_out = min(_MOST_DEV, max(1, round(_DEV_SHARE * len(usable))))
        self._dev, self._train = usable[:held_out], usable[held_out:]

    def write(self, folder: Path, run: Run | None) -> Outcome | None:
        """Without a `run`, any recordings only tune the search."""
        network = self._pretrained.network(self._alphabet)
        model = AcousticModel(network, normalises=self._pretrained.normalises)
        train, dev = ([self._example(each) for each in own] for own in (self._train, self._dev))
        is_fine_tuned = bool(run and train and fine_tune(model, train, dev, run))
        network.save_pretrained(folder / NETWORK)
        self._alphabet.save(folder / ALPHABET)
        write_json(folder / CAPITALS, usual_capitals(self._sentences, self._language))
        transcripts = [each.text for each in self._train]
        settings, outcome = self._usual_search(), None
        if self._dev:
            # A held-out recording's words may be in the memory, which would flatter the n-grams.
            truths = [self._speller.words(each.text) for each in self._dev]
            unseen = (s for s in self._sentences if self._speller.words(s) not in truths)
            self._learn_ngrams([*unseen, *transcripts], folder)
            search = Search(self._alphabet, folder / NGRAMS, settings)
            scores = [model.scores(each.samples) for each in self._dev]

            def errors() -> float:
                return error_rate((search(each).text.split() for each in scores), truths)

            if sum(map(len, truths)) >= _LEAST_TUNING_WORDS:
                tune(search, _SEARCHES, errors)
            greedy = error_rate((greedy_text(s, self._alphabet).split() for s in scores), truths)
            settings, outcome = search.settings, Outcome(is_fine_tuned, greedy, errors())
        self._learn_ngrams([*self._sentences, *transcripts, *(u.text for u in self._dev)], folder)
        SpeechSettings(self._pretrained.name, self._pretrained.normalises, settings).save(folder)
        return outcome

    def _is_usable(self, utterance: Utterance) -> bool:
        words = self._speller.words(utterance.text)
        return bool(words) and all(map(self._speller.can_spell, words))

    def _usual_search(self) -> SearchSettings:
        """A memory of very few words would mislead the search about all others."""
        sample = " ".join(self._sentences[: _ENOUGH_WORDS * 10])
        words = set(written_words(sample, self._language))
        trust = min(1, len(words) / _ENOUGH_WORDS)
        return replace(
            SEARCH, lm_weight=trust * SEARCH.lm_weight, label_bonus=trust * SEARCH.label_bonus
        )

    def _example(self, utterance: Utterance) -> Example:
        text = " ".join(self._speller.words(utterance.text))
        return Example(utterance.samples, self._alphabet.ids(text).tolist())

    def _learn_ngrams(self, sentences: Sequence[str], folder: Path) -> None:
        phrases = list(dict.fromkeys(p for each in sentences for p in self._speller.phrases(each)))
        learn_ngrams(phrases, _NGRAM_ORDER, folder / NGRAMS)
