"""Lexical weights of phrase pairs (Koehn, Och and Marcu 2003)."""

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.aligned_corpus import AlignedCorpus
from tilmach_common.model.lexicon import NULL, Lexicon, Probabilities
from tilmach_common.model.vocabulary import Ids


def lexical_weights(corpus: AlignedCorpus, instances: NDArray[np.void]) -> NDArray[np.float32]:
    """ln lex(f | e) and ln lex(e | f) of each instance, as two rows.

    lex(e | f) is the product over the words e of the mean p(e | f) of their links. A consistent
    pair holds all the links of its words, so each word's factor is the same in every pair, and
    a phrase's weight is a difference of two running sums.
    """
    lexicon = Lexicon.estimate(corpus)
    source, target, null = corpus.source.words, corpus.target.words, np.array(NULL, np.uint32)
    unlinked = lexicon.look_up(source, null)[0], lexicon.look_up(null, target)[1]
    weights = np.empty((2, len(instances)), np.float32)
    for index, alignment in enumerate(corpus.alignments):
        positions = corpus.linked_positions(alignment)
        linked = lexicon.look_up(source[positions[0]], target[positions[1]])
        rows = np.flatnonzero(instances["alignment"] == index)
        for i, side in enumerate(("source", "target")):
            sums = _running_sums(positions[i], linked[i], unlinked[i])
            starts = instances[f"{side}_start"][rows]
            weights[i, rows] = sums[starts + instances[f"{side}_length"][rows]] - sums[starts]
    return weights


def _running_sums(
    positions: Ids, linked: Probabilities, unlinked: Probabilities
) -> NDArray[np.float64]:
    link_counts = np.bincount(positions, minlength=len(unlinked))
    means = np.bincount(positions, linked, len(unlinked)) / np.maximum(link_counts, 1)
    return np.concatenate(([0], np.cumsum(np.log(np.where(link_counts, means, unlinked)))))
