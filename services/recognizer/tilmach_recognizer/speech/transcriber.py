"""Turns sound into timed subtitles."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tilmach_native as native
from tilmach_common.model.storage import read_typed
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.text.language import Language
from tilmach_common.v1.recognizer_pb2 import Cue
from tilmach_recognizer.search import BLANK, Reading, Search
from tilmach_recognizer.settings import ALPHABET, CAPITALS, NETWORK, NGRAMS, SpeechSettings
from tilmach_recognizer.speech.acoustic_model import AcousticModel
from tilmach_recognizer.speech.audio import RATE, Samples
from tilmach_recognizer.speech.pieces import utterances
from tilmach_recognizer.speech.spelling import Speller, as_written

_SURE, _AUDIBLE = 0.85, 0.3  # confidences
# In seconds.
_PAUSE = 0.7  # that ends a cue
_LONGEST_CUE, _LEAD, _TAIL = 7.0, 0.15, 0.35
_MOST_CUE_CHARACTERS = 100


class Terms(NamedTuple):
    """A glossary's source terms, ready for the search."""

    trie: native.TermTrie
    spellings: Mapping[str, str]  # of the terms, and of the memory's words with capitals
    longest: int  # in words


class Transcriber:
    """A speech model with its search."""

    def __init__(self, folder: Path, language: Language) -> None:
        settings, alphabet = SpeechSettings.load(folder), Vocabulary.load(folder / ALPHABET)
        self.model = AcousticModel.load(folder / NETWORK, normalises=settings.normalises)
        self.search = Search(alphabet, folder / NGRAMS, settings.search)
        self.speller, self._language = Speller(language, alphabet), language
        self._capitals = read_typed(folder / CAPITALS, dict[str, str])
        self.alphabet = alphabet

    def terms(self, glossary: Iterable[str]) -> Terms:
        spoken = {" ".join(self.speller.words(term)): " ".join(term.split()) for term in glossary}
        spoken = {key: term for key, term in spoken.items() if key and self.speller.can_spell(key)}
        longest = max((key.count(" ") + 1 for key in spoken), default=1)
        return Terms(self.search.term_trie(spoken), self._capitals | spoken, longest)

    def cues(self, piece: Samples, start: int, terms: Terms) -> list[Cue]:
        """Of a piece that begins at a sample of its recording."""
        spoken = ((piece[own], start + own.start) for own in utterances(piece))
        return [cue for each in spoken for cue in self._heard(*each, terms)]

    def _heard(self, piece: Samples, start: int, terms: Terms) -> list[Cue]:
        scores, cues = self.model.scores(piece), list[Cue]()
        written = np.flatnonzero(~np.isin(scores.argmax(axis=1), (BLANK, self.alphabet.id(" "))))
        if not len(written):
            return []
        step = self.model.frame_seconds
        # Music or noise may fill a pause, so that only the network finds it.
        pauses = np.flatnonzero(np.diff(written) * step > _PAUSE)
        cuts = [0, *((written[pauses] + written[pauses + 1]) // 2).tolist(), len(scores)]
        for first, last in pairwise(cuts):
            reading = self.search(scores[first:last], terms.trie)
            if reading.confidence >= _AUDIBLE:
                times = [step * (first + frame) for frame in reading.frames]
                cues += self._cues_of(reading, times, terms, start / RATE, len(piece) / RATE)
        for earlier, later in pairwise(cues):
            earlier.end_milliseconds = min(earlier.end_milliseconds, later.start_milliseconds)
        return cues

    def _cues_of(
        self, reading: Reading, times: Sequence[float], terms: Terms, offset: float, length: float
    ) -> Iterator[Cue]:
        for start, end in _cue_spans(reading.text, times, 0, len(times)):
            words = as_written(reading.text[start:end].split(), terms.spellings, terms.longest)
            if start == 0 and words[0].islower():
                words[0] = self._language.capitalise(words[0])
            edges = np.clip((times[start] - _LEAD, times[end - 1] + _TAIL), 0, length) + offset
            yield Cue(
                text=(" " if self._language.spaced else "").join(words),
                start_milliseconds=round(1000 * edges[0]),
                end_milliseconds=round(1000 * edges[1]),
                doubtful=reading.confidence < _SURE,
            )


def _cue_spans(text: str, times: Sequence[float], start: int, end: int) -> list[tuple[int, int]]:
    """Splits what is too long to show at its longest gap, favouring one near the middle."""
    spaces = [place for place in range(start, end) if text[place] == " "]
    is_short = end - start <= _MOST_CUE_CHARACTERS and times[end - 1] - times[start] <= _LONGEST_CUE
    if is_short or not spaces:
        return [(start, end)]

    def merit(place: int) -> float:
        return (times[place + 1] - times[place - 1]) * min(place - start, end - place) ** 0.5

    cut = max(spaces, key=merit)
    return _cue_spans(text, times, start, cut) + _cue_spans(text, times, cut + 1, end)
