"""Lexical weights of phrase pairs (Koehn, Och and Marcu 2003)."""

import numpy as np
from numpy.typing import NDArray

from tilmach_common.aligned_corpus import AlignedCorpus
from tilmach_common.lexicon import NULL, Lexicon, Probabilities
from tilmach_common.vocabulary import Ids


class LexicalWeights:
    """lex(e | f) is the product over the words e of the mean p(e | f) of their links.

    A consistent pair holds all the links of its words, so each word's factor is the same in
    every pair, and a phrase's weight is a difference of two running sums.
    """

    def __init__(self, corpus: AlignedCorpus) -> None:
        lexicon = Lexicon.estimate(corpus)
        source, target = corpus.source.words, corpus.target.words
        source_positions, target_positions = corpus.linked_positions()
        of_sources, of_targets = lexicon.look_up(source[source_positions], target[target_positions])
        null = np.array(NULL, np.uint32)
        self._source = _running_sums(source_positions, of_sources, lexicon.look_up(source, null)[0])
        self._target = _running_sums(target_positions, of_targets, lexicon.look_up(null, target)[1])

    def of_source(self, starts: Ids, lengths: Ids) -> NDArray[np.float32]:
        """ln lex(f | e) of the pairs whose source sides stand at these places in the corpus."""
        return (self._source[starts + lengths] - self._source[starts]).astype(np.float32)

    def of_target(self, starts: Ids, lengths: Ids) -> NDArray[np.float32]:
        return (self._target[starts + lengths] - self._target[starts]).astype(np.float32)


def _running_sums(
    positions: Ids, linked: Probabilities, unlinked: Probabilities
) -> NDArray[np.float64]:
    link_counts = np.bincount(positions, minlength=len(unlinked))
    means = np.bincount(positions, linked, len(unlinked)) / np.maximum(link_counts, 1)
    return np.concatenate(([0], np.cumsum(np.log(np.where(link_counts, means, unlinked)))))
