"""Finds in each pair a source stem and a target word that surely translate each other."""

import random
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD
from tilmach_common.v1.decoder_pb2 import ForcedSpan, SourceSentence

_LEAST_DICE, _LEAST_TOGETHER = 0.4, 3


def term_pairs(
    sources: Sequence[SourceSentence], targets: Sequence[Sequence[str]], language: Language
) -> Iterator[ForcedSpan | None]:
    """`targets` are words. Two belong together if Dice's coefficient over the pairs is high."""
    stems = [[t.text if t.kind == TOKEN_KIND_WORD else "" for t in s.tokens] for s in sources]
    translations, rng = _best_translations(stems, targets), random.Random(0)
    for own, words in zip(stems, targets, strict=True):
        places = [
            place
            for place, stem in enumerate(own)
            if stem and words.count(translations.get(stem, "")) == 1 == own.count(stem)
        ]
        if places:
            place = rng.choice(places)
            tokens = language.word_tokens(translations[own[place]])
            yield ForcedSpan(start=place, end=place + 1, target_tokens=tokens)
        else:
            yield None


def _best_translations(
    sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> dict[str, str]:
    (stems, in_sources), (words, in_targets) = _occurrences(sources), _occurrences(targets)
    together = (in_sources.T @ in_targets).tocoo()
    apart = np.bincount(in_sources.indices)[together.row]
    apart += np.bincount(in_targets.indices)[together.col]
    dice = 2 * together.data / apart
    sure = np.flatnonzero((dice >= _LEAST_DICE) & (together.data >= _LEAST_TOGETHER))
    rising = sure[np.argsort(dice[sure])]  # so that the best is written last
    return {stems.token(together.row[i]): words.token(together.col[i]) for i in rising}


def _occurrences(text: Iterable[Sequence[str]]) -> tuple[Vocabulary, "sparse.csr_array[np.int32]"]:
    """A row for each sentence, with 1 for each word that it has."""
    vocabulary = Vocabulary()
    rows = vocabulary.encode(map(dict.fromkeys, text))
    cells = (
        np.ones(len(rows.words), np.int32),
        rows.words.astype(np.int64),
        rows.offsets.astype(np.int64),
    )
    return vocabulary, sparse.csr_array(cells, shape=(len(rows), len(vocabulary)))
