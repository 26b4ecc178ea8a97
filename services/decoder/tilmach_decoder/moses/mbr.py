"""Minimum Bayes risk (Kumar and Byrne 2004): picks the translation most like the probable ones."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_BLEU_ORDER = 4


def minimum_risk(candidates: Sequence[Sequence[int]], scores: Sequence[float], scale: float) -> int:
    """The index of the candidate with the highest expected BLEU against the others."""
    scaled = scale * np.array(scores)
    probabilities = np.exp(scaled - scaled.max())
    losses = 1 - _pairwise_bleu(candidates)
    np.fill_diagonal(losses, 0)
    return int(np.argmin(losses @ probabilities))


def _pairwise_bleu(candidates: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    """Each row's BLEU with each column as its reference. Counts above unigrams get one added."""
    lengths = np.array(list(map(len, candidates)), np.float64)
    rows = np.maximum(lengths, 1)[:, None]
    product = _matches(candidates, 1) / rows
    for order in range(2, _BLEU_ORDER + 1):
        product *= (_matches(candidates, order) + 1) / (np.maximum(rows - order + 1, 0) + 1)
    brevity = np.exp(np.minimum(0, 1 - lengths / rows))
    bleu: NDArray[np.float64] = brevity * product ** (1 / _BLEU_ORDER)
    return bleu


def _matches(candidates: Sequence[Sequence[int]], order: int) -> NDArray[np.float32]:
    """Clipped counts of common n-grams. Each repeat of an n-gram has a column of its own, which
    makes the lesser of two counts a dot product."""
    numbers: dict[tuple[tuple[int, ...], int], int] = {}
    columns = []
    for words in candidates:
        counts = Counter(zip(*(words[i:] for i in range(order)), strict=False))
        repeats = ((ngram, repeat) for ngram, count in counts.items() for repeat in range(count))
        columns.append([numbers.setdefault(key, len(numbers)) for key in repeats])
    present = np.zeros((len(candidates), len(numbers)), np.float32)
    for row, own in zip(present, columns, strict=True):
        row[own] = 1
    return present @ present.T
