"""Carries word links over to another tokenisation of the same text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from tilmach_common.model.vocabulary import Ids, Sentences, offsets_of

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Tokenised:
    """One side of a corpus."""

    words: Sequence[Sequence[str]]  # of each sentence, folded
    tokens: Sentences
    first_tokens: Ids  # the position of each word's first token, then the end
    letters: NDArray[np.intp]  # how many each token of the vocabulary has

    @cached_property
    def word_offsets(self) -> Ids:
        return offsets_of(list(map(len, self.words)))

    def token_spans(self, starts: Vector, ends: Vector) -> tuple[Vector, Vector]:
        """Shares out each word's span among its tokens, by their letters."""
        before = np.concatenate(([0], np.cumsum(np.maximum(self.letters[self.tokens.words], 1))))
        word = np.repeat(np.arange(len(starts)), np.diff(self.first_tokens))
        first, total = before[self.first_tokens][word], np.diff(before[self.first_tokens])[word]
        scale = (ends - starts)[word] / total
        return starts[word] + (before[:-1] - first) * scale, starts[word] + (
            before[1:] - first
        ) * scale


def overlaps(new: Tokenised, old: Tokenised, places: Sequence[int]) -> sparse.csr_array:
    """Which old tokens each new one stands for. `places` has each new sentence's old index."""
    count = int(old.word_offsets[-1])
    old_edges = np.arange(count + 1, dtype=np.float64)
    old_spans = old.token_spans(old_edges[:-1], old_edges[1:])
    edges = [
        _word_edges(words, old.words[place]) + old.word_offsets[place]
        for words, place in zip(new.words, places, strict=True)
    ]
    new_spans = new.token_spans(
        *(np.concatenate([e[part] for e in edges]) for part in (slice(-1), slice(1, None)))
    )
    (rows, columns), (more_columns, more_rows) = (
        _middles_in(new_spans, old_spans),
        _middles_in(old_spans, new_spans),
    )
    cells = np.concatenate((rows, more_rows)), np.concatenate((columns, more_columns))
    shape = len(new.tokens.words), len(old.tokens.words)
    return sparse.csr_array((np.ones(len(cells[0])), cells), shape=shape)


def _word_edges(new: Sequence[str], old: Sequence[str]) -> Vector:
    """Where each new word starts among the old ones, then the end.

    Words that differ share their stretch evenly, with the word before them if they are extra.
    """
    if len(new) == len(old):
        return np.arange(len(new) + 1, dtype=float)
    anchors = {0: 0}
    for block in Levenshtein.opcodes(new, old):
        if block.tag == "equal":
            anchors |= zip(
                range(block.src_start, block.src_end),
                range(block.dest_start, block.dest_end),
                strict=True,
            )
    anchors[len(new)] = len(old)
    return np.interp(np.arange(len(new) + 1), list(anchors), list(anchors.values()))


def _middles_in(
    spans: tuple[Vector, Vector], others: tuple[Vector, Vector]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each span whose middle is in one of the others, and that one."""
    middles, order = (spans[0] + spans[1]) / 2, np.argsort(others[0])
    found = order[np.maximum(np.searchsorted(others[0][order], middles, side="right") - 1, 0)]
    is_inside = (others[0][found] <= middles) & (middles < others[1][found])
    return np.flatnonzero(is_inside), found[is_inside]
