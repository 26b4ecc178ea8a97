"""Every translation that tuning has seen so far, with its features and BLEU statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.model.vocabulary import Sentences, Vocabulary
from tilmach_common.v1.common_pb2 import NBestList

BLEU_ORDER = 4
Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Candidates:
    """The pool as arrays, with a row for each translation."""

    features: Matrix
    statistics: Matrix  # matched n-grams of each order, then all n-grams of each order
    sizes: NDArray[np.intp]  # how many rows belong to each sentence
    reference_length: int


class CandidatePool:
    """Collects the n-best lists of all rounds of tuning, without repeats."""

    def __init__(self, references: Sequence[str], tokenise: Callable[[str], str]) -> None:
        """`tokenise` is the metric's own, so the statistics are those of the final text."""
        self._tokenise = tokenise
        self._units = Vocabulary()
        self._references = self._units.encode(tokenise(text).split() for text in references)
        self._units_of: dict[str, list[int]] = {}
        self._seen: list[set[int]] = [set() for _ in references]
        self._rows: list[list[Matrix]] = [[] for _ in references]

    def add(self, sentence: int, nbest: NBestList) -> int:
        """Returns how many of the hypotheses were new."""
        units = [self._split(token.text) for token in nbest.tokens]
        seen = self._seen[sentence]
        texts, features = [], []
        for hypothesis in nbest.hypotheses:
            text = tuple(chain.from_iterable(map(units.__getitem__, hypothesis.tokens)))
            values = tuple(hypothesis.features)
            if (key := hash((text, values))) not in seen:
                seen.add(key)
                texts.append(text)
                features.append(values)
        if texts:
            flat = Sentences.of(texts)
            matches = native.ngram_matches(flat.words, flat.offsets, self._references[sentence])
            totals = np.maximum(flat.lengths[:, None] - np.arange(BLEU_ORDER), 0)
            self._rows[sentence].append(np.hstack((matches, totals, features), dtype=np.float32))
        return len(texts)

    def candidates(self) -> Candidates:
        rows = np.vstack([block for blocks in self._rows for block in blocks])
        return Candidates(
            features=rows[:, 2 * BLEU_ORDER :],
            statistics=rows[:, : 2 * BLEU_ORDER],
            sizes=np.array([len(seen) for seen in self._seen]),
            reference_length=len(self._references.words),
        )

    def _split(self, token: str) -> list[int]:
        if token not in self._units_of:
            self._units_of[token] = list(map(self._units.add, self._tokenise(token).split()))
        return self._units_of[token]
