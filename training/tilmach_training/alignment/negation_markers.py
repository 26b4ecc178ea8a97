"""Learns which letters mark negation in one language, from sentences whose translations negate."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tilmach_common.text.negation import Negation

Text = Sequence[Sequence[str]]  # sentences of folded words

_SHORTEST, _LONGEST = 3, 7  # a marker, with the marks of a word's ends
_LEAST_PRECISION = 0.6  # as a lower confidence bound
_LEAST_SENTENCES = 8
_MOST_MARKERS = 150
_EXCEPTION_USES, _EXCEPTION_SHARE = 4, 0.3
_SHARE_ALONE = 0.12


def learn_markers(text: Text, negative: Sequence[bool], seed: Negation) -> Negation:
    """Adds markers one at a time, each explaining the most negative sentences that are left."""
    labels, places = np.array(negative, np.bool_), _places(text)
    unexplained = np.ones(len(labels), np.bool_)  # the sentences that no marker explains
    for word in filter(seed.negates, places):
        unexplained[places[word]] = False

    counts = Counter[str]()
    for word, sentences in places.items():
        if hits := int((labels[sentences] & unexplained[sentences]).sum()):
            counts.update(dict.fromkeys(_substrings(word), hits))
    holders: dict[str, list[int]] = {m: [] for m, n in counts.items() if n >= _LEAST_SENTENCES}
    for word, sentences in places.items():
        for marker in holders.keys() & _substrings(word):
            holders[marker] += sentences
    candidates = {marker: np.unique(holders[marker]) for marker in sorted(holders)}
    candidates = {m: s for m, s in candidates.items() if _gain(labels[s]) > 0}

    markers = list(seed.markers)
    while candidates and len(markers) < _MOST_MARKERS:
        gains = {marker: _gain(labels[s[unexplained[s]]]) for marker, s in candidates.items()}
        best = max(gains, key=lambda marker: (gains[marker], len(marker)))
        if not gains[best]:
            break
        markers.append(best)
        unexplained[candidates.pop(best)] = False

    return Negation(markers, seed.exceptions)


def learn_exceptions(text: Text, negative: Sequence[bool], negation: Negation) -> Negation:
    """A word that holds a marker, but is seldom in a negative sentence, does not negate.

    Nor does one whose sentences are negative only where another word could be the cause.
    """
    labels = np.array(negative, np.bool_)
    suspects = {word: own for word, own in _places(text).items() if negation.negates(word)}
    rivals = Counter(index for sentences in suspects.values() for index in sentences)

    def is_seldom(sentences: list[int], share: float) -> bool:
        return len(sentences) >= _EXCEPTION_USES and labels[sentences].mean() < share

    exceptions = [
        word
        for word, sentences in suspects.items()
        if word not in negation.markers
        and (
            is_seldom(sentences, _EXCEPTION_SHARE)
            or is_seldom([index for index in sentences if rivals[index] == 1], _SHARE_ALONE)
        )
    ]
    return Negation(
        negation.markers, sorted({*negation.exceptions, *(exceptions if labels.any() else ())})
    )


def _places(text: Text) -> dict[str, list[int]]:
    """The sentences that have each word."""
    places: dict[str, list[int]] = defaultdict(list)
    for index, words in enumerate(text):
        for word in dict.fromkeys(words):
            places[word].append(index)
    return places


def _substrings(word: str) -> set[str]:
    padded = f"^{word}$"
    return {*_slices(padded), padded} if word.isalpha() else set()


def _slices(text: str) -> Iterator[str]:
    for size in range(_SHORTEST, _LONGEST + 1):
        yield from (text[start : start + size] for start in range(len(text) - size + 1))


def _gain(labels: NDArray[np.bool_]) -> float:
    """How far the negative sentences pass the share that a marker must reach; 0 if they do not."""
    count, hits = len(labels), int(labels.sum())
    if hits < _LEAST_SENTENCES:
        return 0
    return max(0.0, hits - _LEAST_PRECISION * count - count**0.5 / 2)
