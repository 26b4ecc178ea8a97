"""Judges a segmentation without gold data: by how well its morphs predict the translations."""

import random
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from tilmach_common.model.vocabulary import SENTENCE_START, Sentences, Vocabulary
from tilmach_segmenter.morphology_file import Analysis

_MOST_LINKS = 5_000_000  # between words and target tokens, which bounds time and memory
_HELD_OUT_SHARE = 0.15
_ITERATIONS = 4
_UNIGRAM_SHARE = 0.1  # explains the tokens that no source word does


class LexicalFit:
    """The held-out log-likelihood of the target under IBM model 1.

    Long morphs are too rare to learn, and short ones mean too many things.
    """

    def __init__(self, sources: Sequence[Sequence[str]], targets: Sentences) -> None:
        order = random.Random(0).sample(range(len(sources)), len(sources))
        links = np.cumsum([len(sources[i]) * len(targets[i]) for i in order])
        chosen = order[: max(2, int(np.searchsorted(links, _MOST_LINKS)))]
        self._sources = [sources[i] for i in chosen]
        self._targets = Sentences.of(targets[i].tolist() for i in chosen)

    def __call__(self, segment: Callable[[str], Analysis]) -> float:
        vocabulary, target = Vocabulary(), self._targets

        @cache
        def ids(word: str) -> list[int]:
            stem, *suffixes = segment(word)
            return [vocabulary.add(f" {stem}"), *(vocabulary.add(f"+{each}") for each in suffixes)]

        null = [SENTENCE_START]
        source = Sentences.of(
            null + [i for word in row for i in ids(word)] for row in self._sources
        )
        # A link joins one target position to one source token of its sentence.
        fan = np.repeat(source.lengths, target.lengths).astype(np.int64)
        positions = np.repeat(np.arange(len(fan)), fan)
        first = np.repeat(source.offsets[:-1], target.lengths) - (np.cumsum(fan) - fan)
        linked = source.words[np.repeat(first, fan) + np.arange(len(positions))].astype(np.int64)
        pairs, links = np.unique(linked << 32 | target.words[positions], return_inverse=True)

        split = target.offsets[max(1, int(len(target) * (1 - _HELD_OUT_SHARE)))]
        seen, given = slice(int(fan[:split].sum())), pairs >> 32
        table = np.ones(len(pairs))
        for _ in range(_ITERATIONS):
            odds = table[links[seen]]
            odds /= np.bincount(positions[seen], odds)[positions[seen]]
            counts = np.bincount(links[seen], odds, len(pairs))
            table = counts / np.maximum(np.bincount(given, counts)[given], 1e-9)
        translated = (np.bincount(positions, table[links]) / fan)[split:]
        unigrams = (np.bincount(target.words) / len(target.words))[target.words[split:]]
        return float(np.log((1 - _UNIGRAM_SHARE) * translated + _UNIGRAM_SHARE * unigrams).sum())
